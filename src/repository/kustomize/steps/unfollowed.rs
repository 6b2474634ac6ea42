//! An entry that podstamp could not follow. It is the only way for a build to lack resources or to have an opaque step,
//! so each such entry can be reported.

use std::path::PathBuf;

use super::target::PatchTarget;
use crate::input::InputId;
use crate::repository::kustomize::doubt::Doubt;
use crate::repository::kustomize::resource_set::{ResourceSet, Retention};

pub struct UnfollowedStep {
    pub dead_end: DeadEnd,
    pub adds_resources: bool,
    /// It may change anything in these resources.
    pub may_change: Vec<PatchTarget>,
}

/// What an entry names, and why that leads nowhere.
pub struct DeadEnd {
    pub cause: UnfollowedCause,
    /// A path or an address as it is written, a chart's name, a plugin's kind, or words such as "the field x".
    pub text: String,
    /// The absolute path of the file or folder, if it names one.
    pub path: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UnfollowedCause {
    Chart,
    /// A URL or a git address, and no local file of that name.
    RemoteBase,
    Missing,
    /// Something is there that was not read, or a folder with no kustomization, such as an empty submodule.
    Unreadable,
    /// A resource, a patch or a config that does not parse, has no kind, or is a template.
    InvalidFile,
    /// It does not parse, is empty, or has a field that is unknown, stated twice or of the wrong type.
    InvalidKustomization,
    /// A generator or a transformer that podstamp does not know.
    Plugin,
    /// A patch with no `target` names a workload that the build lacks.
    UnmatchedPatch,
    Cycle,
    TooLarge,
}

impl UnfollowedStep {
    pub fn adding_resources(dead_end: DeadEnd) -> Self {
        Self {
            dead_end,
            adds_resources: true,
            may_change: Vec::new(),
        }
    }

    pub fn changing(target: PatchTarget, dead_end: DeadEnd) -> Self {
        Self {
            dead_end,
            adds_resources: false,
            may_change: vec![target],
        }
    }

    pub fn apply(&self, resources: &mut ResourceSet, by: InputId) {
        for target in &self.may_change {
            resources.visit_matches(target, by, |resource, _| {
                resource.opaque_steps.push(Doubt::changed_by(by));
                Retention::Keep
            });
        }
    }
}

impl DeadEnd {
    pub fn new(cause: UnfollowedCause, text: &str) -> Self {
        Self {
            cause,
            text: text.to_owned(),
            path: None,
        }
    }
}

impl UnfollowedCause {
    /// Completes a sentence that begins with the entry's text.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Chart => "is a chart",
            Self::RemoteBase => "is remote",
            Self::Missing => "does not exist",
            Self::Unreadable => "cannot be read",
            Self::InvalidFile => "is not YAML that kustomize can use",
            Self::InvalidKustomization => "is not what kustomize expects of a kustomization",
            Self::Plugin => "is a plugin",
            Self::UnmatchedPatch => "matches no resource of the build",
            Self::Cycle => "includes this kustomization in turn",
            Self::TooLarge => "leads to a build that is too large to follow",
        }
    }
}
