//! A workload as a kustomize build has it.

use crate::k8s::Facts;
use crate::repository::kustomize::{
    BuiltResource, PathSegment, ResourceOrigin, Why, WorkloadInBuild,
};
use crate::yaml::Node;

/// What the steps are looking at.
#[derive(Clone, Copy, Default)]
pub enum Standpoint<'d> {
    /// A resource that is deployed as it is written.
    #[default]
    File,
    /// The file of a resource whose builds decide.
    FileOfBuilds,
    Build(Built<'d>),
}

#[derive(Clone, Copy)]
pub struct Built<'d> {
    pub appearance: &'d WorkloadInBuild,
    pub unsure: &'d Unsure,
    /// Its Namespace, if the build has that.
    pub namespace_object: Option<Node<'d>>,
    /// Whether a rule applies if that is not known.
    pub selects_in_doubt: bool,
}

/// What a selection cannot be sure of.
#[derive(Default)]
pub struct Unsure {
    pub facts: Facts,
    has_any_labels: bool,
    labels: Vec<PathSegment>,
}

impl Unsure {
    pub fn of(member: &BuiltResource) -> Self {
        let (is_wild, is_partial) = (
            !member.opaque_steps.is_empty(),
            matches!(member.origin, ResourceOrigin::Patch(_)),
        );
        let is_open = is_wild || is_partial;
        let facts = Facts {
            images: is_open,
            config: is_open,
            name: is_wild,
            namespace: is_wild,
            metadata: is_open,
        };
        let mut unsure = Self {
            facts,
            has_any_labels: is_open,
            labels: Vec::new(),
        };
        for (path, _) in member
            .unknowns()
            .into_iter()
            .filter(|(_, blame)| blame.why != Why::Renamed)
        {
            let is = |names: &[&str]| {
                path.iter()
                    .zip(names)
                    .all(|(key, name)| key.name() == *name)
            };
            unsure.facts.name |= is(&["metadata", "name"]);
            unsure.facts.namespace |= is(&["metadata", "namespace"]);
            unsure.facts.images |= !is(&["metadata"]);
            unsure.facts.metadata |=
                path.len() < 4 || path.iter().any(|key| key.name() == "metadata");
            if is(&["metadata", "labels"]) {
                unsure.has_any_labels |= path.len() < 3;
                unsure.labels.extend(path.get(2).cloned());
            }
        }
        unsure
    }

    pub fn of_label(&self, key: &str) -> bool {
        self.has_any_labels || self.labels.iter().any(|label| label.name() == key)
    }
}
