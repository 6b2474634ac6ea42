//! One thing that a kustomization does.

use super::field_spec::FieldSpec;
use super::image::ImageRules;
use super::target::Target;
use super::value::Value;
use crate::k8s::Store;
use crate::release::Address;

pub enum Step {
    /// The index of an input.
    File(usize),
    /// The index of a kustomization.
    Base(usize),
    Component(usize),
    Unseen(Unseen),
    /// One entry of `configMapGenerator` or `secretGenerator`, and whether its name gets a hash.
    Generate(Store, Value, bool),
    /// A strategic merge patch, and where it is if it has a file of its own.
    Merge {
        target: Target,
        patch: Value,
        whole: Value,
        address: Option<Address>,
    },
    JsonPatch(Target, Value),
    /// A built-in transformer. It writes to these places, and to those that these sections of `configurations` add.
    Transform(Action, Vec<FieldSpec>, &'static [&'static str]),
    Replicas(Target, Value),
    /// The source, the replacement as it is written, and a target for each of its `targets`.
    Replace(Target, Value, Vec<Target>),
    /// An entry of `vars`, with the object that it reads.
    Variable(Target, Value),
    /// One section of `configurations`, which also holds in every kustomization that includes this one.
    Configure(String, Vec<FieldSpec>),
    /// Flux's `postBuild`.
    Substitute,
    /// Something that cannot be read, and so may change anything in its target.
    Anything(Target),
}

impl Step {
    /// What a patch or a replacement selects.
    pub fn targets(&self) -> Vec<&Target> {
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

pub enum Action {
    Pairs(Value),
    Affixes(String, String),
    /// The namespace, and whether it goes only where none is stated.
    Namespace(Value, bool),
    Images(ImageRules),
}

/// Resources that are not in the repository.
pub enum Unseen {
    Chart(String),
    Remote(String),
    Other,
}
