//! What the kustomizations, Flux and Argo CD make of a repository's workloads, ConfigMaps and Secrets.
//!
//! Each build is worked out in memory, with no other program. Whatever cannot be worked out becomes an unknown value.
//!
//! 1. `discovery` finds the kustomizations, and `deployers` the folders that Flux and Argo CD build.
//! 2. `reader` turns each of them into `steps`, and `sizes` sets aside the builds that are too large.
//! 3. `builds` has the `builder` take those steps when a workload is first asked about.
//! 4. `named_builds` lists what the targets bring from context, and each entry that could not be followed.
//!
//! Throughout, `by` is the input that has a step, and so the file that a message names.

mod answered_workloads;
mod build;
mod builder;
mod builds;
mod built_resource;
mod deployers;
mod discovery;
mod documents;
mod doubt;
mod editor;
mod file_tree;
mod ids;
mod kustomizations;
mod layer;
mod name_index;
mod name_references;
mod named_builds;
mod reader;
mod resource_set;
mod sizes;
mod steps;
#[cfg(test)]
mod tests;
mod value;

pub use answered_workloads::AnsweredWorkload;
pub use build::{BuildId, WorkloadInBuild, WorkloadInBuildId};
pub use builds::Builds;
pub use built_resource::{BuiltResource, ResourceOrigin};
pub use discovery::NamedOverlays;
pub use doubt::{Doubt, DoubtCause};
pub use editor::{EffectAt, FieldEffect};
pub use kustomizations::Kustomizations;
pub use name_references::may_name_config;
pub use named_builds::Unfollowed;
pub use sizes::LIMITS;
pub use steps::UnfollowedCause;
pub use value::{BuiltValue, PathSegment, Rendering};
