//! What the kustomizations, Flux and Argo CD make of a repository's workloads, ConfigMaps and Secrets.
//!
//! Each build is worked out in memory, with no other program. Whatever cannot be worked out becomes an unknown value.

mod builder;
mod builds;
mod built_resource;
mod deployer_objects;
mod deployers;
mod discovery;
mod field_spec;
mod image;
mod json_patch;
mod kustomizations;
mod merge;
mod reading;
mod replacement;
mod repository;
mod sizes;
mod step;
mod target;
mod value;

pub use builds::{Builds, WorkloadInBuild, WorkloadInBuildId, may_name_config};
pub use built_resource::{BuiltResource, FieldEffect, ResourceOrigin};
pub use kustomizations::Kustomizations;
pub use sizes::LIMITS;
pub use step::Unseen;
pub use value::{Blame, BuiltValue, PathSegment, Rendering, Why};
