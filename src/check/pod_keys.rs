//! Refuses pod keys that the API server would refuse.

use crate::diagnostic::Fault;
use crate::k8s::containers;
use crate::stamp::{Context, Subject};
use crate::yaml::Problem;

const APP_ARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";

pub fn check(_context: Context<'_>, subject: &mut Subject<'_>) -> Result<(), Fault> {
    for pod in subject.workload.pods() {
        let Some(spec) = pod.site.pod_spec() else { continue };
        let set = pod.annotations.differences().filter(|(.., request)| request.value.is_some());
        for (key, name) in set.filter_map(|(key, ..)| Some((key, key.strip_prefix(APP_ARMOR)?))) {
            if containers(spec).all(|container| container.find_text(&["name"]) != Some(name)) {
                let message = format!("the API server would refuse {key}, since the pod has no container named {name}");
                return Err(Problem::at(pod.annotations.mark_of(key), message).into());
            }
        }
    }
    Ok(())
}
