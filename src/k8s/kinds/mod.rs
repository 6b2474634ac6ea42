//! Where each kind keeps its pods' metadata, and what changing it does.

mod lookup;
mod row;
mod table;

use indexmap::IndexSet;

use self::lookup::find_row;
pub use self::row::Mirror;
use self::row::Row;
use self::table::TABLE;
use super::field::Field;
use super::metadata_path::{MetadataPath, Visitor};
use super::resource::Resource;
use super::update::Update;
use crate::yaml::{Node, Problem};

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
    pub fn sites<'d>(&'d self, resource: &Resource<'d>) -> Result<Vec<MetadataPath<'d>>, Problem> {
        let mut found = Vec::new();
        self.each_site(resource, &mut |metadata| {
            found.push(metadata);
            Ok(())
        })?;
        Ok(found)
    }

    /// Like `sites`, with only one result in memory at a time.
    pub fn each_site<'d>(
        &'d self,
        resource: &Resource<'d>,
        visit: Visitor<'_, 'd>,
    ) -> Result<(), Problem> {
        let Some(paths) = self.paths(resource.group(), resource.kind) else {
            return MetadataPath::search(resource.node, visit);
        };
        let config_paths = row_of(resource).and_then(|row| row.config);
        MetadataPath::each_along(resource.node, &paths, &mut |metadata| {
            if is_external_grafana(resource) || would_replace_other_template(resource, &metadata) {
                return Ok(());
            }
            visit(metadata.with_config_paths(config_paths))
        })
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

    /// Whether a resource of this kind may have pods though it has no place for their metadata.
    pub fn may_have_default_pods(&self, group: &str, kind: &str) -> bool {
        find_row(group, kind).is_some_and(|row| row.has_default_pods)
    }

    pub fn has_only_default_pods(&self, resource: &Resource<'_>) -> bool {
        self.may_have_default_pods(resource.group(), resource.kind)
            && !is_external_grafana(resource)
            && self.sites(resource).is_ok_and(|paths| paths.is_empty())
    }

    /// The group and the right spelling of a built-in kind that differs from `kind` only in case,
    /// or in stray characters around it.
    pub fn in_other_case(&self, group: &str, kind: &str) -> Option<(&str, &str)> {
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

/// A Grafana that runs elsewhere has no pods.
fn is_external_grafana(resource: &Resource<'_>) -> bool {
    resource.is("grafana.integreatly.org", "Grafana")
        && resource.node.find(&["spec", "external"]).is_some()
}

/// Whether a key at `metadata` would start a template, in place of one that `resource` gets from elsewhere.
fn would_replace_other_template(resource: &Resource<'_>, metadata: &MetadataPath<'_>) -> bool {
    if resource.is("argoproj.io", "Rollout") {
        return rollout_borrows_template(resource.node);
    }
    resource.is("flink.apache.org", "FlinkDeployment")
        && metadata.identity == "spec.podTemplate.metadata"
        && flink_reads_template_file(resource.node)
}

/// With `workloadRef`, a Rollout uses another workload's template, and its own must stay empty.
fn rollout_borrows_template(rollout: Node<'_>) -> bool {
    if rollout.find(&["spec", "workloadRef"]).is_none() {
        return false;
    }
    let mut containers = rollout.find_items(&["spec", "template", "spec", "containers"]);
    let has_keys = |field: Field| {
        let map = rollout.find(&["spec", "template", "metadata", field.key()]);
        map.is_some_and(|map| !map.entries().is_empty())
    };
    containers.next().is_none() && !Field::BOTH.into_iter().any(has_keys)
}

fn flink_reads_template_file(deployment: Node<'_>) -> bool {
    if deployment.find(&["spec", "podTemplate"]).is_some() {
        return false;
    }
    let options = deployment.find(&["spec", "flinkConfiguration"]);
    options.is_some_and(|options| names_template_file(options, ""))
}

/// Flink's options may be flat or nested. `prefix` has the keys above `options`, each with a dot.
fn names_template_file(options: Node<'_>, prefix: &str) -> bool {
    if prefix.starts_with("kubernetes.pod-template-file") {
        return true;
    }
    let mut entries = options.entries().into_iter();
    entries.any(|(key, value)| names_template_file(value, &format!("{prefix}{key}.")))
}
