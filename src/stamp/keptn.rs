//! Finds a workload's application by Keptn's rules.

use super::app::{App, REQUEST_KIND};
use super::markers::text_of;
use super::subject::Subject;
use super::surroundings::Form;
use crate::diagnostic::{Fault, Notice};
use crate::k8s::{Content, Field, PodMetadata, Requester, validation};
use crate::yaml::Problem;

/// A key of Keptn's, and the common label that stands in for it.
type Key = (&'static str, Option<&'static str>);

const WORKLOAD: Key = ("keptn.sh/workload", Some("app.kubernetes.io/name"));
const APP: Key = ("keptn.sh/app", Some("app.kubernetes.io/part-of"));
const INHERITED: [Key; 9] = [
    WORKLOAD,
    APP,
    ("keptn.sh/version", Some("app.kubernetes.io/version")),
    ("keptn.sh/container", None),
    ("keptn.sh/metadata", None),
    ("keptn.sh/pre-deployment-tasks", None),
    ("keptn.sh/post-deployment-tasks", None),
    ("keptn.sh/pre-deployment-evaluations", None),
    ("keptn.sh/post-deployment-evaluations", None),
];

/// The keys that name a pod's app.
#[cfg(feature = "webhook")]
pub fn naming_keys() -> impl Iterator<Item = &'static str> {
    [WORKLOAD, APP]
        .into_iter()
        .flat_map(|(own, common)| std::iter::once(own).chain(common))
}

/// Whether Keptn watches the pods of this kind.
pub fn watches(group: &str, kind: &str) -> bool {
    matches!(
        (group, kind),
        (
            "apps" | "extensions",
            "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet"
        ) | ("argoproj.io", "Rollout")
    )
}

/// Where `key` has a value: Keptn's own key first, an annotation before a label, empty meaning absent.
fn locate(template: &PodMetadata<'_>, (own, common): Key) -> Option<(Field, &'static str)> {
    let mut places = std::iter::once(own)
        .chain(common)
        .flat_map(|key| Field::BOTH.map(|field| (field, key)));
    places.find(|&(field, key)| {
        template.draft(field).has(key) && template.draft(field).text(key) != Some("")
    })
}

fn name_in<'t>(template: &'t PodMetadata<'_>) -> Option<&'t str> {
    locate(template, WORKLOAD).and_then(|(field, key)| template.draft(field).text(key))
}

fn inherit<'d>(
    pod: &mut PodMetadata<'d>,
    owner: &PodMetadata<'d>,
    by: Requester<'d>,
    notices: &mut Vec<Notice>,
) -> Result<(), Problem> {
    if name_in(owner).is_some() && !pod.annotations.is_stated(WORKLOAD.0) {
        for key in INHERITED {
            // What a rule has set, removed or moved here must not give way to a stand-in.
            let was_moved =
                owner.annotations.written().contains_key(key.0) && !owner.annotations.has(key.0);
            let is_settled =
                pod.annotations.is_stated(key.0) || was_moved && pod.annotations.has(key.0);
            let Some((field, found)) = locate(owner, key).filter(|_| !is_settled) else {
                continue;
            };
            let Some((value, cause)) = owner.draft(field).to_copy(found) else {
                continue;
            };
            if let Content::Written(node) = value {
                text_of(found, node, notices)?;
            }
            pod.annotations.put(key.0, Some(value), cause, by);
        }
    }
    Ok(())
}

/// Gives a pod with no workload name its owner's keys, and returns the app that it then belongs to.
pub fn app_of<'d>(
    pod: &mut PodMetadata<'d>,
    owner: Option<&PodMetadata<'d>>,
    by: Requester<'d>,
    notices: &mut Vec<Notice>,
) -> Result<Option<App>, Problem> {
    owner
        .filter(|_| name_in(pod).is_none())
        .map_or(Ok(()), |owner| inherit(pod, owner, by, notices))?;
    let Some(workload) = locate(pod, WORKLOAD) else {
        return Ok(None);
    };
    let app = locate(pod, APP);
    let (field, key) = app.unwrap_or(workload);
    let draft = pod.draft(field);
    let text = draft.text(key).unwrap_or_default();
    let name = text.to_lowercase().replace('_', "-");
    if !validation::is_subdomain(&name) {
        return Err(Problem::at(
            draft.mark_of(key),
            format!("{key} is {text:?}, which cannot be the name of a {REQUEST_KIND}"),
        )
        .help("use letters, digits, `-`, `_` and `.`, with a letter or digit at both ends"));
    }
    Ok(Some(App {
        name,
        namespace: None,
        is_multi_service: app.is_some(),
    }))
}

/// Returns the app that the workload belongs to, if a rule asks for that.
pub fn stamp(subject: &mut Subject<'_>, form: Form) -> Result<Option<App>, Fault> {
    let resource = &subject.workload.resource;
    let namespace = resource.namespace.map(str::to_owned);
    let rule = subject
        .rules_of_pod(0)
        .find(|rule| rule.keptn)
        .filter(|_| watches(resource.group(), resource.kind));
    let Some((rule, (own, pod))) = rule.zip(subject.workload.own_and_first_template()) else {
        return Ok(None);
    };
    let by = rule.source.origin("keptn", None);
    // In a file, these are the keys that an earlier run wrote.
    if form != Form::Final && pod.annotations.text(WORKLOAD.0) == name_in(own) {
        inherit(pod, own, by, &mut subject.notices)?;
    }
    let Some(app) = app_of(pod, Some(own), by, &mut subject.notices)? else {
        return Ok(None);
    };
    // Carried over from an earlier release, these would outrank the labels that the app was found by.
    for (key, _) in INHERITED
        .into_iter()
        .filter(|(_, stand_in)| stand_in.is_some())
    {
        pod.annotations.do_not_carry(key);
    }
    Ok(Some(App { namespace, ..app }))
}
