//! The columns of the table of kinds.

use crate::k8s::field::Field;
use crate::k8s::metadata_path::ConfigPaths;
use crate::k8s::update::Update;

type Words = &'static [&'static str];

/// What podstamp knows about some kinds that are alike.
pub struct Row {
    /// The core group is the empty one.
    pub groups: Words,
    pub kinds: Words,
    pub update: Update,
    /// The paths to the pods' metadata.
    pub paths: Words,
    pub config: Option<&'static ConfigPaths>,
    /// The paths to other metadata in the resource that must get the same changes.
    pub mirrors: Option<(Mirror, Words)>,
    /// The pod keys that the operator overrides or refuses. `strimzi.io/` stands for that whole domain.
    pub reserved: &'static [(Field, Words)],
    /// The operator never removes a pod annotation.
    pub keeps_annotations: bool,
    /// The resource has pods even if none of `paths` is there.
    pub has_default_pods: bool,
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
        config: None,
        mirrors: None,
        reserved: &[],
        keeps_annotations: false,
        has_default_pods: false,
    }
}

impl Row {
    pub const fn with_mirrors(self, mirror: Mirror, paths: Words) -> Self {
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

    pub const fn has_default_pods(self) -> Self {
        Self {
            has_default_pods: true,
            ..self
        }
    }
}
