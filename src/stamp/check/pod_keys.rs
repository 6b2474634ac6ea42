//! Finds the pod keys that the API server or an operator would not take.

use crate::diagnostic::{Fault, Notice, Topic};
use crate::k8s::{Cause, Field, Kinds, PodMetadata, Resource, containers, keys};
use crate::stamp::subject::Subject;
use crate::stamp::surroundings::Form;

use crate::yaml::Problem;

pub fn check(kinds: &Kinds, subject: &mut Subject<'_>, form: Form) -> Result<(), Fault> {
    let group = subject.workload.resource.group();
    let is_built_in = matches!(group, "" | "apps" | "batch" | "extensions");
    for pod in subject.workload.pods() {
        if !is_built_in {
            subject
                .notices
                .extend(operator_objections(kinds, &subject.workload.resource, pod));
        }
        for (key, container) in app_armor_keys_of_absent_containers(pod) {
            let problem = |message: String| Problem::at(pod.annotations.mark_of(key), message);
            if is_built_in && form.is_complete() {
                let message = format!(
                    "the API server would refuse {key}, since the pod has no container named {container}"
                );
                return Err(problem(message)
                    .help("limit it to the pods that have the container, with --only or --when")
                    .into());
            }
            let adder = if is_built_in {
                "a kustomization"
            } else {
                "the operator"
            };
            let problem = problem(format!(
                "the API server will refuse pods with {key}, unless {adder} adds a container named {container}"
            ));
            subject.notices.push(Topic::AbsentContainer.note(problem));
        }
    }
    Ok(())
}

fn operator_objections(
    kinds: &Kinds,
    resource: &Resource<'_>,
    pod: &PodMetadata<'_>,
) -> Vec<Notice> {
    let mut notices = Vec::new();
    for draft in Field::BOTH.map(|field| pod.draft(field)) {
        for (key, _, request) in draft
            .differences()
            .filter(|(.., request)| request.cause != Cause::Live)
        {
            let problem = |message: String| Problem::at(draft.mark_of(key), message);
            if request.value.is_some() && kinds.is_reserved(resource, draft.field, key) {
                let message = format!(
                    "its operator reserves the pod {} {key}, and may override or refuse it",
                    draft.field.singular()
                );
                let help = match request.cause {
                    Cause::Copied => format!("add `!{key}` to the keys to copy"),
                    _ => format!(
                        "use another key, or leave this kind out with --except {}",
                        resource.kind
                    ),
                };
                notices.push(Topic::ReservedKey.warning(problem(message).help(help)));
            } else if request.value.is_none()
                && draft.field == Field::Annotations
                && kinds.keeps_annotations(resource)
            {
                let message =
                    format!("its operator never removes a pod annotation, so the pods keep {key}");
                notices.push(
                    Topic::ReservedKey.note(
                        problem(message).help("remove it from the operator's StatefulSet too"),
                    ),
                );
            }
        }
    }
    notices
}

/// Those that podstamp sets, each with the container that it names.
fn app_armor_keys_of_absent_containers<'p>(
    pod: &'p PodMetadata<'_>,
) -> impl Iterator<Item = (&'p str, &'p str)> {
    let set = pod
        .annotations
        .requests()
        .filter(|(_, request)| request.value.is_some() && request.cause != Cause::Live);
    set.filter_map(|(key, _)| Some((key, key.strip_prefix(keys::APP_ARMOR_PREFIX)?)))
        .filter(|(_, name)| {
            pod.site.pod_spec().is_some_and(|spec| {
                let mut all = containers(spec).chain(spec.find_items(&["ephemeralContainers"]));
                all.all(|container| container.find_text(&["name"]) != Some(name))
            })
        })
}
