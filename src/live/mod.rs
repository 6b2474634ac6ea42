//! The objects that run now, and what a release would do to them.

mod fields;
mod forecast;
mod managers;
mod provenance;
mod record;
mod running;
mod running_workload;
mod schema;
mod template;
mod tools;

pub use crate::k8s::update::UpdateEffect;
pub use forecast::{Forecast, Forecaster, Refusals};
pub use record::Record;
pub use running::RunningObjects;
pub use running_workload::{MetadataKey, RunningWorkload};
pub use tools::Handling;
