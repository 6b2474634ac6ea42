//! `podstamp/declared`: the annotation keys that a release's manifests and flags asked for.
//!
//! It lives in users' clusters. Every later podstamp must read each version with the same meaning.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::k8s::{Resource, Workload, keys};
use crate::yaml::Problem;

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Record {
    version: u64,
    /// By the path of their metadata, such as `spec.template.metadata`. A path with no keys is left out.
    keys: BTreeMap<String, BTreeSet<String>>,
}

impl Default for Record {
    fn default() -> Self {
        Self {
            version: VERSION,
            keys: BTreeMap::new(),
        }
    }
}

impl Record {
    /// The record on `resource`, if it has one.
    pub fn of(resource: &Resource<'_>) -> Result<Option<Self>, Problem> {
        let Some(node) = resource.annotation(keys::DECLARED) else {
            return Ok(None);
        };
        let damaged = |error: serde_json::Error| {
            let message = format!("{} is damaged: {error}", keys::DECLARED);
            Problem::at(node.mark(), message).help(
                "restore it, or remove it to have every key that the manifest lacks carried over",
            )
        };
        let text = node.utf8_text(keys::DECLARED)?;
        let json: serde_json::Value = serde_json::from_str(text).map_err(damaged)?;
        if let Some(version) = json["version"].as_u64()
            && version != VERSION
        {
            let message = format!("{} has format version {version}", keys::DECLARED);
            return Err(Problem::at(node.mark(), message).help("upgrade podstamp"));
        }
        serde_json::from_value(json).map(Some).map_err(damaged)
    }

    pub fn lists(&self, path: &str, key: &str) -> bool {
        self.keys.get(path).is_some_and(|keys| keys.contains(key))
    }

    pub fn listed(&self, path: &str) -> impl Iterator<Item = &str> {
        static NO_KEYS: BTreeSet<String> = BTreeSet::new();
        let keys = self.keys.get(path).unwrap_or(&NO_KEYS);
        keys.iter().map(String::as_str)
    }

    pub fn add<'k>(&mut self, path: &str, keys: impl Iterator<Item = &'k str>) {
        for key in keys {
            // Deploy tools' keys are never carried, and many last only while that tool renders.
            if key == keys::DECLARED || keys::stays_off_pods(key) {
                continue;
            }
            let listed = self.keys.entry(path.to_owned()).or_default();
            listed.insert(key.to_owned());
        }
    }

    /// Hides the keys that an earlier run carried over, so that this run decides as that one did.
    pub fn hide_carried(&self, workload: &mut Workload<'_>) {
        for metadata in workload.own_and_templates_mut() {
            let path = &metadata.location.identity;
            let was_carried = |key: &str| keys::can_be_carried(key) && !self.lists(path, key);
            metadata.annotations.hide(was_carried);
        }
    }

    pub fn to_text(&self) -> String {
        serde_json::json!(self).to_string()
    }
}
