//! Leaves a running workload as it is if it would refuse podstamp's changes.

use std::collections::BTreeSet;
use std::slice;

use crate::config::Config;
use crate::diagnostic::{Fault, Topic, listed};
use crate::k8s::update::{self, UpdateEffect};
use crate::k8s::{Cause, Field, PodMetadata, Requester, Workload, keys};
use crate::live::{Handling, MetadataKey, RunningObjects, RunningWorkload};
use crate::stamp::assign::removes_by_pattern;
use crate::stamp::stamped::SkippedKey;
use crate::stamp::subject::Subject;
use crate::yaml::Problem;

/// The keys that the steps have asked for and that `live` has otherwise, each with the live value.
fn departures(
    template: &PodMetadata<'_>,
    live: &RunningWorkload<'_>,
) -> Vec<(MetadataKey, Option<String>)> {
    let mut found = Vec::new();
    for field in Field::BOTH
        .into_iter()
        .filter(|&field| template.site.key(field).is_some())
    {
        let draft = template.draft(field);
        for key in draft.requested_keys().filter(|&key| key != keys::DECLARED) {
            let running = live
                .matching(template)
                .and_then(|own| own.draft(field).text(key));
            if running != draft.text(key) {
                found.push((MetadataKey::new(field, key), running.map(str::to_owned)));
            }
        }
    }
    found
}

/// A pattern also stands for the keys that the last release declared and this one lacks.
fn remove_dropped_keys_by_pattern<'d>(
    subject: &mut Subject<'d>,
    live: &RunningWorkload<'_>,
    by: Requester<'d>,
) -> Result<(), Fault> {
    for at in 0..subject.workload.pods().len() {
        for MetadataKey { field, name } in
            live.dropped_keys(&subject.workload, &subject.workload.pods()[at])?
        {
            let pod = &mut subject.workload.pods_mut()[at];
            if subject
                .rules
                .iter()
                .any(|(_, rule)| removes_by_pattern(rule, &pod.site, field, &name))
            {
                pod.draft_mut(field).put(&name, None, Cause::Stated, by);
            }
        }
    }
    Ok(())
}

/// Returns the keys that are left as the running workload has them.
pub fn hold<'d>(
    config: &'d Config,
    subject: &mut Subject<'d>,
    running: Option<&RunningObjects<'_>>,
) -> Result<BTreeSet<MetadataKey>, Fault> {
    let mut held = BTreeSet::new();
    let Some(running) = running else {
        return Ok(held);
    };
    let Some(live) = running.counterpart(&subject.workload.resource)? else {
        return Ok(held);
    };
    let flag = config.origin_of("live");
    if live.update.may_refuse() {
        let by = flag
            .or(config.origin_of("preserveFrom"))
            .unwrap_or(Requester::Webhook);
        hold_if_refusing(subject, &live, by, &mut held)?;
    }
    // Under `--preserve-from` alone, the forecast gives a note.
    if flag.is_some() && live.handling == Handling::Updated {
        check_running_selector(&subject.workload, &live)?;
    }
    Ok(held)
}

fn hold_if_refusing<'d>(
    subject: &mut Subject<'d>,
    live: &RunningWorkload<'_>,
    by: Requester<'d>,
    held: &mut BTreeSet<MetadataKey>,
) -> Result<(), Fault> {
    let workload = &subject.workload;
    let ((reaction, _), is_all_fixed) = (
        live.reaction(workload)?,
        live.refuses_whole_object(workload),
    );
    let is_template_fixed = reaction == UpdateEffect::Refused || is_all_fixed;
    // If the manifest's own change is refused, the workload has to be replaced anyway, and so it is stamped.
    if !live.is_being_updated() {
        let fields = live.field_changes(workload)?;
        if !fields.refused(live, reaction).is_empty()
            || is_all_fixed && !(fields.of_pods.is_empty() && fields.others.is_empty())
        {
            return Ok(());
        }
    }
    if is_template_fixed {
        remove_dropped_keys_by_pattern(subject, live, by)?;
    }
    let is_fixed = |key: &MetadataKey| {
        is_template_fixed || update::is_fixed_key(&live.workload.resource, key.field, &key.name)
    };
    let is_refused = |pod| departures(pod, live).iter().any(|(key, _)| is_fixed(key));
    if live.handling == Handling::Updated
        && (is_all_fixed || subject.workload.pods().iter().any(is_refused))
    {
        pin(subject, live, is_fixed, by, held);
    }

    // The record is not worth a refusal, or a Job that runs again.
    let workload = &subject.workload;
    let is_requested = workload.own.annotations.request(keys::DECLARED).is_some();
    if is_template_fixed
        && (is_requested || is_all_fixed && live.is_record_changed(workload))
        && live
            .key_changes(workload, workload.pods())?
            .changed
            .is_empty()
        && live
            .key_changes(workload, slice::from_ref(&workload.own))?
            .changed
            .iter()
            .all(|key| key.field == Field::Labels)
    {
        let record = live.workload.own.annotations.text(keys::DECLARED);
        subject
            .workload
            .own
            .annotations
            .put_text(keys::DECLARED, record, Cause::Live, by);
    }
    Ok(())
}

fn pin<'d>(
    Subject {
        workload,
        notices,
        skipped_keys,
        ..
    }: &mut Subject<'d>,
    live: &RunningWorkload<'_>,
    is_fixed: impl Fn(&MetadataKey) -> bool,
    by: Requester<'d>,
    held: &mut BTreeSet<MetadataKey>,
) {
    for template in workload.everywhere_mut() {
        for (key, running) in departures(template, live)
            .into_iter()
            .filter(|(key, _)| is_fixed(key))
        {
            template
                .draft_mut(key.field)
                .put_text(&key.name, running.as_deref(), Cause::Live, by);
            skipped_keys.push(SkippedKey::new(
                &key.name,
                "the running workload would refuse the change",
            ));
            held.insert(key);
        }
    }
    if !held.is_empty() {
        let (kind, keys) = (
            workload.resource.kind,
            listed(held.iter().map(MetadataKey::quoted)),
        );
        let message = format!(
            "the running {kind} would refuse a change to {keys}, so that change is left out"
        );
        notices.push(Topic::Held.note(Problem::at(workload.resource.node.mark(), message)));
    }
}

/// A manifest with no selector keeps the one that the API server made from the labels of its first release.
fn check_running_selector(
    workload: &Workload<'_>,
    live: &RunningWorkload<'_>,
) -> Result<(), Problem> {
    let departing = workload.pods().iter().flat_map(|pod| departures(pod, live));
    let Some(MetadataKey { name, .. }) = live
        .leaving_selector(workload, &departing.map(|(key, _)| key).collect())
        .pop()
    else {
        return Ok(());
    };
    let message = format!(
        "changing the pod label {name} would stop the pods from matching the running workload's selector"
    );
    Err(
        Problem::at(workload.resource.node.mark(), message).help(format!(
            "leave {name} alone, or state a selector without it"
        )),
    )
}
