//! The manifests of an earlier revision, which a plan takes in place of running objects.

use std::path::Path;

use super::deployer::Deployer;
use crate::k8s::Resource;

/// Whether the API server or a deploy tool has left its mark on `object`.
pub fn shows_sign_of_cluster(object: &Resource<'_>) -> bool {
    let metadata_text = |name| object.node.find_text(&["metadata", name]);
    let mut managers = object.node.find_items(&["metadata", "managedFields"]);
    metadata_text("uid").is_some()
        || metadata_text("resourceVersion").is_some()
        || managers.next().is_some()
        || Deployer::of(object).tool.name.is_some()
}

/// How many parts two paths share at their ends: two for `old/prod/web.yaml` and `prod/web.yaml`.
pub fn common_ending(first: &Path, second: &Path) -> usize {
    let pairs = first.iter().rev().zip(second.iter().rev());
    pairs.take_while(|(first, second)| first == second).count()
}
