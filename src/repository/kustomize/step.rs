//! One thing that a kustomization does.

use super::field_spec::FieldSpec;
use super::image::ImageRules;
use super::target::PatchTarget;
use super::value::BuiltValue;
use crate::k8s::Store;
use crate::stream::Address;

pub enum BuildStep {
    /// The index of an input.
    File(usize),
    /// The index of a kustomization.
    Base(usize),
    Component(usize),
    Unseen(Unseen),
    /// One entry of `configMapGenerator` or `secretGenerator`, and whether its name gets a hash.
    Generate(Store, BuiltValue, bool),
    /// A strategic merge patch, and where it is if it has a file of its own.
    Merge {
        target: PatchTarget,
        patch: BuiltValue,
        whole: BuiltValue,
        address: Option<Address>,
    },
    JsonPatch(PatchTarget, BuiltValue),
    /// A built-in transformer. It writes to these places, and to those that these sections of `configurations` add.
    Transform(Transformation, Vec<FieldSpec>, &'static [&'static str]),
    Replicas(PatchTarget, BuiltValue),
    /// The source, the replacement as it is written, and a target for each of its `targets`.
    Replace(PatchTarget, BuiltValue, Vec<PatchTarget>),
    /// An entry of `vars`, with the object that it reads.
    Variable(PatchTarget, BuiltValue),
    /// One section of `configurations`, which also holds in every kustomization that includes this one.
    Configure(String, Vec<FieldSpec>),
    /// Flux's `postBuild`.
    Substitute,
    /// Something that cannot be read, and so may change anything in its target.
    Anything(PatchTarget),
}

impl BuildStep {
    /// What a patch or a replacement selects.
    pub fn targets(&self) -> Vec<&PatchTarget> {
        match self {
            Self::Merge { target, .. } | Self::JsonPatch(target, _) => vec![target],
            Self::Replace(source, written, targets) => written
                .get("source")
                .map(|_| source)
                .into_iter()
                .chain(targets)
                .collect(),
            _ => Vec::new(),
        }
    }
}

pub enum Transformation {
    Pairs(BuiltValue),
    Affixes(String, String),
    /// The namespace, and whether it goes only where none is stated.
    Namespace(BuiltValue, bool),
    Images(ImageRules),
}

/// Resources that are not in the repository.
pub enum Unseen {
    Chart(String),
    Remote(String),
    Other,
}
