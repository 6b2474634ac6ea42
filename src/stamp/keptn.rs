//! Finds a workload's application by Keptn's rules.

use super::app::{KeptnApp, REQUEST_KIND};
use super::markers::text_of;
use super::subject::Subject;
use super::surroundings::Form;
use crate::diagnostic::{Fault, Notice};
use crate::k8s::{Content, Field, PodMetadata, Requester, validation};
use crate::yaml::Problem;

/// A key of Keptn's.
#[derive(Clone, Copy)]
struct KeptnKey {
    name: &'static str,
    /// The common label that Keptn reads if its own key is absent.
    fallback: Option<&'static str>,
}

const WORKLOAD: KeptnKey = KeptnKey::with_fallback("keptn.sh/workload", "app.kubernetes.io/name");
const APP: KeptnKey = KeptnKey::with_fallback("keptn.sh/app", "app.kubernetes.io/part-of");

/// The keys that a pod with no workload name gets from its owner.
const INHERITED: [KeptnKey; 9] = [
    WORKLOAD,
    APP,
    KeptnKey::with_fallback("keptn.sh/version", "app.kubernetes.io/version"),
    KeptnKey::new("keptn.sh/container"),
    KeptnKey::new("keptn.sh/metadata"),
    KeptnKey::new("keptn.sh/pre-deployment-tasks"),
    KeptnKey::new("keptn.sh/post-deployment-tasks"),
    KeptnKey::new("keptn.sh/pre-deployment-evaluations"),
    KeptnKey::new("keptn.sh/post-deployment-evaluations"),
];

/// Returns the app that the workload belongs to, if a rule asks for that.
pub fn stamp(subject: &mut Subject<'_>, form: Form) -> Result<Option<KeptnApp>, Fault> {
    let Some(rule) = subject.rules_of_pod(0).find(|rule| rule.keptn) else {
        return Ok(None);
    };
    let resource = &subject.workload.resource;
    if !watches(resource.group(), resource.kind) {
        return Ok(None);
    }
    let namespace = resource.namespace.map(str::to_owned);
    let Some((owner, pod)) = subject.workload.own_and_first_template() else {
        return Ok(None);
    };
    let by = rule.source.origin("keptn", None);
    // In a file, a template with its owner's name got its keys from an earlier run. They are refreshed.
    if form != Form::Final && pod.annotations.text(WORKLOAD.name) == workload_name(owner) {
        inherit(pod, owner, by, &mut subject.notices)?;
    }
    let Some(app) = app_of(pod, Some(owner), by, &mut subject.notices)? else {
        return Ok(None);
    };
    // Carried over from an earlier release, these keys would outrank the labels that named the app.
    for key in INHERITED {
        if key.fallback.is_some() {
            pod.annotations.do_not_carry(key.name);
        }
    }
    Ok(Some(KeptnApp { namespace, ..app }))
}

/// Gives a pod with no workload name its owner's keys, and returns the app that it then belongs to.
pub fn app_of<'d>(
    pod: &mut PodMetadata<'d>,
    owner: Option<&PodMetadata<'d>>,
    by: Requester<'d>,
    notices: &mut Vec<Notice>,
) -> Result<Option<KeptnApp>, Problem> {
    if let Some(owner) = owner
        && workload_name(pod).is_none()
    {
        inherit(pod, owner, by, notices)?;
    }
    let Some(workload) = WORKLOAD.find_in(pod) else {
        return Ok(None);
    };
    let app = APP.find_in(pod);
    let (field, key) = app.unwrap_or(workload);
    let draft = pod.draft(field);
    let text = draft.text(key).unwrap_or_default();
    let name = text.to_lowercase().replace('_', "-");
    if !validation::is_subdomain(&name) {
        let message = format!("{key} is {text:?}, which cannot be the name of a {REQUEST_KIND}");
        let help = "use letters, digits, `-`, `_` and `.`, with a letter or digit at both ends";
        return Err(Problem::at(draft.mark_of(key), message).help(help));
    }
    Ok(Some(KeptnApp {
        name,
        namespace: None,
        is_multi_service: app.is_some(),
    }))
}

/// Whether Keptn watches the pods of this kind.
pub fn watches(group: &str, kind: &str) -> bool {
    match group {
        "apps" | "extensions" => {
            matches!(
                kind,
                "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet"
            )
        }
        "argoproj.io" => kind == "Rollout",
        _ => false,
    }
}

/// The keys that name a pod's app.
#[cfg(feature = "webhook")]
pub fn naming_keys() -> impl Iterator<Item = &'static str> {
    WORKLOAD.spellings().chain(APP.spellings())
}

fn inherit<'d>(
    pod: &mut PodMetadata<'d>,
    owner: &PodMetadata<'d>,
    by: Requester<'d>,
    notices: &mut Vec<Notice>,
) -> Result<(), Problem> {
    if workload_name(owner).is_none() || pod.annotations.is_stated(WORKLOAD.name) {
        return Ok(());
    }
    for key in INHERITED {
        // A key that a rule has set, removed or moved to the pod must not give way to the owner's label.
        let has_left_owner =
            owner.annotations.written().contains_key(key.name) && !owner.annotations.has(key.name);
        let was_moved = has_left_owner && pod.annotations.has(key.name);
        if was_moved || pod.annotations.is_stated(key.name) {
            continue;
        }
        let Some((field, owners_key)) = key.find_in(owner) else {
            continue;
        };
        let Some((value, cause)) = owner.draft(field).to_copy(owners_key) else {
            continue;
        };
        if let Content::Written(node) = value {
            // This refuses a map or a list, and warns of a number.
            text_of(owners_key, node, notices)?;
        }
        pod.annotations.put(key.name, Some(value), cause, by);
    }
    Ok(())
}

fn workload_name<'m>(metadata: &'m PodMetadata<'_>) -> Option<&'m str> {
    let (field, key) = WORKLOAD.find_in(metadata)?;
    metadata.draft(field).text(key)
}

impl KeptnKey {
    const fn new(name: &'static str) -> Self {
        Self {
            name,
            fallback: None,
        }
    }

    const fn with_fallback(name: &'static str, fallback: &'static str) -> Self {
        Self {
            name,
            fallback: Some(fallback),
        }
    }

    fn spellings(self) -> impl Iterator<Item = &'static str> {
        [Some(self.name), self.fallback].into_iter().flatten()
    }

    /// The map and the key from which Keptn reads the value. It tries its own key first, and an
    /// annotation before a label. An empty value counts as absent.
    fn find_in(self, metadata: &PodMetadata<'_>) -> Option<(Field, &'static str)> {
        for key in self.spellings() {
            for draft in metadata.drafts() {
                if draft.has(key) && draft.text(key) != Some("") {
                    return Some((draft.field, key));
                }
            }
        }
        None
    }
}
