//! All documents of all inputs, each parsed at most once, and the ways to find resources in them.

mod address;
mod documents;
mod index;
mod manifests;
mod memo;
pub mod parallel;
mod roles;
mod secrets;

pub use address::{Address, InputId};
pub use documents::{Destination, FileRole, InputDocument, LocatedResource, Release};
pub use index::Index;
pub use manifests::Emptiness;
pub use memo::Memo;
pub use secrets::secret_ranges;
