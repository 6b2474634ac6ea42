//! The columns of the table of kinds.

use super::inheritance::Inheritance;
use super::state::State;
use crate::k8s::field::Field;
use crate::k8s::metadata_path::ConfigPaths;
use crate::k8s::update::Update;
use crate::yaml::Node;

type Words = &'static [&'static str];

/// What podstamp knows about some kinds that are alike.
pub struct Row {
    /// The core group is the empty one.
    pub groups: Words,
    pub kinds: Words,
    pub update: Update,
    /// The paths to the pods' metadata.
    pub paths: Words,
    /// Each entry is the start of some of `paths`, and a state in which those are not followed.
    pub unused_paths: &'static [(&'static str, State)],
    /// In this state the resource makes no pods, or takes their template from another resource.
    pub podless: Option<&'static State>,
    /// The pods that the operator may make beside those of `paths`.
    pub other_pods: &'static [OtherPods],
    /// Where else the pods get keys from. The strongest comes first.
    pub inheritances: &'static [Inheritance],
    pub config: Option<&'static ConfigPaths>,
    /// For the paths with this start, these take the place of `config`.
    pub config_of_component: Option<(&'static str, &'static ConfigPaths)>,
    /// The paths to other metadata in the resource that must get the same changes.
    pub mirrors: Option<(Mirror, Words)>,
    /// The pod keys that the operator overrides or refuses. `strimzi.io/` stands for that whole domain.
    pub reserved: &'static [(Field, Words)],
    /// The operator never removes a pod annotation.
    pub keeps_annotations: bool,
}

/// Pods that have no metadata in the resource, so that podstamp can neither stamp nor check them.
pub struct OtherPods {
    pub when: State,
    /// Why that is so. It completes "podstamp cannot stamp all of its pods, since".
    pub cause: &'static str,
    pub remedy: &'static str,
}

/// Whose changes are repeated in the other metadata of a resource.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mirror {
    /// The workload's own, as in the metadata of a CronJob's Jobs. Only maps that exist get them.
    OfWorkload,
    /// The pods', as in the steps of an Argo Workflow. A step's keys override those of
    /// `podMetadata`, so each step that has the key gets the change.
    OfPods,
}

pub const fn row(groups: Words, kinds: Words, update: Update, paths: Words) -> Row {
    Row {
        groups,
        kinds,
        update,
        paths,
        unused_paths: &[],
        podless: None,
        other_pods: &[],
        inheritances: &[],
        config: None,
        config_of_component: None,
        mirrors: None,
        reserved: &[],
        keeps_annotations: false,
    }
}

impl Row {
    pub const fn all_metadata(self, mirror: Mirror, paths: Words) -> Self {
        Self {
            mirrors: Some((mirror, paths)),
            ..self
        }
    }

    pub const fn with_config(self, config: &'static ConfigPaths) -> Self {
        Self {
            config: Some(config),
            ..self
        }
    }

    pub const fn reserves(self, reserved: &'static [(Field, Words)]) -> Self {
        Self { reserved, ..self }
    }

    pub const fn keeps_annotations(self) -> Self {
        Self {
            keeps_annotations: true,
            ..self
        }
    }

    pub const fn with_config_of(
        self,
        component: &'static str,
        config: &'static ConfigPaths,
    ) -> Self {
        Self {
            config_of_component: Some((component, config)),
            ..self
        }
    }

    pub const fn with_unused_paths(self, unused_paths: &'static [(&'static str, State)]) -> Self {
        Self {
            unused_paths,
            ..self
        }
    }

    pub const fn podless_if(self, state: &'static State) -> Self {
        Self {
            podless: Some(state),
            ..self
        }
    }

    pub const fn with_other_pods(self, other_pods: &'static [OtherPods]) -> Self {
        Self { other_pods, ..self }
    }

    pub const fn inherits(self, inheritances: &'static [Inheritance]) -> Self {
        Self {
            inheritances,
            ..self
        }
    }
}

/// What a row says about one resource.
impl Row {
    pub fn is_podless(&self, resource: Node<'_>) -> bool {
        self.podless.is_some_and(|state| state.holds_for(resource))
    }

    /// The starts of the paths that are not followed in `resource`.
    pub fn unused_paths_in(&self, resource: Node<'_>) -> Vec<&'static str> {
        let mut starts = Vec::new();
        for (start, state) in self.unused_paths {
            if state.holds_for(resource) {
                starts.push(*start);
            }
        }
        starts
    }

    /// Where the pods whose metadata is at `path` name their ConfigMaps and Secrets.
    pub fn config_paths_for(&self, path: &str) -> Option<&'static ConfigPaths> {
        match self.config_of_component {
            Some((component, config)) if path.starts_with(component) => Some(config),
            _ => self.config,
        }
    }
}
