//! Finds the pod keys that the API server or an operator would not take.

use crate::diagnostic::{Fault, Notice, Topic};
use crate::k8s::{Cause, Difference, Draft, Field, Kinds, PodMetadata, Resource, containers, keys};
use crate::stamp::subject::Subject;
use crate::stamp::surroundings::Form;
use crate::yaml::{Node, Problem};

pub fn check(kinds: &Kinds, subject: &mut Subject<'_>, form: Form) -> Result<(), Fault> {
    let resource = &subject.workload.resource;
    let has_operator = Kinds::has_operator(resource.group());
    let container_adder = if has_operator {
        Some("the operator")
    } else if !form.is_complete() {
        Some("a kustomization")
    } else {
        None
    };
    for pod in subject.workload.pods() {
        if has_operator {
            for draft in pod.drafts() {
                check_against_operator(kinds, resource, draft, &mut subject.notices);
            }
        }
        check_app_armor_keys(pod, container_adder, &mut subject.notices)?;
    }
    Ok(())
}

fn check_against_operator(
    kinds: &Kinds,
    resource: &Resource<'_>,
    draft: &Draft<'_>,
    notices: &mut Vec<Notice>,
) {
    for Difference { key, request, .. } in draft.differences() {
        if request.cause == Cause::Live {
            continue;
        }
        if request.value.is_some() {
            if kinds.is_reserved(resource, draft.field, key) {
                notices.push(reserved_key_warning(resource, draft, key, request.cause));
            }
        } else if draft.field == Field::Annotations && kinds.keeps_annotations(resource) {
            let message =
                format!("its operator never removes a pod annotation, so the pods keep {key}");
            let help = "remove it from the operator's StatefulSet too";
            let problem = Problem::at(draft.mark_of(key), message).help(help);
            notices.push(Topic::ReservedKey.note(problem));
        }
    }
}

fn reserved_key_warning(
    resource: &Resource<'_>,
    draft: &Draft<'_>,
    key: &str,
    cause: Cause,
) -> Notice {
    let noun = draft.field.singular();
    let message =
        format!("its operator reserves the pod {noun} {key}, and may override or refuse it");
    let kind = resource.kind;
    let help = match cause {
        Cause::Copied => format!("add `!{key}` to the keys to copy"),
        _ => format!("use another key, or leave this kind out with --skip {kind}"),
    };
    Topic::ReservedKey.warning(Problem::at(draft.mark_of(key), message).help(help))
}

/// An AppArmor annotation must name a container of the pod. `container_adder` is whoever may still
/// add one. If nobody may, a key for an absent container is an error.
fn check_app_armor_keys(
    pod: &PodMetadata<'_>,
    container_adder: Option<&str>,
    notices: &mut Vec<Notice>,
) -> Result<(), Problem> {
    for (key, request) in pod.annotations.requests() {
        let Some(container) = key.strip_prefix(keys::APP_ARMOR_PREFIX) else {
            continue;
        };
        if request.value.is_none() || request.cause == Cause::Live {
            continue;
        }
        let spec = pod.location.pod_spec();
        if spec.is_none_or(|spec| has_container(spec, container)) {
            continue;
        }
        let mark = pod.annotations.mark_of(key);
        let Some(adder) = container_adder else {
            let message = format!(
                "the API server would refuse {key}, since the pod has no container named {container}"
            );
            let help = "limit it to the pods that have the container, with --only or --when";
            return Err(Problem::at(mark, message).help(help));
        };
        let message = format!(
            "the API server will refuse pods with {key}, unless {adder} adds a container named {container}"
        );
        notices.push(Topic::AbsentContainer.note(Problem::at(mark, message)));
    }
    Ok(())
}

fn has_container(pod_spec: Node<'_>, name: &str) -> bool {
    let mut all = containers(pod_spec).chain(pod_spec.find_items(&["ephemeralContainers"]));
    all.any(|container| container.find_text(&["name"]) == Some(name))
}
