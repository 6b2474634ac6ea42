//! The columns of the table of kinds.

use crate::k8s::site::ConfigPaths;
use crate::k8s::update::Update;

type Words = &'static [&'static str];

pub struct Row {
    /// The core group is the empty one.
    pub groups: Words,
    pub kinds: Words,
    pub update: Update,
    /// To the pods' metadata.
    pub paths: Words,
    pub config: Option<&'static ConfigPaths>,
}

pub const fn row(groups: Words, kinds: Words, update: Update, paths: Words) -> Row {
    Row { groups, kinds, update, paths, config: None }
}

impl Row {
    pub const fn config(self, config: &'static ConfigPaths) -> Self {
        Self { config: Some(config), ..self }
    }
}
