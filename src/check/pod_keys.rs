//! Finds the pod keys that the API server would refuse.

use crate::diagnostic::{Fault, Topic};
use crate::k8s::{Cause, Template, containers, keys};
use crate::stamp::{Context, Subject};
use crate::yaml::Problem;

pub fn check(context: Context<'_>, subject: &mut Subject<'_>) -> Result<(), Fault> {
    let group = subject.workload.resource.group();
    for pod in subject.workload.pods() {
        for (key, container) in app_armor_keys_of_absent_containers(pod) {
            let problem = |message: String| Problem::at(pod.annotations.mark_of(key), message);
            // An operator may add containers, and a patch need not list them all.
            if !matches!(group, "" | "apps" | "batch" | "extensions") {
                let message = format!(
                    "the API server will refuse pods with {key}, unless the operator adds a container named {container}"
                );
                subject.notices.push(Topic::AbsentContainer.note(problem(message)));
            } else if !context.kustomizations.is_patch(subject.input()) {
                let message =
                    format!("the API server would refuse {key}, since the pod has no container named {container}");
                return Err(problem(message)
                    .help("limit it to the pods that have the container, with --only or --when")
                    .into());
            }
        }
    }
    Ok(())
}

/// Those that podstamp sets, each with the container that it names.
fn app_armor_keys_of_absent_containers<'p>(pod: &'p Template<'_>) -> impl Iterator<Item = (&'p str, &'p str)> {
    let set = pod.annotations.requests().filter(|(_, request)| request.value.is_some() && request.cause != Cause::Live);
    set.filter_map(|(key, _)| Some((key, key.strip_prefix(keys::APP_ARMOR_PREFIX)?))).filter(|(_, name)| {
        pod.site.pod_spec().is_some_and(|spec| {
            let mut all = containers(spec).chain(spec.find_items(&["ephemeralContainers"]));
            all.all(|container| container.find_text(&["name"]) != Some(name))
        })
    })
}
