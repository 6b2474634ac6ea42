//! Where each kind keeps its pods' metadata, and what changing it does.

mod config_paths;
mod inheritance;
mod lookup;
mod row;
mod state;
mod table;
#[cfg(test)]
mod tests;

use indexmap::IndexSet;

pub use self::inheritance::{Inheritance, InheritanceSource};
use self::lookup::find_row;
pub use self::row::Mirror;
use self::row::Row;
use self::table::TABLE;
use super::field::Field;
use super::metadata_path::{MetadataPath, Visitor, required_part};
use super::resource::Resource;
use super::update::Update;
use crate::yaml::Problem;

/// The built-in kinds, and custom ones, which take precedence.
#[derive(Clone, Debug, Default)]
pub struct Kinds {
    pub custom: Vec<CustomKind>,
}

/// A kind from a config file.
#[derive(Clone, Debug)]
pub struct CustomKind {
    pub group: String,
    pub kind: String,
    pub paths: Vec<String>,
    pub update: Option<Update>,
}

/// Pods of a known kind that podstamp can neither stamp nor check.
pub struct UnstampedPods {
    /// Such as "it has no pod template".
    pub cause: &'static str,
    /// Such as "add spec.template to its manifest".
    pub remedy: String,
}

impl Kinds {
    pub fn is_workload(&self, group: &str, kind: &str) -> bool {
        self.find_custom(group, kind).is_some() || find_row(group, kind).is_some()
    }

    /// The paths to the pods' metadata, or `None` for an unknown kind.
    pub fn paths(&self, group: &str, kind: &str) -> Option<Vec<&str>> {
        if let Some(custom) = self.find_custom(group, kind) {
            return Some(custom.paths.iter().map(String::as_str).collect());
        }
        Some(find_row(group, kind)?.paths.to_vec())
    }

    /// Where `resource` keeps its pods' metadata. A resource of an unknown kind is searched.
    pub fn pod_metadata_paths<'d>(
        &'d self,
        resource: &Resource<'d>,
    ) -> Result<Vec<MetadataPath<'d>>, Problem> {
        let mut found = Vec::new();
        self.each_pod_metadata_path(resource, &mut |metadata| {
            found.push(metadata);
            Ok(())
        })?;
        Ok(found)
    }

    /// Like `pod_metadata_paths`, with only one result in memory at a time.
    pub fn each_pod_metadata_path<'d>(
        &'d self,
        resource: &Resource<'d>,
        visit: Visitor<'_, 'd>,
    ) -> Result<(), Problem> {
        let Some(paths) = self.paths(resource.group(), resource.kind) else {
            return MetadataPath::search(resource.node, visit);
        };
        let Some(row) = row_of(resource) else {
            return MetadataPath::each_along(resource.node, &paths, visit);
        };
        if row.is_podless(resource.node) {
            return Ok(());
        }
        let unused_paths = row.unused_paths_in(resource.node);
        MetadataPath::each_along(resource.node, &paths, &mut |metadata| {
            let path = metadata.identity.as_str();
            if unused_paths.iter().any(|start| path.starts_with(start)) {
                return Ok(());
            }
            let config_paths = row.config_paths_for(path);
            visit(metadata.with_config_paths(config_paths))
        })
    }

    /// Whether `resource` has pods that podstamp cannot stamp, and why. If it has no pod metadata at
    /// all, its operator is taken to make pods anyway, unless the table says otherwise.
    pub fn unstamped_pods(&self, resource: &Resource<'_>) -> Option<UnstampedPods> {
        let group = resource.group();
        if !self.may_have_unstamped_pods(group, resource.kind) {
            return None;
        }
        if let Some(row) = row_of(resource) {
            if row.is_podless(resource.node) {
                return None;
            }
            // Whoever defines the kind in a config may have a path for these pods.
            let is_redefined = self.find_custom(group, resource.kind).is_some();
            let mut other_pods = row.other_pods.iter();
            if !is_redefined
                && let Some(pods) = other_pods.find(|pods| pods.when.holds_for(resource.node))
            {
                return Some(UnstampedPods {
                    cause: pods.cause,
                    remedy: pods.remedy.to_owned(),
                });
            }
        }
        // A malformed resource is an error wherever it is stamped.
        if !self.pod_metadata_paths(resource).ok()?.is_empty() {
            return None;
        }
        let paths = self.paths(group, resource.kind)?;
        Some(UnstampedPods {
            cause: "it has no pod template",
            remedy: format!("add {} to its manifest", required_part(paths.first()?)),
        })
    }

    /// If not, `unstamped_pods` is `None` for every resource of this kind, which need not be parsed.
    pub fn may_have_unstamped_pods(&self, group: &str, kind: &str) -> bool {
        Self::has_operator(group) && self.is_workload(group, kind)
    }

    /// Whether something other than Kubernetes itself makes the pods of this group's workloads.
    pub fn has_operator(group: &str) -> bool {
        !matches!(group, "" | "apps" | "batch" | "extensions")
    }

    pub(super) fn inheritances(&self, resource: &Resource<'_>) -> &'static [Inheritance] {
        row_of(resource).map_or(&[], |row| row.inheritances)
    }

    pub fn update(&self, group: &str, kind: &str) -> Update {
        if let Some(custom) = self.find_custom(group, kind)
            && let Some(update) = custom.update
        {
            return update;
        }
        match find_row(group, kind) {
            Some(row) => row.update,
            None => Update::Operator,
        }
    }

    /// The paths to other metadata in `resource` that must get the same changes.
    pub fn mirrors(&self, resource: &Resource<'_>) -> Option<(Mirror, &'static [&'static str])> {
        row_of(resource)?.mirrors
    }

    /// Whether the operator of `resource` overrides or refuses this key on its pods.
    pub fn is_reserved(&self, resource: &Resource<'_>, field: Field, key: &str) -> bool {
        let Some(row) = row_of(resource) else {
            return false;
        };
        let covers_key = |reserved: &&str| {
            let is_domain = reserved.ends_with('/');
            key == *reserved || (is_domain && key.starts_with(reserved))
        };
        for (reserved_field, reserved_keys) in row.reserved {
            if *reserved_field == field && reserved_keys.iter().any(covers_key) {
                return true;
            }
        }
        false
    }

    /// Whether a pod annotation stays on the running pods when `resource` drops it.
    pub fn keeps_annotations(&self, resource: &Resource<'_>) -> bool {
        row_of(resource).is_some_and(|row| row.keeps_annotations)
    }

    /// The group and the right spelling of a built-in kind that differs from `kind` only in case,
    /// or in stray characters around it.
    pub fn correct_spelling(&self, group: &str, kind: &str) -> Option<(&str, &str)> {
        let kind = kind.trim_matches(|character: char| !character.is_alphanumeric());
        for row in TABLE {
            let mut kinds = row.kinds.iter();
            if let Some(known_kind) = kinds.find(|known| known.eq_ignore_ascii_case(kind))
                && let Some(known_group) = row.groups.iter().find(|known| **known == group)
            {
                return Some((known_group, known_kind));
            }
        }
        None
    }

    /// Every group and kind, once.
    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut all = IndexSet::new();
        for row in TABLE {
            for &group in row.groups {
                for &kind in row.kinds {
                    all.insert((group, kind));
                }
            }
        }
        for custom in &self.custom {
            all.insert((custom.group.as_str(), custom.kind.as_str()));
        }
        all.into_iter()
    }

    /// Of two definitions of one kind, the later wins.
    fn find_custom(&self, group: &str, kind: &str) -> Option<&CustomKind> {
        self.custom
            .iter()
            .rfind(|custom| custom.group == group && custom.kind == kind)
    }
}

fn row_of(resource: &Resource<'_>) -> Option<&'static Row> {
    find_row(resource.group(), resource.kind)
}
