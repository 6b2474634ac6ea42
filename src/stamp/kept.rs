//! Lists the keys that were asked for and are already right, which says why a pod has them.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::k8s::{Cause, Covered, Requester, Workload};
use crate::live::MetadataKey;

#[derive(Clone, Debug, Serialize)]
pub struct KeptKey {
    /// The map's path within the resource.
    pub map: String,
    pub key: String,
    pub value: String,
    /// The marker, the flag, or the config's file and line.
    pub by: String,
    /// The kustomization in whose build the key is right, if that does not hold for the file itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build: Option<String>,
    #[serde(skip)]
    pub cause: Cause,
    #[serde(flatten)]
    pub covered: Option<Covered>,
}

/// The `held` keys are left out. They stay because the running workload would refuse a change,
/// and not because they are right.
pub fn list(workload: &Workload<'_>, held: &BTreeSet<MetadataKey>) -> Vec<KeptKey> {
    let mut kept = Vec::new();
    for metadata in workload.all_metadata() {
        for draft in metadata.drafts() {
            let Some(map_key) = metadata.location.key(draft.field) else {
                continue;
            };
            let map = format!("{}.{map_key}", metadata.location.identity);
            let kept_key = |key: &str, by: Requester<'_>, cause: Cause| KeptKey {
                map: map.clone(),
                key: key.to_owned(),
                value: draft.text(key).unwrap_or_default().to_owned(),
                by: by.to_string(),
                build: None,
                cause,
                covered: None,
            };
            for (key, request) in draft.met_requests() {
                let is_held = request.cause == Cause::Live
                    && held.contains(&MetadataKey::new(draft.field, key));
                if request.value.is_some() && !is_held {
                    kept.push(KeptKey {
                        covered: request.covered.as_deref().cloned(),
                        ..kept_key(key, request.by, request.cause)
                    });
                }
            }
            for (key, by) in draft.met_defaults() {
                kept.push(kept_key(key, by, Cause::Stated));
            }
        }
    }
    kept
}
