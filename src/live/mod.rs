//! The objects that run now, and what a release would do to them.
//!
//! `running` pairs a new manifest with a `RunningWorkload`. `deployer` tells which tool deploys
//! that, and `provenance` who set each of its fields. `key_changes` and `field_changes` work out
//! what the next deploy changes, and `forecast` turns those changes into one effect.

mod comparison;
mod completions;
mod deployer;
mod earlier;
mod field_changes;
mod field_tree;
mod forecast;
mod key_changes;
mod managers;
mod metadata_key;
mod mutable_fields;
mod provenance;
mod quantity;
mod record;
mod refusal;
mod running;
mod running_workload;
mod schema;
mod tool;
mod tools;

pub use crate::k8s::update::UpdateEffect;
pub use comparison::Evidence;
pub use earlier::{EarlierWorkload, common_ending};
pub use forecast::{BuiltObject, Forecast, Forecaster, Refusals};
pub use metadata_key::MetadataKey;
pub use record::Record;
pub use running::{BareObjects, RunningObjects};
pub use running_workload::RunningWorkload;
pub use tool::Handling;
