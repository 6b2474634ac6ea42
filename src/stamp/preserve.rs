//! Carries hand-added annotations over from the previous release.

use std::collections::{BTreeSet, HashSet};

use super::assign;
use super::stamped::SkippedKey;
use super::subject::Subject;
use crate::config::{Config, Rule};
use crate::diagnostic::{Fault, Topic};
use crate::k8s::{Cause, Draft, Field, PodMetadata, Requester, Workload, keys};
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
    let resource = &subject.workload.resource;
    let Some(previous) =
        previous.filter(|_| config.kinds.is_workload(resource.group(), resource.kind))
    else {
        return Ok(());
    };
    let (live, by) = (
        previous.counterpart(resource)?,
        config
            .origin_of("preserveFrom")
            .unwrap_or(Requester::Webhook),
    );
    let by_hand = live
        .as_ref()
        .map(|live| take_hand_set_keys(live, subject))
        .transpose()?
        .unwrap_or_default();
    let record = record_of(&subject.workload)?;
    if let Some(live) = &live {
        carry_over(live, by_hand, &record, subject, by)?;
    }
    subject.workload.own.annotations.put_text(
        keys::DECLARED,
        Some(&record.to_text()),
        Cause::Record,
        by,
    );
    Ok(())
}

fn record_of(workload: &Workload<'_>) -> Result<Record, Problem> {
    let earlier = Record::of(&workload.resource)?;
    let mut record = Record::default();
    for template in workload.everywhere() {
        record.add(&template.site.identity, template.annotations.keys());
    }
    // A key that was moved to the pods is still the manifest's, and must not come back from the cluster.
    let (site, own) = (&workload.own.site.identity, &workload.own.annotations);
    record.add(
        site,
        own.written()
            .keys()
            .copied()
            .filter(|key| !own.is_hidden(key)),
    );
    record.add(
        site,
        earlier.iter().flat_map(|earlier| earlier.listed(site)),
    );
    Ok(record)
}

/// Whether the value that `key` is about to get is only a default, from `--if-absent`.
fn is_default(draft: &Draft<'_>, key: &str, rules: &[(usize, &Rule)]) -> bool {
    let Some(request) = draft.request(key).filter(|request| request.value.is_some()) else {
        return false;
    };
    let asks = |rule: &Rule| {
        rule.assignments
            .iter()
            .any(|one| rule.source.origin("annotate", one.line) == request.by)
    };
    !draft.is_stated(key)
        && !draft.written().contains_key(key)
        && rules.iter().any(|(_, rule)| rule.if_absent && asks(rule))
}

/// For each template, the annotations that were set by hand on `live`. A default for one of them is withdrawn.
fn take_hand_set_keys<'l>(
    live: &'l RunningWorkload<'_>,
    subject: &mut Subject<'_>,
) -> Result<Vec<Vec<(&'l str, &'l str)>>, Fault> {
    let (earlier, mut all) = (live.record()?, Vec::new());
    for template in subject.workload.everywhere_mut() {
        let (site, mut found, mut defaults) = (&template.site, Vec::new(), BTreeSet::new());
        if let Some(running) = live.matching(template) {
            let place = live.place_of(running, Field::Annotations)?;
            for (&key, value) in running
                .annotations
                .written()
                .iter()
                .filter(|(key, _)| keys::can_be_carried(key))
            {
                let was_declared = earlier.map_or_else(
                    || place.child(key).is_declared(),
                    |earlier| earlier.lists(&site.identity, key),
                );
                let is_default = is_default(&template.annotations, key, &subject.rules);
                let is_removed = || {
                    subject.rules.iter().any(|(_, rule)| {
                        assign::removes_by_pattern(rule, site, Field::Annotations, key)
                    })
                };
                if was_declared
                    && !(is_default
                        && place
                            .child(key)
                            .is_edited_to(value.text().unwrap_or_default()))
                    || is_removed()
                {
                    continue;
                }
                found.push((
                    key,
                    value
                        .utf8_text(key)
                        .map_err(|problem| live.fault(problem))?,
                ));
                defaults.extend(is_default.then_some(key));
            }
        }
        template.annotations.withdraw(|key| defaults.contains(key));
        subject.skipped_keys.extend(
            defaults
                .iter()
                .map(|key| SkippedKey::new(key, "it has a value already")),
        );
        all.push(found);
    }
    Ok(all)
}

fn carry_over<'d>(
    live: &RunningWorkload<'_>,
    by_hand: Vec<Vec<(&str, &str)>>,
    record: &Record,
    Subject {
        workload,
        notices,
        skipped_keys,
        ..
    }: &mut Subject<'d>,
    by: Requester<'d>,
) -> Result<(), Fault> {
    let (mark, mut carried) = (workload.resource.node.mark(), BTreeSet::new());
    for (
        PodMetadata {
            site, annotations, ..
        },
        by_hand,
    ) in workload.everywhere_mut().zip(by_hand)
    {
        let names: Option<HashSet<_>> = site
            .pod_spec()
            .filter(|_| !by_hand.is_empty() && site.images().next().is_some())
            .map(|_| site.images().filter_map(|(name, _)| name).collect());
        for (key, text) in by_hand {
            if !annotations.accepts_carried(key) || record.lists(&site.identity, key) {
                continue;
            }
            if key
                .strip_prefix(keys::APP_ARMOR_PREFIX)
                .zip(names.as_ref())
                .is_some_and(|(name, names)| !names.contains(name))
            {
                let message = format!(
                    "{key} is not carried over, since the pod no longer has that container"
                );
                let help = "if your deploy tool keeps keys that were added by hand, remove it from the running object";
                notices.push(Topic::AbsentContainer.note(Problem::at(mark, message).help(help)));
                skipped_keys.push(SkippedKey::new(key, "the pod has no such container"));
            } else {
                annotations.put_text(key, Some(text), Cause::Live, by);
                carried.insert(key);
            }
        }
    }
    if !carried.is_empty() && live.record()?.is_none() && !live.provenance()?.is_known() {
        let keys = Vec::from_iter(carried).join(", ");
        let message = format!(
            "nothing says what its last release declared, so these count as added by hand: {keys}"
        );
        let help = "get the running objects with --show-managed-fields, or drop a key with --annotate KEY-";
        notices.push(Topic::NoRecord.note(Problem::at(mark, message).help(help)));
    }
    Ok(())
}
