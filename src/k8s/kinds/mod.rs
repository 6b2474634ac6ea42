//! Where each kind keeps its pods' metadata, and what changing it does.

mod row;
mod table;

pub use self::row::Mirror;
use self::row::Row;
use self::table::TABLE;
use super::field::Field;
use super::metadata_path::{MetadataPath, Visit};
use super::resource::Resource;
use super::update::Update;
use crate::yaml::{Node, Problem};

/// A kind from a config file.
#[derive(Clone, Debug)]
pub struct CustomKind {
    pub group: String,
    pub kind: String,
    pub paths: Vec<String>,
    pub update: Option<Update>,
}

/// The built-in kinds, and custom ones, which take precedence.
#[derive(Clone, Debug, Default)]
pub struct Kinds {
    pub custom: Vec<CustomKind>,
}

fn row(group: &str, kind: &str) -> Option<&'static Row> {
    TABLE
        .iter()
        .find(|row| row.kinds.contains(&kind) && row.groups.contains(&group))
}

/// Whether filling `site` would take the place of a template that `resource` gets from elsewhere.
fn would_replace_inherited(resource: &Resource<'_>, site: &MetadataPath<'_>) -> bool {
    let in_spec = |keys: &[&str]| resource.node.find(&["spec"])?.find(keys);
    match (resource.group(), resource.kind) {
        ("argoproj.io", "Rollout") if in_spec(&["workloadRef"]).is_some() => {
            let is_filled =
                |keys: &[&str]| in_spec(keys).is_some_and(|map| !map.entries().is_empty());
            in_spec(&["template", "spec", "containers"])
                .and_then(|list| list.items().next())
                .is_none()
                && !["annotations", "labels"]
                    .iter()
                    .any(|key| is_filled(&["template", "metadata", key]))
        }
        ("flink.apache.org", "FlinkDeployment") if in_spec(&["podTemplate"]).is_none() => {
            site.identity == "spec.podTemplate.metadata"
                && in_spec(&["flinkConfiguration"])
                    .is_some_and(|options| names_template_file(options, ""))
        }
        _ => false,
    }
}

/// A Grafana that runs elsewhere has no pods.
fn is_external(resource: &Resource<'_>) -> bool {
    resource.is("grafana.integreatly.org", "Grafana")
        && resource.node.find(&["spec", "external"]).is_some()
}

/// Flink's options may be flat or nested.
fn names_template_file(options: Node<'_>, prefix: &str) -> bool {
    prefix.starts_with("kubernetes.pod-template-file")
        || options
            .entries()
            .into_iter()
            .any(|(key, value)| names_template_file(value, &format!("{prefix}{key}.")))
}

impl Kinds {
    fn find_custom(&self, group: &str, kind: &str) -> Option<&CustomKind> {
        self.custom
            .iter()
            .rfind(|custom| custom.group == group && custom.kind == kind)
    }

    /// `None` for an unknown kind.
    pub fn paths(&self, group: &str, kind: &str) -> Option<Vec<&str>> {
        match self.find_custom(group, kind) {
            Some(custom) => Some(custom.paths.iter().map(String::as_str).collect()),
            None => row(group, kind).map(|row| row.paths.to_vec()),
        }
    }

    pub fn is_workload(&self, group: &str, kind: &str) -> bool {
        self.find_custom(group, kind).is_some() || row(group, kind).is_some()
    }

    /// The built-in kind of this group that differs from `kind` only in case, or in stray characters around it.
    pub fn in_other_case(&self, group: &str, kind: &str) -> Option<(&str, &str)> {
        let kind = kind.trim_matches(|character: char| !character.is_alphanumeric());
        TABLE.iter().find_map(|row| {
            let kind = row
                .kinds
                .iter()
                .find(|known| known.eq_ignore_ascii_case(kind))?;
            Some((*row.groups.iter().find(|known| **known == group)?, *kind))
        })
    }

    pub fn update(&self, group: &str, kind: &str) -> Update {
        let stated = self
            .find_custom(group, kind)
            .and_then(|custom| custom.update);
        stated
            .or(row(group, kind).map(|row| row.update))
            .unwrap_or(Update::Operator)
    }

    /// Where `resource` keeps its pods' metadata. One of an unknown kind is searched.
    pub fn sites<'d>(&'d self, resource: &Resource<'d>) -> Result<Vec<MetadataPath<'d>>, Problem> {
        MetadataPath::collect(|visit| self.each_site(resource, visit))
    }

    /// Like `sites`, with only one in memory at a time.
    pub fn each_site<'d>(
        &'d self,
        resource: &Resource<'d>,
        visit: Visit<'_, 'd>,
    ) -> Result<(), Problem> {
        let (group, kind) = (resource.group(), resource.kind);
        let Some(paths) = self.paths(group, kind) else {
            return MetadataPath::search(resource.node, visit);
        };
        let config = row(group, kind).and_then(|row| row.config);
        MetadataPath::each_along(
            resource.node,
            &paths,
            &mut |site| match is_external(resource) || would_replace_inherited(resource, &site) {
                true => Ok(()),
                false => visit(site.with_config(config)),
            },
        )
    }

    /// The paths of the other places in `resource` that follow its keys.
    pub fn mirrors(&self, resource: &Resource<'_>) -> Option<(Mirror, &'static [&'static str])> {
        row(resource.group(), resource.kind)?.mirrors
    }

    /// Whether the operator of `resource` overrides or refuses this key on its pods.
    pub fn is_reserved(&self, resource: &Resource<'_>, field: Field, key: &str) -> bool {
        let reserved = row(resource.group(), resource.kind).map_or(&[][..], |row| row.reserved);
        let mut keys = reserved
            .iter()
            .filter(|(own, _)| *own == field)
            .flat_map(|(_, keys)| *keys);
        keys.any(|&own| own == key || own.ends_with('/') && key.starts_with(own))
    }

    /// Whether a pod annotation stays on the running pods when `resource` drops it.
    pub fn keeps_annotations(&self, resource: &Resource<'_>) -> bool {
        row(resource.group(), resource.kind).is_some_and(|row| row.keeps_annotations)
    }

    /// Whether a resource of this kind may have pods though it has no place for their metadata.
    pub fn may_have_default_pods(&self, group: &str, kind: &str) -> bool {
        row(group, kind).is_some_and(|row| row.has_default_pods)
    }

    pub fn has_only_default_pods(&self, resource: &Resource<'_>) -> bool {
        self.may_have_default_pods(resource.group(), resource.kind)
            && !is_external(resource)
            && self.sites(resource).is_ok_and(|sites| sites.is_empty())
    }

    /// Every group and kind, once.
    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        let built_in = TABLE.iter().flat_map(|row| {
            row.groups
                .iter()
                .flat_map(|&group| row.kinds.iter().map(move |&kind| (group, kind)))
        });
        let custom = self
            .custom
            .iter()
            .map(|custom| (custom.group.as_str(), custom.kind.as_str()));
        built_in
            .chain(custom)
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
    }
}
