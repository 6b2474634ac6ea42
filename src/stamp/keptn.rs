//! Finds applications by Keptn's rules, and words the request that makes Keptn create one.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, PoisonError};

use indexmap::IndexMap;
use serde_json::json;

use super::context::{Context, Created, Findings};
use super::markers::text_of;
use super::subject::Subject;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Fault, Notice, ResourceId};
use crate::k8s::{Content, Field, Origin, Template, validation};
use crate::release::{Address, Release};
use crate::yaml::Problem;

pub const GROUP: &str = "lifecycle.keptn.sh";
pub const REQUEST_KIND: &str = "KeptnAppCreationRequest";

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
    [WORKLOAD, APP].into_iter().flat_map(|(own, common)| std::iter::once(own).chain(common))
}

fn is_request(group: &str, kind: &str) -> bool {
    group == GROUP && kind == REQUEST_KIND
}

/// Whether Keptn watches the pods of this kind.
pub fn watches(group: &str, kind: &str) -> bool {
    matches!(
        (group, kind),
        ("apps" | "extensions", "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet") | ("argoproj.io", "Rollout")
    )
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct App {
    pub name: String,
    /// As the workload states it.
    pub namespace: Option<String>,
    /// A workload names the app, rather than just itself.
    pub is_multi_service: bool,
}

impl App {
    /// That of its request.
    fn id(&self) -> ResourceId {
        let (name, namespace) = (self.name.clone(), self.namespace.clone());
        ResourceId { api_version: format!("{GROUP}/v1"), kind: REQUEST_KIND.to_owned(), name, namespace }
    }

    pub fn request(&self) -> serde_json::Value {
        // Keptn's design says label, and its controller reads the annotation.
        let app_type =
            json!({"keptn.sh/app-type": if self.is_multi_service { "multi-service" } else { "single-service" }});
        let mut metadata = json!({"name": self.name});
        if let Some(namespace) = &self.namespace {
            metadata["namespace"] = json!(namespace);
        }
        metadata["annotations"] = app_type.clone();
        metadata["labels"] = app_type;
        json!({"apiVersion": format!("{GROUP}/v1"), "kind": REQUEST_KIND, "metadata": metadata, "spec": {"appName": self.name}})
    }
}

/// Where `key` has a value: Keptn's own key first, an annotation before a label, empty meaning absent.
fn locate(template: &Template<'_>, (own, common): Key) -> Option<(Field, &'static str)> {
    let mut places = std::iter::once(own).chain(common).flat_map(|key| Field::BOTH.map(|field| (field, key)));
    places.find(|&(field, key)| template.draft(field).has(key) && template.draft(field).text(key) != Some(""))
}

fn names_workload(template: &Template<'_>) -> bool {
    locate(template, WORKLOAD).is_some()
}

/// Gives a pod with no workload name its owner's keys, and returns the app that it then belongs to.
pub fn app_of<'d>(
    pod: &mut Template<'d>,
    owner: Option<&Template<'d>>,
    by: Origin<'d>,
    notices: &mut Vec<Notice>,
) -> Result<Option<App>, Problem> {
    let inherits = !names_workload(pod) && !pod.annotations.is_stated(WORKLOAD.0);
    if let Some(owner) = owner.filter(|owner| inherits && names_workload(owner)) {
        for key in INHERITED {
            // What a rule has set, removed or moved here must not give way to a stand-in.
            let was_moved = owner.annotations.written().contains_key(key.0) && !owner.annotations.has(key.0);
            let is_settled = pod.annotations.is_stated(key.0) || was_moved && pod.annotations.has(key.0);
            let Some((field, found)) = locate(owner, key).filter(|_| !is_settled) else { continue };
            let Some((value, cause)) = owner.draft(field).to_copy(found) else { continue };
            if let Content::Written(node) = value {
                text_of(found, node, notices)?;
            }
            pod.annotations.put(key.0, Some(value), cause, by);
        }
    }
    let Some(workload) = locate(pod, WORKLOAD) else { return Ok(None) };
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
    Ok(Some(App { name, namespace: None, is_multi_service: app.is_some() }))
}

pub struct Keptn<'r> {
    config: &'r Config,
    release: &'r Release<'r>,
    apps: Mutex<BTreeMap<Address, App>>,
}

impl<'r> Keptn<'r> {
    pub fn new(Context { config, release, .. }: Context<'r>) -> Self {
        Self { config, release, apps: Mutex::default() }
    }

    pub fn looks_up(group: &str, kind: &str) -> bool {
        is_request(group, kind)
    }

    pub fn stamp(&self, subject: &mut Subject<'_>) -> Result<(), Fault> {
        let (resource, address) = (&subject.workload.resource, subject.address);
        let (namespace, is_encrypted) = (resource.namespace, resource.is_encrypted);
        let rule = subject.rules_of_pod(0).find(|rule| rule.keptn).filter(|_| watches(resource.group(), resource.kind));
        let Some((rule, (own, pod))) = rule.zip(subject.workload.own_and_first_template()) else { return Ok(()) };
        let Some(app) = app_of(pod, Some(own), rule.source.origin("keptn", None), &mut subject.notices)? else {
            return Ok(());
        };
        if is_encrypted {
            subject.adds_resource = true;
            return Ok(());
        }
        // Carried over from an earlier release, these would outrank the labels that the app was found by.
        for (key, _) in INHERITED.into_iter().filter(|(_, stand_in)| stand_in.is_some()) {
            subject.workload.pods_mut()[0].annotations.do_not_carry(key);
        }
        let app = App { namespace: namespace.map(str::to_owned), ..app };
        self.apps.lock().unwrap_or_else(PoisonError::into_inner).insert(address, app);
        Ok(())
    }

    /// Creates one request for each namespace and app, unless the input has it.
    pub fn finish(&self, findings: &mut Findings) -> Result<(), Diagnostic> {
        if !self.config.rules.iter().any(|rule| rule.keptn) {
            return Ok(());
        }
        let key = |id: ResourceId| (self.config.namespace_or_default(id.namespace.as_deref()).to_owned(), id.name);
        let mut requests = IndexMap::new();
        for (&(input, _), app) in &*self.apps.lock().unwrap_or_else(PoisonError::into_inner) {
            let (_, first) = requests.entry(key(app.id())).or_insert_with(|| (input, app.clone()));
            first.is_multi_service |= app.is_multi_service;
        }
        let present: HashSet<_> =
            self.release.resources(is_request)?.iter().map(|found| key(found.resource.id())).collect();
        let missing = requests.into_iter().filter(|(key, _)| !present.contains(key));
        findings.created.extend(missing.map(|(_, (input, app))| Created { input, id: app.id(), body: app.request() }));
        Ok(())
    }
}
