//! Creates a new Pod's KeptnAppCreationRequest through the API.

use anyhow::{Context, Result, anyhow};
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, PostParams};
use kube::{Client, ResourceExt};
use serde_json::{Map, Value as Json, json};
use tokio::sync::Semaphore;

use super::limits::MAX_API_CALLERS;
use crate::diagnostic::Diagnostic;
use crate::k8s::{Field, MetadataPath, PodMetadata, Requester, Resource, controller_of, group_of};
use crate::stamp::app::{App, GROUP, REQUEST_KIND};
use crate::stamp::keptn;
use crate::yaml::{self, Node, Problem};

const ENABLING_KEY: &str = "keptn.sh/lifecycle-toolkit";
/// Longer than any name that Kubernetes takes.
const NAME_LENGTH: usize = 256;

/// The controller of a resource.
pub struct Owner {
    api_version: String,
    kind: String,
    name: String,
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

    fn is_watched(&self) -> bool {
        keptn::watches(group_of(&self.api_version), &self.kind)
    }
}

/// An object cut down to its metadata, as JSON, for the filter's own code to read.
struct Metadata(Vec<u8>);

impl Metadata {
    fn new(metadata: Json) -> Self {
        Self(json!({"metadata": metadata}).to_string().into_bytes())
    }

    fn parse(&self) -> Result<yaml::Document<'_>, Problem> {
        yaml::first_document(&self.0)
            .ok_or_else(|| Problem::new("there is no metadata"))?
            .parse()
    }
}

fn open<'d>(document: &'d yaml::Document<'_>) -> Result<PodMetadata<'d>, Problem> {
    PodMetadata::open(MetadataPath::own(
        document
            .root()
            .ok_or_else(|| Problem::new("there is no metadata"))?,
    )?)
}

fn app_of(pod: &Metadata, owner: Option<&Metadata>) -> Result<Option<App>> {
    let find = || {
        let (pod, owner) = (pod.parse()?, owner.map(Metadata::parse).transpose()?);
        keptn::app_of(
            &mut open(&pod)?,
            owner.as_ref().map(open).transpose()?.as_ref(),
            Requester::Webhook,
            &mut Vec::new(),
        )
    };
    find().map_err(|problem| anyhow!(Diagnostic::from(problem).summary()))
}

/// It is small whatever the Pod's size, since it waits for the API outside the budget.
pub struct NewPod {
    namespace: String,
    metadata: Metadata,
    owner: Owner,
}

impl NewPod {
    /// `None` unless Keptn watches the Pod's owner.
    pub fn new(pod: &Resource<'_>, owner: Owner) -> Option<Self> {
        let namespace = pod.namespace?;
        if !owner.is_watched()
            || [namespace, &owner.name, &owner.api_version]
                .iter()
                .any(|name| name.len() > NAME_LENGTH)
        {
            return None;
        }
        let names_in = |field: Field| {
            let entry = |key: &str| {
                let text = pod.node.find_text(&["metadata", field.key(), key])?;
                Some((
                    key.to_owned(),
                    text.chars().take(NAME_LENGTH).collect::<String>().into(),
                ))
            };
            (
                field.key(),
                keptn::naming_keys()
                    .filter_map(entry)
                    .collect::<Map<_, _>>(),
            )
        };
        let metadata = Metadata::new(Json::from_iter(Field::BOTH.map(names_in)));
        Some(Self {
            namespace: namespace.to_owned(),
            metadata,
            owner,
        })
    }
}

pub struct RequestCreator {
    client: Client,
    callers: Semaphore,
}

/// The API server's own words, without kube's dump of the whole status.
fn explain(action: &str, error: &kube::Error) -> anyhow::Error {
    match error {
        kube::Error::Api(status) => anyhow!("cannot {action}: {}", status.message),
        other => anyhow!("cannot {action}: {other}"),
    }
}

impl RequestCreator {
    pub async fn connect() -> Result<Self> {
        let client = Client::try_default()
            .await
            .context("--keptn needs a service account or a KUBECONFIG")?;
        Ok(Self {
            client,
            callers: Semaphore::new(MAX_API_CALLERS),
        })
    }

    /// The outcome for the metrics, or `None` if the Pod needs no request.
    pub async fn request_app(&self, pod: &NewPod) -> Result<Option<&'static str>> {
        let _turn = self.callers.acquire().await?;
        let namespaces =
            Api::<DynamicObject>::all_with(self.client.clone(), &api_resource("v1", "Namespace"));
        let namespace = namespaces
            .get_metadata(&pod.namespace)
            .await
            .map_err(|error| explain("read the namespace", &error))?;
        if namespace
            .annotations()
            .get(ENABLING_KEY)
            .is_none_or(|value| value != "enabled")
        {
            return Ok(None);
        }
        let app = match app_of(&pod.metadata, None)? {
            Some(app) => Some(app),
            None => app_of(&pod.metadata, Some(&self.workload_metadata(pod).await?))?,
        };
        let Some(app) = app else { return Ok(None) };

        let request = serde_json::from_value(
            App {
                namespace: Some(pod.namespace.clone()),
                ..app
            }
            .request(),
        )?;
        let requests = self.api(&pod.namespace, &format!("{GROUP}/v1"), REQUEST_KIND);
        match requests.create(&PostParams::default(), &request).await {
            Ok(_) => Ok(Some("created")),
            Err(kube::Error::Api(status)) if status.code == 409 => Ok(Some("existed")),
            Err(error) => Err(explain("create it", &error)),
        }
    }

    /// That of the Pod's owner or, for a ReplicaSet, of the Deployment or Rollout that owns it in turn.
    async fn workload_metadata(&self, pod: &NewPod) -> Result<Metadata> {
        let metadata = self.metadata_of(&pod.namespace, &pod.owner).await?;
        let above = metadata
            .parse()
            .ok()
            .and_then(|document| Owner::of(document.root()?));
        match above.filter(|above| pod.owner.kind == "ReplicaSet" && above.is_watched()) {
            Some(above) => self.metadata_of(&pod.namespace, &above).await,
            None => Ok(metadata),
        }
    }

    async fn metadata_of(&self, namespace: &str, owner: &Owner) -> Result<Metadata> {
        let found = self
            .api(namespace, &owner.api_version, &owner.kind)
            .get_metadata(&owner.name)
            .await;
        Ok(Metadata::new(json!(
            found
                .map_err(|error| explain("read the Pod's owner", &error))?
                .metadata
        )))
    }

    fn api(&self, namespace: &str, api_version: &str, kind: &str) -> Api<DynamicObject> {
        Api::namespaced_with(
            self.client.clone(),
            namespace,
            &api_resource(api_version, kind),
        )
    }
}

fn api_resource(api_version: &str, kind: &str) -> ApiResource {
    let version = api_version.rsplit('/').next().unwrap_or_default();
    ApiResource::from_gvk(&GroupVersionKind::gvk(group_of(api_version), version, kind))
}
