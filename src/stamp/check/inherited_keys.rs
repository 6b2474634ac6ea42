//! Warns of changes that do not reach the pods, since the pods get that key from somewhere else.

use crate::diagnostic::{Notice, Topic};
use crate::k8s::{Cause, Draft, InheritedMap, InheritedMaps, PodMetadata};
use crate::stamp::assign::removes_by_pattern;
use crate::stamp::subject::Subject;
use crate::yaml::Problem;

pub fn check(subject: &mut Subject<'_>) {
    let workload = &subject.workload;
    let mut warnings = Vec::new();
    for (pod_index, pod) in workload.pods().iter().enumerate() {
        for draft in pod.drafts() {
            let inherited = InheritedMaps::of(workload, pod, draft.field);
            if pod.location.key(draft.field).is_none() {
                check_unwritable_labels(workload.resource.kind, draft, &inherited, &mut warnings);
            }
            for map in inherited.iter() {
                for key in map.keys() {
                    if is_removed(subject, pod_index, pod, draft, key) {
                        warnings.push(still_inherited_warning(map, key));
                    } else if inherited.overriding(key).is_some()
                        && is_set_otherwise(draft, map, key)
                    {
                        warnings.push(overridden_warning(map, key));
                    }
                }
            }
        }
    }
    subject.notices.append(&mut warnings);
}

/// The kind has no map for pod labels. That does no harm if the pods inherit each label that is set.
fn check_unwritable_labels(
    kind: &str,
    labels: &Draft<'_>,
    inherited: &InheritedMaps<'_, '_>,
    warnings: &mut Vec<Notice>,
) {
    let is_inherited_as_set = |key: &str| {
        let map = inherited.giving(key);
        map.is_some_and(|map| map.draft.result_text(key) == labels.result_text(key))
    };
    let Some(key) = labels.changed_keys().find(|key| !is_inherited_as_set(key)) else {
        return;
    };
    let message = format!("{kind} has no field for pod labels, so none are set");
    let mut problem = Problem::at(labels.mark, message);
    if inherited.would_take_from_workload(key) {
        problem = problem.help("its pods inherit its own labels, so add --target both");
    }
    warnings.push(Topic::NoPodLabels.warning(problem));
}

/// Whether the user has asked to remove `key` from the pod, by its name or by a pattern.
fn is_removed(
    subject: &Subject<'_>,
    pod_index: usize,
    pod: &PodMetadata<'_>,
    draft: &Draft<'_>,
    key: &str,
) -> bool {
    if let Some(request) = draft.request(key) {
        return request.value.is_none() && draft.is_stated(key);
    }
    let mut rules = subject.rules_of_pod(pod_index);
    !subject.is_left_alone()
        && rules.any(|rule| removes_by_pattern(rule, &pod.location, draft.field, key))
}

/// Whether a step gives the pod another value for `key` than `map` has.
fn is_set_otherwise(draft: &Draft<'_>, map: &InheritedMap<'_, '_>, key: &str) -> bool {
    let Some(request) = draft.request(key) else {
        return false;
    };
    request.value.is_some()
        && request.cause != Cause::Live
        && draft.result_text(key) != map.draft.result_text(key)
}

fn still_inherited_warning(map: &InheritedMap<'_, '_>, key: &str) -> Notice {
    let noun = map.draft.field.singular();
    let message = format!(
        "the pods keep the {noun} {key}, since they inherit it from {}",
        map.name()
    );
    warning(map, key, message, "remove")
}

fn overridden_warning(map: &InheritedMap<'_, '_>, key: &str) -> Notice {
    let noun = map.draft.field.singular();
    let message = format!(
        "the pods do not get the new {noun} {key}, since the value in {} wins",
        map.name()
    );
    warning(map, key, message, "change")
}

fn warning(map: &InheritedMap<'_, '_>, key: &str, message: String, verb: &str) -> Notice {
    let mut help = format!("{verb} it there too");
    if map.is_own() {
        help += ", with --target both";
    }
    let problem = Problem::at(map.draft.mark_of(key), message).help(help);
    Topic::ReservedKey.warning(problem).about_key(key)
}
