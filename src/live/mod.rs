//! The objects that run now, and what a release would do to them.

mod counterpart;
mod fields;
mod forecast;
mod managers;
mod provenance;
mod record;
mod running;
mod schema;
mod template;
mod tools;

pub use crate::k8s::update::Effect;
pub use counterpart::{Counterpart, Key};
pub use forecast::{Forecast, Forecaster, Refusals};
pub use record::Record;
pub use running::Running;
pub use tools::Handling;
