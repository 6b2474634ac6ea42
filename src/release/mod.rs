//! All documents of all inputs, each parsed at most once, and the ways to find resources in them.

mod bystanders;
mod documents;
mod index;
mod manifests;
pub mod parallel;
mod secrets;

pub use documents::{Address, Bystander, Destination, Entry, Located, Release};
pub use index::Index;
pub use manifests::Emptiness;
pub use secrets::secret_ranges;
