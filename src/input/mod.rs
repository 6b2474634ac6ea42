//! All documents of all inputs, each parsed at most once, and the ways to find resources in them.

mod address;
mod document;
mod index;
mod manifests;
mod memo;
pub mod parallel;
mod release;
mod rule_files;

pub use address::{Address, InputId, with_ids};
pub use document::{InputDocument, LocatedResource};
pub use index::Index;
pub use manifests::Emptiness;
pub use memo::Memo;
pub use release::{InputTreatment, Release, ResourcesByInput};
pub use rule_files::{LiveFolders, NoFiles, RuleFiles};
