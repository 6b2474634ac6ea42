//! YAML and JSON as kubectl reads them, and edits that touch nothing else.
//! This layer knows nothing of Kubernetes.

mod appendix;
mod dialect;
mod document;
mod edit;
mod join;
mod json_as_yaml;
mod limits;
mod lines;
mod problem;
mod quoting;
mod read;
mod scalar;
mod search;
mod tree;

pub use appendix::appendix;
#[cfg(feature = "webhook")]
pub use dialect::Dialect;
pub use document::Document;
pub use edit::edits::{Edit, Edits, PathStep};
pub use edit::emit::to_document;
pub use edit::new_value::NewValue;
pub use edit::pieces::{Splice, pieces};
pub use join::join;
pub use problem::{Mark, Problem};
#[cfg(fuzzing)]
pub use read::agreement::assert_readers_agree;
pub use read::encoding::Encoding;
pub use read::outline::Outline;
pub use read::spelling::may_spell;
#[cfg(feature = "webhook")]
pub use read::split::first_document;
pub use read::split::{Chunk, split};
pub use scalar::{ScalarType, decode_base64};
pub use tree::node::Node;
pub use tree::shared::SharedNode;
