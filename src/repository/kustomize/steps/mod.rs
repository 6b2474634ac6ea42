//! The things that a kustomization does. Each file here has one kind of step, or a part that several share.

mod dotted_path;
mod field_spec;
mod generator;
mod image;
mod json_patch;
mod merge;
mod merge_patch;
mod replacement;
mod target;
mod transformer;
mod unfollowed;
mod variable;

use super::ids::KustomizationId;
use super::layer::LayerEntry;
use super::value::BuiltValue;
use crate::input::InputId;
use crate::yaml::Mark;
pub use field_spec::{Configurations, FieldSpec};
pub use generator::Generator;
pub use image::{ImageParts, ImageRules};
pub use json_patch::JsonPatch;
pub use merge::overlaid;
pub use merge_patch::{MergePatch, MissingTarget, Schemas};
pub use replacement::Replacement;
pub use target::PatchTarget;
pub use transformer::{Transformation, Transformer};
pub use unfollowed::{DeadEnd, UnfollowedCause, UnfollowedStep};
pub use variable::{DefinedVariables, Variable};

pub struct BuildStep {
    pub action: BuildAction,
    pub by: InputId,
    /// The entry that the step comes from, and where that is in `by`.
    pub entry: BuiltValue,
    pub mark: Mark,
}

pub enum BuildAction {
    AddFile(InputId),
    AddBase(KustomizationId),
    AddComponent(KustomizationId),
    Generate(Generator),
    MergePatch(MergePatch),
    JsonPatch(JsonPatch),
    Transform(Transformer),
    SetReplicas {
        target: PatchTarget,
        count: BuiltValue,
    },
    Replace(Replacement),
    DefineVariable(Variable),
    /// One section of a file in `configurations`, such as `commonLabels`.
    Configure {
        section: String,
        specs: Vec<FieldSpec>,
    },
    /// Flux's `postBuild`, which fills in each `${VAR}`.
    Substitute,
    Unfollowed(UnfollowedStep),
}

impl BuildStep {
    pub fn new(entry: LayerEntry<'_>, action: BuildAction) -> Self {
        Self {
            action,
            by: entry.by,
            entry: entry.value.clone(),
            mark: entry.mark,
        }
    }
}

impl BuildAction {
    /// The base or the component that it adds.
    pub fn included(&self) -> Option<KustomizationId> {
        match self {
            Self::AddBase(id) | Self::AddComponent(id) => Some(*id),
            _ => None,
        }
    }

    /// The input that it takes resources or a strategic merge patch from.
    pub fn used_input(&self) -> Option<InputId> {
        match self {
            Self::AddFile(input) => Some(*input),
            Self::MergePatch(patch) => Some(patch.address?.input),
            _ => None,
        }
    }

    /// One target for each time that the step searches the resources. `None` means all of them.
    pub fn searches(&self) -> Vec<Option<&PatchTarget>> {
        match self {
            Self::MergePatch(_) | Self::JsonPatch(_) | Self::Replace(_) => {
                self.targets().into_iter().map(Some).collect()
            }
            Self::SetReplicas { target, .. } => vec![Some(target)],
            Self::DefineVariable(variable) => vec![Some(&variable.object)],
            Self::Unfollowed(step) => step.may_change.iter().map(Some).collect(),
            Self::Transform(_) | Self::Substitute => vec![None],
            Self::AddFile(_)
            | Self::AddBase(_)
            | Self::AddComponent(_)
            | Self::Generate(_)
            | Self::Configure { .. } => Vec::new(),
        }
    }

    /// What a patch or a replacement selects.
    pub fn targets(&self) -> Vec<&PatchTarget> {
        match self {
            Self::MergePatch(patch) => vec![&patch.target],
            Self::JsonPatch(patch) => vec![&patch.target],
            Self::Replace(replacement) => replacement.selections(),
            _ => Vec::new(),
        }
    }
}
