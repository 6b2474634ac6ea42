//! One run: applies the steps to each resource of a release, and gathers the changes.

mod beyond_paths;
mod documents;
mod identity;
mod in_builds;
mod result;
mod selector;
mod stamper;
mod steps;

pub use documents::{Interest, run};
pub use result::{KeyChange, ResourceOutcome, Run, Skip};
pub use stamper::Stamper;
