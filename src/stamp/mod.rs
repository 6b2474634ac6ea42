//! The core: one workload, the rules and its surroundings go in, and changes and findings come out.
//!
//! Start with `stamper.rs`. The core does not know whether a workload came from a pipe, a kustomize build or an
//! admission review. It reads meaning and names keys, and never edits bytes.

pub mod app;
mod assign;
mod check;
mod checksum;
mod computed;
mod copy;
pub mod encrypted;
mod hold;
mod identity;
mod image_tags;
mod kept;
pub mod keptn;
mod key_choice;
mod key_search;
pub mod markers;
mod mirror;
mod namespaces;
mod preserve;
mod rule_index;
mod rule_selector;
mod stamped;
mod stamper;
mod steps;
mod subject;
mod surroundings;
mod values;

pub use check::inspection::{Inspection, MissingTemplate};
pub use check::requirements::{UnmetRequirement, check as check_requirements};
pub use check::selectors::{MentionedLabels, SelectorLookup, Watchers, is_watcher};
pub use checksum::{
    Candidates, ChecksumBasis, ConfigLookup, ConfigObject, Contents, PodConfigReference,
    kinds_that_give,
};
pub use kept::KeptKey;
pub use markers::{Markers, text_of};
pub use namespaces::NamespaceIndex;
pub use stamped::{Skip, SkippedKey, Stamped};
pub use stamper::{Opened, Stamper};
pub use steps::StepResults;
pub use subject::Subject;
pub use surroundings::{
    Answer, Form, LiveObjects, Location, Surroundings, UnknownFacts, UnreadableInput,
};
pub use values::{Values, fold};
