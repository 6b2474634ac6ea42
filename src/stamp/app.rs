//! A Keptn application, and the request that makes Keptn create it.

use serde_json::json;

use crate::diagnostic::ResourceId;

pub const GROUP: &str = "lifecycle.keptn.sh";
pub const REQUEST_KIND: &str = "KeptnAppCreationRequest";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeptnApp {
    pub name: String,
    /// As the workload states it.
    pub namespace: Option<String>,
    /// The workload names an app. Otherwise the app is named after the workload, and has no other.
    pub is_multi_service: bool,
}

impl KeptnApp {
    /// The identity of the app's request.
    pub fn id(&self) -> ResourceId {
        ResourceId {
            api_version: format!("{GROUP}/v1"),
            kind: REQUEST_KIND.to_owned(),
            name: self.name.clone(),
            namespace: self.namespace.clone(),
        }
    }

    /// The manifest of the app's request.
    pub fn request(&self) -> serde_json::Value {
        let app_type = if self.is_multi_service {
            "multi-service"
        } else {
            "single-service"
        };
        let mut metadata = json!({"name": self.name});
        if let Some(namespace) = &self.namespace {
            metadata["namespace"] = json!(namespace);
        }
        // Keptn's design says label, and its controller reads the annotation.
        for map in ["annotations", "labels"] {
            metadata[map] = json!({"keptn.sh/app-type": app_type});
        }
        json!({
            "apiVersion": format!("{GROUP}/v1"),
            "kind": REQUEST_KIND,
            "metadata": metadata,
            "spec": {"appName": self.name},
        })
    }
}
