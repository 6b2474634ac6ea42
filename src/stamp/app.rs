//! A Keptn application, and the request that makes Keptn create it.

use serde_json::json;

use crate::diagnostic::ResourceId;

pub const GROUP: &str = "lifecycle.keptn.sh";
pub const REQUEST_KIND: &str = "KeptnAppCreationRequest";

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
    pub fn id(&self) -> ResourceId {
        let (name, namespace) = (self.name.clone(), self.namespace.clone());
        ResourceId {
            api_version: format!("{GROUP}/v1"),
            kind: REQUEST_KIND.to_owned(),
            name,
            namespace,
        }
    }

    pub fn request(&self) -> serde_json::Value {
        // Keptn's design says label, and its controller reads the annotation.
        let app_type = json!({"keptn.sh/app-type": if self.is_multi_service { "multi-service" } else { "single-service" }});
        let mut metadata = json!({"name": self.name});
        if let Some(namespace) = &self.namespace {
            metadata["namespace"] = json!(namespace);
        }
        metadata["annotations"] = app_type.clone();
        metadata["labels"] = app_type;
        json!({"apiVersion": format!("{GROUP}/v1"), "kind": REQUEST_KIND, "metadata": metadata, "spec": {"appName": self.name}})
    }
}
