//! Leaves a running workload as it is if it would refuse podstamp's changes.

use crate::diagnostic::{Fault, Topic};
use crate::k8s::update::{Effect, Recreation};
use crate::k8s::{Cause, Field, Origin, Template, keys};
use crate::live::{Counterpart, Key};
use crate::stamp::assign::removes_by_pattern;
use crate::stamp::{Context, SkippedKey, Subject};
use crate::yaml::Problem;

/// The keys that the steps have asked for and that `live` has otherwise, each with the live value.
fn departures(template: &Template<'_>, live: &Counterpart<'_>) -> Vec<(Key, Option<String>)> {
    let mut found = Vec::new();
    for field in Field::BOTH.into_iter().filter(|&field| template.site.key(field).is_some()) {
        let draft = template.draft(field);
        for key in draft.requested_keys().filter(|&key| key != keys::DECLARED) {
            let running = live.matching(template).and_then(|own| own.draft(field).text(key));
            if running != draft.text(key) {
                found.push((Key::new(field, key), running.map(str::to_owned)));
            }
        }
    }
    found
}

/// A pattern also stands for the keys that the last release declared and this one lacks.
fn remove_dropped_keys_by_pattern<'d>(
    subject: &mut Subject<'d>,
    live: &Counterpart<'_>,
    by: Origin<'d>,
) -> Result<(), Fault> {
    for pod in subject.workload.pods_mut() {
        for Key { field, name } in live.differences([&*pod])? {
            let is_removed = subject.rules.iter().any(|(_, rule)| removes_by_pattern(rule, &pod.site, field, &name));
            if is_removed && !pod.draft(field).will_hold(&name) {
                pod.draft_mut(field).put(&name, None, Cause::Stated, by);
            }
        }
    }
    Ok(())
}

pub fn hold<'d, 'r: 'd>(Context { config, running, .. }: Context<'r>, subject: &mut Subject<'d>) -> Result<(), Fault> {
    let Some(running) = running else { return Ok(()) };
    let by = config.origin_of("live").or(config.origin_of("preserveFrom")).unwrap_or(Origin::Webhook);
    let (workload, resource) = (&subject.workload, &subject.workload.resource);
    let Some(live) = running.counterpart(resource)? else { return Ok(()) };
    if live.reaction_to(resource) != Effect::Refused || live.has_other_images(workload) {
        return Ok(());
    }
    remove_dropped_keys_by_pattern(subject, &live, by)?;
    let (workload, resource) = (&subject.workload, &subject.workload.resource);
    // kapp sends the whole object, which fails even if only its own metadata differs.
    let is_all_fixed = live.workload.resource.label(keys::KAPP_APP).is_some() && !running.is_being_updated;
    let would_refuse = is_all_fixed || workload.pods().iter().any(|pod| !departures(pod, &live).is_empty());
    if would_refuse && (running.is_being_updated || Recreation::of(resource) == Recreation::Never) {
        pin(subject, &live, by);
    }

    // The record is not worth a refusal, or a Job that runs again.
    let own = &subject.workload.own;
    if own.annotations.requested_keys().any(|key| key == keys::DECLARED)
        && live.differences(subject.workload.pods())?.is_empty()
        && live.differences([own])?.iter().all(|key| key.field == Field::Labels)
    {
        let record = live.workload.own.annotations.text(keys::DECLARED);
        subject.workload.own.annotations.put_text(keys::DECLARED, record, Cause::Live, by);
    }
    Ok(())
}

fn pin<'d>(
    Subject { workload, notices, skipped_keys, held, .. }: &mut Subject<'d>,
    live: &Counterpart<'_>,
    by: Origin<'d>,
) {
    for template in workload.everywhere_mut() {
        for (key, running) in departures(template, live) {
            template.draft_mut(key.field).put_text(&key.name, running.as_deref(), Cause::Live, by);
            skipped_keys.push(SkippedKey::new(&key.name, "the running workload would refuse the change"));
            held.insert(key);
        }
    }
    if !held.is_empty() {
        let message =
            format!("it is running and cannot change, so these stay as they are there: {}", Key::list(&*held));
        notices.push(Topic::Held.note(Problem::at(workload.resource.node.mark(), message)));
    }
}
