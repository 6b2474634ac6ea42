//! The objects that run now, and what a release would do to them.

mod counterpart;
mod declared;
mod forecast;
mod managed_fields;
mod record;
mod running;

pub use crate::k8s::update::Effect;
pub use counterpart::{Counterpart, Key};
pub use forecast::{Forecast, Forecaster, Refusals};
pub use record::Record;
pub use running::Running;
