//! The columns of the table of kinds.

use crate::k8s::field::Field;
use crate::k8s::metadata_path::ConfigPaths;
use crate::k8s::update::Update;

type Words = &'static [&'static str];

/// Which keys some other places in a resource must follow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mirror {
    /// The workload's own, in the maps that exist. They are the metadata of what it makes, such as a CronJob's Jobs.
    OfWorkload,
    /// The pods', where the key exists. They override the pods' metadata, as an Argo step does.
    OfPods,
}

pub struct Row {
    /// The core group is the empty one.
    pub groups: Words,
    pub kinds: Words,
    pub update: Update,
    /// To the pods' metadata.
    pub paths: Words,
    pub config: Option<&'static ConfigPaths>,
    pub mirrors: Option<(Mirror, Words)>,
    /// The pod keys that its operator overrides or refuses. One that ends in `/` stands for its whole domain.
    pub reserved: &'static [(Field, Words)],
    /// Its operator never removes a pod annotation.
    pub keeps_annotations: bool,
    /// It has pods even if none of `paths` is there.
    pub has_default_pods: bool,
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
    pub const fn mirrors(self, mirror: Mirror, paths: Words) -> Self {
        Self {
            mirrors: Some((mirror, paths)),
            ..self
        }
    }

    pub const fn config(self, config: &'static ConfigPaths) -> Self {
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
