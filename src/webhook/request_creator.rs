//! Creates a new Pod's KeptnAppCreationRequest through the API.

use anyhow::{Context, Result, anyhow};
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, PostParams};
use kube::{Client, ResourceExt};
use serde_json::json;
use tokio::sync::Semaphore;

use super::limits::MAX_API_CALLERS;
use super::metrics::KeptnOutcome;
use super::new_pod::{MetadataJson, NewPod, Owner};
use crate::k8s::group_of;
use crate::stamp::app::{GROUP, KeptnApp, REQUEST_KIND};

/// Keptn acts only in a namespace where this annotation is `enabled`.
const ENABLING_KEY: &str = "keptn.sh/lifecycle-toolkit";
const ALREADY_EXISTS: u16 = 409;

pub struct RequestCreator {
    client: Client,
    callers: Semaphore,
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

    /// `None` if the Pod needs no request.
    pub async fn create_for(&self, pod: &NewPod) -> Result<Option<KeptnOutcome>> {
        let _held_until_done = self.callers.acquire().await?;
        if !self.is_keptn_enabled(&pod.namespace).await? {
            return Ok(None);
        }
        let Some(mut app) = self.app_of(pod).await? else {
            return Ok(None);
        };
        app.namespace = Some(pod.namespace.clone());
        let request = serde_json::from_value(app.request())?;
        let requests = self.api(&pod.namespace, &format!("{GROUP}/v1"), REQUEST_KIND);
        match requests.create(&PostParams::default(), &request).await {
            Ok(_) => Ok(Some(KeptnOutcome::Created)),
            Err(kube::Error::Api(status)) if status.code == ALREADY_EXISTS => {
                Ok(Some(KeptnOutcome::Existed))
            }
            Err(error) => Err(explain("create it", &error)),
        }
    }

    async fn is_keptn_enabled(&self, namespace: &str) -> Result<bool> {
        let resource = api_resource("v1", "Namespace");
        let namespaces = Api::<DynamicObject>::all_with(self.client.clone(), &resource);
        let namespace = namespaces
            .get_metadata(namespace)
            .await
            .map_err(|error| explain("read the namespace", &error))?;
        let setting = namespace.annotations().get(ENABLING_KEY);
        Ok(setting.is_some_and(|value| value == "enabled"))
    }

    /// Asks for the Pod's workload only if the Pod's own keys name no app.
    async fn app_of(&self, pod: &NewPod) -> Result<Option<KeptnApp>> {
        if let Some(app) = pod.app(None)? {
            return Ok(Some(app));
        }
        let workload = self.workload_metadata(pod).await?;
        pod.app(Some(&workload))
    }

    /// The metadata of the Pod's owner. For a ReplicaSet, it is that of the Deployment or Rollout
    /// which owns the ReplicaSet.
    async fn workload_metadata(&self, pod: &NewPod) -> Result<MetadataJson> {
        let metadata = self.metadata_of(&pod.namespace, &pod.owner).await?;
        if pod.owner.kind == "ReplicaSet"
            && let Some(next_owner) = metadata.owner()
            && next_owner.is_watched_by_keptn()
        {
            return self.metadata_of(&pod.namespace, &next_owner).await;
        }
        Ok(metadata)
    }

    async fn metadata_of(&self, namespace: &str, owner: &Owner) -> Result<MetadataJson> {
        let api = self.api(namespace, &owner.api_version, &owner.kind);
        let object = api
            .get_metadata(&owner.name)
            .await
            .map_err(|error| explain("read the Pod's owner", &error))?;
        Ok(MetadataJson::new(json!(object.metadata)))
    }

    fn api(&self, namespace: &str, api_version: &str, kind: &str) -> Api<DynamicObject> {
        let resource = api_resource(api_version, kind);
        Api::namespaced_with(self.client.clone(), namespace, &resource)
    }
}

fn api_resource(api_version: &str, kind: &str) -> ApiResource {
    let version = api_version.rsplit('/').next().unwrap_or_default();
    ApiResource::from_gvk(&GroupVersionKind::gvk(group_of(api_version), version, kind))
}

/// Gives the API server's own words, without kube's dump of the whole status.
fn explain(action: &str, error: &kube::Error) -> anyhow::Error {
    match error {
        kube::Error::Api(status) => anyhow!("cannot {action}: {}", status.message),
        other => anyhow!("cannot {action}: {other}"),
    }
}
