//! Carries hand-added annotations over from the previous release.

use std::collections::{BTreeSet, HashSet};

use super::assign;
use super::stamped::SkippedKey;
use super::subject::Subject;
use crate::config::{Config, Rule};
use crate::diagnostic::{Fault, Topic};
use crate::k8s::{Cause, Draft, Field, MetadataPath, PodMetadata, Requester, Workload, keys};
use crate::live::{Record, RunningObjects, RunningWorkload};
use crate::yaml::Problem;

/// Hides the keys that an earlier run carried over, so that this run decides as that one did.
pub fn hide_carried(subject: &mut Subject<'_>) -> Result<(), Fault> {
    if !subject.is_left_alone()
        && let Some(record) = Record::of(&subject.workload.resource)?
    {
        record.hide_carried(&mut subject.workload);
    }
    Ok(())
}

/// Records what is declared, then adds what the previous release held besides.
pub fn carry_over_and_record<'d>(
    config: &'d Config,
    subject: &mut Subject<'d>,
    previous: Option<&RunningObjects<'_>>,
) -> Result<(), Fault> {
    let Some(previous) = previous else {
        return Ok(());
    };
    let resource = &subject.workload.resource;
    if !config.kinds.is_workload(resource.group(), resource.kind) {
        return Ok(());
    }
    let by = config
        .origin_of("preserveFrom")
        .unwrap_or(Requester::Webhook);
    let record = match previous.workload_for(resource, None)? {
        Some(live) => {
            let hand_set = find_hand_set_keys(&live, subject)?;
            withdraw_defaults(&hand_set, subject);
            let record = record_of(&subject.workload)?;
            let carried = carry_over(&hand_set, &record, subject, by);
            note_if_nothing_was_declared(&live, carried, subject)?;
            record
        }
        None => record_of(&subject.workload)?,
    };
    let annotations = &mut subject.workload.own.annotations;
    annotations.put_text(keys::DECLARED, Some(&record.to_text()), Cause::Record, by);
    Ok(())
}

fn record_of(workload: &Workload<'_>) -> Result<Record, Problem> {
    let mut record = Record::default();
    for metadata in workload.own_and_templates() {
        record.add(&metadata.location.identity, metadata.annotations.keys());
    }
    // A key that was moved to the pods is still the manifest's, and must not come back from the cluster.
    let own_path = &workload.own.location.identity;
    let own = &workload.own.annotations;
    let written_keys = own.written().keys().copied();
    record.add(own_path, written_keys.filter(|key| !own.is_hidden(key)));
    if let Some(earlier) = Record::of(&workload.resource)? {
        record.add(own_path, earlier.listed(own_path));
    }
    Ok(record)
}

/// An annotation that was set by hand on the running workload.
struct HandSetKey<'l> {
    key: &'l str,
    value: &'l str,
    /// `--if-absent` has asked for a value, and this one wins over it.
    overrides_default: bool,
}

/// One list for the workload's own metadata, and then one for each pod template.
fn find_hand_set_keys<'l>(
    live: &'l RunningWorkload<'_>,
    subject: &Subject<'_>,
) -> Result<Vec<Vec<HandSetKey<'l>>>, Fault> {
    subject
        .workload
        .own_and_templates()
        .map(|metadata| hand_set_keys_in(metadata, live, subject))
        .collect()
}

fn hand_set_keys_in<'l>(
    metadata: &PodMetadata<'_>,
    live: &'l RunningWorkload<'_>,
    subject: &Subject<'_>,
) -> Result<Vec<HandSetKey<'l>>, Fault> {
    let mut found = Vec::new();
    let last_record = live.record()?;
    let Some(running) = live.matching(metadata) else {
        return Ok(found);
    };
    let tracked_map = live.tracked_map(running, Field::Annotations)?;
    for (&key, value) in running.annotations.written() {
        if !keys::can_be_carried(key) {
            continue;
        }
        let tracked = tracked_map.child(key);
        let was_declared = match last_record {
            Some(record) => record.lists(&metadata.location.identity, key),
            None => tracked.is_declared(),
        };
        let overrides_default = is_default(&metadata.annotations, key, subject);
        let is_edited_default =
            overrides_default && tracked.is_edited_to(value.text().unwrap_or_default());
        if was_declared && !is_edited_default {
            continue;
        }
        let removes =
            |rule| assign::removes_by_pattern(rule, &metadata.location, Field::Annotations, key);
        if subject.rules.iter().any(|(_, rule)| removes(rule)) {
            continue;
        }
        let value = value
            .utf8_text(key)
            .map_err(|problem| live.fault(problem))?;
        found.push(HandSetKey {
            key,
            value,
            overrides_default,
        });
    }
    Ok(found)
}

/// Whether the value that `key` is about to get is only a default, from `--if-absent`.
fn is_default(draft: &Draft<'_>, key: &str, subject: &Subject<'_>) -> bool {
    let Some(request) = draft.request(key) else {
        return false;
    };
    if request.value.is_none() || draft.is_stated(key) || draft.written().contains_key(key) {
        return false;
    }
    let made_request = |rule: &Rule| {
        let mut assignments = rule.assignments.iter();
        assignments.any(|assignment| rule.source.origin("annotate", assignment.line) == request.by)
    };
    let mut rules = subject.rules.iter();
    rules.any(|(_, rule)| rule.if_absent && made_request(rule))
}

fn withdraw_defaults(hand_set: &[Vec<HandSetKey<'_>>], subject: &mut Subject<'_>) {
    for (metadata, hand_set) in subject.workload.own_and_templates_mut().zip(hand_set) {
        let overridden: BTreeSet<&str> = hand_set
            .iter()
            .filter(|annotation| annotation.overrides_default)
            .map(|annotation| annotation.key)
            .collect();
        metadata
            .annotations
            .withdraw(|key| overridden.contains(key));
        for key in overridden {
            let skipped = SkippedKey::new(key, "it has a value already");
            subject.skipped_keys.push(skipped);
        }
    }
}

/// Returns the keys that it has carried over.
fn carry_over<'d, 'l>(
    hand_set: &[Vec<HandSetKey<'l>>],
    record: &Record,
    subject: &mut Subject<'d>,
    by: Requester<'d>,
) -> BTreeSet<&'l str> {
    let mark = subject.workload.resource.node.mark();
    let mut carried = BTreeSet::new();
    for (metadata, hand_set) in subject.workload.own_and_templates_mut().zip(hand_set) {
        if hand_set.is_empty() {
            continue;
        }
        let containers = container_names(&metadata.location);
        for &HandSetKey { key, value, .. } in hand_set {
            if !metadata.annotations.accepts_carried(key)
                || record.lists(&metadata.location.identity, key)
            {
                continue;
            }
            if let Some(container) = key.strip_prefix(keys::APP_ARMOR_PREFIX)
                && let Some(containers) = &containers
                && !containers.contains(container)
            {
                let message = format!(
                    "{key} is not carried over, since the pod no longer has that container"
                );
                let help = "if your deploy tool keeps keys that were added by hand, remove it from the running object";
                let problem = Problem::at(mark, message).help(help);
                subject.notices.push(Topic::AbsentContainer.note(problem));
                let skipped = SkippedKey::new(key, "the pod has no such container");
                subject.skipped_keys.push(skipped);
                continue;
            }
            metadata
                .annotations
                .put_text(key, Some(value), Cause::Live, by);
            carried.insert(key);
        }
    }
    carried
}

/// `None` if the manifest lists no containers, as where an operator builds the pods.
fn container_names<'d>(path: &MetadataPath<'d>) -> Option<HashSet<&'d str>> {
    path.images().next()?;
    Some(path.images().filter_map(|(name, _)| name).collect())
}

fn note_if_nothing_was_declared(
    live: &RunningWorkload<'_>,
    carried: BTreeSet<&str>,
    subject: &mut Subject<'_>,
) -> Result<(), Fault> {
    if carried.is_empty() || live.record()?.is_some() || live.provenance()?.is_known() {
        return Ok(());
    }
    let keys = Vec::from_iter(carried).join(", ");
    let message = format!(
        "nothing says what its last release declared, so these count as added by hand: {keys}"
    );
    let help =
        "get the running objects with --show-managed-fields, or drop a key with --annotate KEY-";
    let problem = Problem::at(subject.workload.resource.node.mark(), message).help(help);
    subject.notices.push(Topic::NoRecord.note(problem));
    Ok(())
}
