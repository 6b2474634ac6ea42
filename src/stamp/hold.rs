//! Leaves a running workload as it is if it would refuse podstamp's changes.

use std::collections::BTreeSet;
use std::path::Path;
use std::slice;

use super::assign::removes_by_pattern;
use super::stamped::SkippedKey;
use super::subject::Subject;

use crate::config::Config;
use crate::diagnostic::{Fault, Topic, listed};
use crate::k8s::update::{self, UpdateEffect};
use crate::k8s::{Cause, Field, PodMetadata, Requester, Workload, keys};
use crate::live::{Evidence, Handling, MetadataKey, RunningObjects, RunningWorkload};
use crate::yaml::Problem;

/// Returns the keys that are left as the running workload has them. `file` is where the workload is written.
pub fn hold<'d>(
    config: &'d Config,
    subject: &mut Subject<'d>,
    running: Option<&RunningObjects<'_>>,
    file: Option<&Path>,
) -> Result<BTreeSet<MetadataKey>, Fault> {
    let mut held = BTreeSet::new();
    let Some(running) = running else {
        return Ok(held);
    };
    let Some(live) = running.workload_for(&subject.workload.resource, file)? else {
        return Ok(held);
    };
    let live_option = config.origin_of("live");
    if live.update.may_refuse() {
        let by = live_option
            .or(config.origin_of("preserveFrom"))
            .unwrap_or(Requester::Webhook);
        held = hold_if_refusing(subject, &live, by)?;
    }
    // Under `--preserve-from` alone, the forecast gives a note.
    if live_option.is_some() && live.handling == Handling::Updated {
        check_running_selector(&subject.workload, &live)?;
    }
    Ok(held)
}

/// Which of its keys a running workload does not let change.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FixedKeys {
    /// Only those of `update::is_fixed_key`, such as a Pod's AppArmor profile.
    Few,
    /// Those of its pod template.
    OfPods,
    /// Its own keys too, since its tool sends it whole.
    All,
}

impl FixedKeys {
    fn include(self, key: &MetadataKey, live: &RunningWorkload<'_>) -> bool {
        self != Self::Few || update::is_fixed_key(&live.workload.resource, key.field, &key.name)
    }
}

fn hold_if_refusing<'d>(
    subject: &mut Subject<'d>,
    live: &RunningWorkload<'_>,
    by: Requester<'d>,
) -> Result<BTreeSet<MetadataKey>, Fault> {
    let mut held = BTreeSet::new();
    let reaction = live.reaction_to(&subject.workload)?.effect;
    // If the manifest's own change is refused, the workload has to be replaced anyway, and so it is stamped.
    if !live.is_being_updated() && is_manifest_refused(&subject.workload, live, reaction)? {
        return Ok(held);
    }
    let fixed = if live.refuses_whole_object(&subject.workload) {
        FixedKeys::All
    } else if reaction == UpdateEffect::Refused {
        FixedKeys::OfPods
    } else {
        FixedKeys::Few
    };

    if fixed != FixedKeys::Few {
        remove_dropped_keys_by_pattern(subject, live, by)?;
    }
    if live.handling == Handling::Updated && may_refuse_stamp(&subject.workload, live, fixed) {
        held = restore_running_values(subject, live, fixed, by);
    }
    // The record is not worth a refusal, or a Job that runs again.
    if is_record_the_only_change(&subject.workload, live, fixed)? {
        let record = live.workload.own.annotations.text(keys::DECLARED);
        let annotations = &mut subject.workload.own.annotations;
        annotations.put_text(keys::DECLARED, record, Cause::Live, by);
    }
    Ok(held)
}

/// Whether the deploy surely fails over a field, whatever becomes of the keys. In doubt it is better to hold:
/// a stamp that is left out does less harm than one that fails the release.
fn is_manifest_refused(
    workload: &Workload<'_>,
    live: &RunningWorkload<'_>,
    reaction: UpdateEffect,
) -> Result<bool, Fault> {
    let fields = live.field_changes(workload, Evidence::Certain)?;
    if !live.refused_fields(workload, &fields, reaction)?.is_empty() {
        return Ok(true);
    }
    let is_changed = !fields.of_pods.is_empty() || !fields.others.is_empty();
    Ok(is_changed && live.refuses_whole_object(workload))
}

fn may_refuse_stamp(workload: &Workload<'_>, live: &RunningWorkload<'_>, fixed: FixedKeys) -> bool {
    if fixed == FixedKeys::All {
        return true;
    }
    let mut stamps = workload.pods().iter().flat_map(|pod| new_stamps(pod, live));
    stamps.any(|stamp| fixed.include(&stamp.key, live))
}

/// A pattern such as `old/*-` also stands for the keys that the last release declared and this one lacks.
fn remove_dropped_keys_by_pattern<'d>(
    subject: &mut Subject<'d>,
    live: &RunningWorkload<'_>,
    by: Requester<'d>,
) -> Result<(), Fault> {
    let workload = &mut subject.workload;
    for index in 0..workload.pods().len() {
        let dropped = live.dropped_keys(workload, &workload.pods()[index])?;
        let pod = &mut workload.pods_mut()[index];
        for MetadataKey { field, name } in dropped {
            let mut rules = subject.rules.iter();
            if rules.any(|(_, rule)| removes_by_pattern(rule, &pod.location, field, &name)) {
                pod.draft_mut(field).put(&name, None, Cause::Stated, by);
            }
        }
    }
    Ok(())
}

/// Gives each fixed key the value that runs, and returns those keys.
fn restore_running_values<'d>(
    subject: &mut Subject<'d>,
    live: &RunningWorkload<'_>,
    fixed: FixedKeys,
    by: Requester<'d>,
) -> BTreeSet<MetadataKey> {
    let mut held = BTreeSet::new();
    for metadata in subject.workload.own_and_templates_mut() {
        for NewStamp { key, running_value } in new_stamps(metadata, live) {
            if !fixed.include(&key, live) {
                continue;
            }
            let draft = metadata.draft_mut(key.field);
            draft.put_text(&key.name, running_value, Cause::Live, by);
            let reason = "the running workload would refuse the change";
            subject
                .skipped_keys
                .push(SkippedKey::new(&key.name, reason));
            held.insert(key);
        }
    }
    if !held.is_empty() {
        let resource = &subject.workload.resource;
        let kind = resource.kind;
        let keys = listed(held.iter().map(MetadataKey::quoted));
        let message = format!(
            "the running {kind} would refuse a change to {keys}, so that change is left out"
        );
        let problem = Problem::at(resource.node.mark(), message);
        subject.notices.push(Topic::Held.note(problem));
    }
    held
}

/// Whether `podstamp/declared` is the only annotation that may change on a workload with a fixed template.
fn is_record_the_only_change(
    workload: &Workload<'_>,
    live: &RunningWorkload<'_>,
    fixed: FixedKeys,
) -> Result<bool, Fault> {
    let is_requested = workload.own.annotations.request(keys::DECLARED).is_some();
    let may_change = match fixed {
        FixedKeys::Few => false,
        FixedKeys::OfPods => is_requested,
        FixedKeys::All => is_requested || live.is_record_changed(workload),
    };
    if !may_change {
        return Ok(false);
    }
    let of_pods = live.key_changes(workload, workload.pods())?;
    if !of_pods.changed.is_empty() {
        return Ok(false);
    }
    let own = live.key_changes(workload, slice::from_ref(&workload.own))?;
    Ok(own.changed.iter().all(|key| key.field == Field::Labels))
}

/// A manifest with no selector keeps the one that the API server made from the labels of its first release.
fn check_running_selector(
    workload: &Workload<'_>,
    live: &RunningWorkload<'_>,
) -> Result<(), Problem> {
    let mut stamped_keys = BTreeSet::new();
    for pod in workload.pods() {
        stamped_keys.extend(new_stamps(pod, live).into_iter().map(|stamp| stamp.key));
    }
    let Some(MetadataKey { name, .. }) = live.leaving_selector(workload, &stamped_keys).pop()
    else {
        return Ok(());
    };
    let message = format!(
        "changing the pod label {name} would stop the pods from matching the running workload's selector"
    );
    let help = format!("leave {name} alone, or state a selector without it");
    Err(Problem::at(workload.resource.node.mark(), message).help(help))
}

/// A key that the steps have set or removed, and that the running workload has otherwise.
struct NewStamp<'l> {
    key: MetadataKey,
    running_value: Option<&'l str>,
}

fn new_stamps<'l>(metadata: &PodMetadata<'_>, live: &'l RunningWorkload<'_>) -> Vec<NewStamp<'l>> {
    let running = live.matching(metadata);
    let mut stamps = Vec::new();
    for field in Field::BOTH {
        if metadata.location.key(field).is_none() {
            continue;
        }
        let draft = metadata.draft(field);
        for key in draft.requested_keys() {
            let running_value = running.and_then(|running| running.draft(field).text(key));
            if key != keys::DECLARED && running_value != draft.text(key) {
                let key = MetadataKey::new(field, key);
                stamps.push(NewStamp { key, running_value });
            }
        }
    }
    stamps
}
