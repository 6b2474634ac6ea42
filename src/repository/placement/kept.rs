//! Finds the keys that a build needs and already has, though no manifest holds them.

use std::collections::HashSet;

use super::needed_value::{KeyLocation, NeededValue};
use super::stamped_build::{StampedBuild, text_of};
use super::{Placement, has_base, is_deployed};
use crate::input::Address;
use crate::repository::files::FileRole;
use crate::repository::kustomize::WorkloadInBuild;
use crate::stamp::KeptKey;

impl Placement<'_> {
    /// Adds the keys that are right in a build of `base` because of its kustomization, as with
    /// `commonAnnotations`. `kept` has those of the base itself. A value that several builds share
    /// is added once.
    pub fn add_keys_kept_in_builds(
        &self,
        workloads: &[WorkloadInBuild],
        base: Address,
        kept: &mut Vec<KeptKey>,
    ) {
        let identity = |kept: &KeptKey| [kept.map.clone(), kept.key.clone(), kept.value.clone()];
        let mut listed: HashSet<_> = kept.iter().map(identity).collect();
        for workload in workloads {
            if !is_deployed(workload) || !has_base(workload, base) {
                continue;
            }
            let build = self.planner.stamped(workload);
            for (location, needed) in &build.needs {
                if let Some(key) = self.kept_in_build(&build, location, needed)
                    && listed.insert(identity(&key))
                {
                    kept.push(key);
                }
            }
        }
    }

    fn kept_in_build(
        &self,
        build: &StampedBuild<'_>,
        location: &KeyLocation,
        needed: &NeededValue<'_>,
    ) -> Option<KeptKey> {
        let value = needed.text.as_deref()?;
        let before = build.built_value(location)?;
        let after = self.planner.key_after_edit(&build.workload, location)?;
        let is_right = text_of(before) == value && after.text() == Some(value);
        if !is_right || !needed.doubts.is_empty() {
            return None;
        }
        // A patch among the inputs lists its own keys.
        let files = self.index.files;
        if files.is_target(after.set_by) && files.role(after.set_by) == FileRole::Patch {
            return None;
        }
        let path = build.path_of(location)?;
        let [.., map_key, _] = &path[..] else {
            return None;
        };
        Some(KeptKey {
            map: format!("{}.{}", location.map.metadata_path, map_key.name()),
            key: location.key.clone(),
            value: value.to_owned(),
            by: needed.by.to_string(),
            build: Some(files.sources[build.input()].name.clone()),
            cause: needed.cause,
            covered: needed.covered.as_deref().cloned(),
        })
    }
}
