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
    /// By the identity of the site. A site with no keys is left out.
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
            Problem::at(
                node.mark(),
                format!("{} is damaged: {error}", keys::DECLARED),
            )
            .help("restore it, or remove it to have every key that the manifest lacks carried over")
        };
        let json: serde_json::Value =
            serde_json::from_str(node.utf8_text(keys::DECLARED)?).map_err(damaged)?;
        match json["version"].as_u64() {
            Some(version) if version != VERSION => Err(Problem::at(
                node.mark(),
                format!("{} has format version {version}", keys::DECLARED),
            )
            .help("upgrade podstamp")),
            _ => serde_json::from_value(json).map(Some).map_err(damaged),
        }
    }

    pub fn lists(&self, site: &str, key: &str) -> bool {
        self.keys.get(site).is_some_and(|keys| keys.contains(key))
    }

    pub fn listed(&self, site: &str) -> impl Iterator<Item = &str> {
        self.keys
            .get(site)
            .into_iter()
            .flatten()
            .map(String::as_str)
    }

    pub fn add<'k>(&mut self, site: &str, keys: impl Iterator<Item = &'k str>) {
        // Deploy tools' keys are never carried, and many last only while that tool renders.
        let mut keys = keys
            .filter(|&key| key != keys::DECLARED && !keys::stays_off_pods(key))
            .peekable();
        if keys.peek().is_some() {
            self.keys
                .entry(site.to_owned())
                .or_default()
                .extend(keys.map(str::to_owned));
        }
    }

    /// Hides the keys that an earlier run carried over, so that this run decides as that one did.
    pub fn hide_carried(&self, workload: &mut Workload<'_>) {
        for template in workload.everywhere_mut() {
            template
                .annotations
                .hide(|key| keys::can_be_carried(key) && !self.lists(&template.site.identity, key));
        }
    }

    pub fn to_text(&self) -> String {
        serde_json::json!(self).to_string()
    }
}
