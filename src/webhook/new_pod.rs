//! What is kept of a new Pod, and of its owners, to find the Pod's Keptn app.

use anyhow::{Result, anyhow};
use serde_json::{Map, Value as Json, json};

use crate::diagnostic::Diagnostic;
use crate::k8s::{Field, MetadataPath, PodMetadata, Requester, Resource, controller_of, group_of};
use crate::stamp::app::KeptnApp;
use crate::stamp::keptn;
use crate::yaml::{self, Document, Node, Problem};

/// Longer than any name that Kubernetes takes.
const MAX_NAME_LENGTH: usize = 256;

/// It is small whatever the Pod's size, since the budget does not count it while it waits for the
/// API server.
pub struct NewPod {
    pub namespace: String,
    /// With only the keys that can name a Keptn app.
    metadata: MetadataJson,
    pub owner: Owner,
}

impl NewPod {
    /// `None` unless Keptn watches the Pod's owner.
    pub fn new(pod: &Resource<'_>, owner: Owner) -> Option<Self> {
        let namespace = pod.namespace?;
        let names = [namespace, &owner.name, &owner.api_version];
        let has_long_name = names.iter().any(|name| name.len() > MAX_NAME_LENGTH);
        if has_long_name || !owner.is_watched_by_keptn() {
            return None;
        }
        let mut metadata = json!({});
        for field in Field::BOTH {
            metadata[field.key()] = naming_keys(pod, field).into();
        }
        Some(Self {
            namespace: namespace.to_owned(),
            metadata: MetadataJson::new(metadata),
            owner,
        })
    }

    /// The Pod's app. Keptn falls back on the keys of the `workload` that made the Pod.
    pub fn app(&self, workload: Option<&MetadataJson>) -> Result<Option<KeptnApp>> {
        find_app(&self.metadata, workload)
            .map_err(|problem| anyhow!(Diagnostic::from(problem).summary()))
    }
}

fn naming_keys(pod: &Resource<'_>, field: Field) -> Map<String, Json> {
    let mut entries = Map::new();
    for key in keptn::naming_keys() {
        if let Some(text) = pod.node.find_text(&["metadata", field.key(), key]) {
            let shortened: String = text.chars().take(MAX_NAME_LENGTH).collect();
            entries.insert(key.to_owned(), shortened.into());
        }
    }
    entries
}

fn find_app(
    pod: &MetadataJson,
    workload: Option<&MetadataJson>,
) -> Result<Option<KeptnApp>, Problem> {
    let pod = pod.parse()?;
    let workload = workload.map(MetadataJson::parse).transpose()?;
    let mut pod = open(&pod)?;
    let workload = workload.as_ref().map(open).transpose()?;
    let mut notices = Vec::new();
    keptn::app_of(
        &mut pod,
        workload.as_ref(),
        Requester::Webhook,
        &mut notices,
    )
}

fn open<'d>(document: &'d Document<'_>) -> Result<PodMetadata<'d>, Problem> {
    let root = document.root().ok_or_else(no_metadata)?;
    PodMetadata::open(MetadataPath::own(root)?)
}

fn no_metadata() -> Problem {
    Problem::new("there is no metadata")
}

/// An object cut down to its metadata, as JSON, for the filter's own code to read.
pub struct MetadataJson(Vec<u8>);

impl MetadataJson {
    pub fn new(metadata: Json) -> Self {
        Self(json!({"metadata": metadata}).to_string().into_bytes())
    }

    pub fn owner(&self) -> Option<Owner> {
        let document = self.parse().ok()?;
        Owner::of(document.root()?)
    }

    fn parse(&self) -> Result<Document<'_>, Problem> {
        let chunk = yaml::first_document(&self.0).ok_or_else(no_metadata)?;
        chunk.parse()
    }
}

/// The controller of a resource.
pub struct Owner {
    pub api_version: String,
    pub kind: String,
    pub name: String,
}

impl Owner {
    pub fn of(resource: Node<'_>) -> Option<Self> {
        let reference = controller_of(resource)?;
        let text = |key| reference.find_text(&[key]).unwrap_or_default().to_owned();
        Some(Self {
            api_version: text("apiVersion"),
            kind: text("kind"),
            name: text("name"),
        })
    }

    pub fn is_watched_by_keptn(&self) -> bool {
        keptn::watches(group_of(&self.api_version), &self.kind)
    }
}
