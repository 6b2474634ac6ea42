//! The manifests of an earlier revision, which a plan takes in place of running objects.

use std::path::Path;

use serde::Serialize;

use super::deployer::Deployer;
use crate::diagnostic::{ResourceId, Source};
use crate::k8s::Resource;
use crate::yaml::Node;

/// A workload among the earlier manifests.
#[derive(Serialize)]
pub struct EarlierWorkload {
    pub input: String,
    pub line: usize,
    #[serde(flatten)]
    pub id: ResourceId,
}

impl EarlierWorkload {
    pub(super) fn new(resource: &Resource<'_>, source: &Source) -> Self {
        Self {
            input: source.name.clone(),
            line: source.line(resource.node.mark().offset()),
            id: resource.id(),
        }
    }
}

/// Whether the API server or a deploy tool has left its mark on `object`.
pub fn shows_sign_of_cluster(object: &Resource<'_>) -> bool {
    let metadata_text = |name| object.node.find_text(&["metadata", name]);
    let mut managers = object.node.find_items(&["metadata", "managedFields"]);
    metadata_text("uid").is_some()
        || metadata_text("resourceVersion").is_some()
        || managers.next().is_some()
        || Deployer::of(object).tool.name.is_some()
}

/// An earlier manifest that has the name and the namespace of a new one.
pub struct EarlierCandidate<'r, Id> {
    pub id: Id,
    pub file: Option<&'r Path>,
    pub manifest: Node<'r>,
}

/// The candidates that `new` is a revision of. A folder may hold a workload once for each environment,
/// so `new/prod/web.yaml` goes with `old/prod/web.yaml`. Among equals, an unchanged manifest goes with itself.
pub fn closest<Id>(
    mut candidates: Vec<EarlierCandidate<'_, Id>>,
    new: Node<'_>,
    file: Option<&Path>,
) -> Vec<Id> {
    let closeness = |candidate: &EarlierCandidate<'_, Id>| match (candidate.file, file) {
        (Some(earlier), Some(new)) => common_ending(earlier, new),
        _ => 0,
    };
    let best = candidates.iter().map(closeness).max();
    candidates.retain(|candidate| Some(closeness(candidate)) == best);

    if candidates.len() > 1 {
        let new = new.to_json().ok();
        let is_unchanged =
            |candidate: &EarlierCandidate<'_, Id>| candidate.manifest.to_json().ok() == new;
        if candidates.iter().any(is_unchanged) {
            candidates.retain(is_unchanged);
        }
    }
    candidates
        .into_iter()
        .map(|candidate| candidate.id)
        .collect()
}

/// How many parts two paths share at their ends: two for `old/prod/web.yaml` and `prod/web.yaml`.
pub fn common_ending(first: &Path, second: &Path) -> usize {
    let pairs = first.iter().rev().zip(second.iter().rev());
    pairs.take_while(|(first, second)| first == second).count()
}
