//! What the result of a run becomes. Nothing here does I/O.

pub mod diff;
pub mod findings;
pub mod folding;
#[cfg(feature = "webhook")]
pub mod json_patch;
pub mod manifests;
pub mod outcomes;
pub mod plan;
pub mod report;
#[cfg(test)]
mod schema;
pub mod table;
