//! The maps of annotations and labels that a layer has, or could be given.

use std::collections::HashSet;

use super::needed_value::MapLocation;
use crate::input::{Address, InputId};
use crate::k8s::{Field, MetadataPath, Workload};
use crate::repository::files::FileRole;
use crate::repository::index::RepositoryIndex;
use crate::yaml::Node;

/// Those of all the layers in one file. They do not depend on whether this run may edit the file.
pub struct WritableMaps(HashSet<(Address, MapLocation)>);

impl WritableMaps {
    pub fn of<'r>(index: &RepositoryIndex<'r>, input: InputId) -> Self {
        let is_patch = index.files.role(input) == FileRole::Patch;
        let mut maps = HashSet::new();
        for found in index.files.resources_of(input, |_, _| true) {
            if found.resource.is_encrypted {
                continue;
            }
            let Ok(workload) = Workload::of(&found.resource, &index.config.kinds) else {
                continue;
            };
            for metadata in workload.all_metadata() {
                for field in Field::BOTH {
                    if !is_patch || patch_merges_into(&metadata.location, field) {
                        let map = MapLocation::new(&metadata.location.identity, field);
                        maps.insert((found.address(), map));
                    }
                }
            }
        }
        Self(maps)
    }

    pub fn contains(&self, layer: Address, map: &MapLocation) -> bool {
        self.0.contains(&(layer, map.clone()))
    }
}

/// Whether a patch has the pod template of `metadata`, and deletes neither that nor its map of `field`.
fn patch_merges_into(metadata: &MetadataPath<'_>, field: Field) -> bool {
    let is_deletion =
        |node: &Node<'_>| node.is_null() || node.find_text(&["$patch"]) == Some("delete");
    if metadata.trail().iter().any(is_deletion) {
        return false;
    }
    let Some(holder) = metadata.holder() else {
        let has_null_metadata = metadata.nearest().get("metadata").is_some();
        return metadata.pod_spec().is_some() && !has_null_metadata;
    };
    let map = metadata.key(field).and_then(|key| holder.get(key));
    !map.as_ref().is_some_and(is_deletion)
}
