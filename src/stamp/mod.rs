//! The steps that ask for keys on a workload. They read meaning and name keys, and never see bytes.

pub mod app;
pub mod assign;
mod built;
pub mod checksum;
mod components;
mod computed;
mod context;
pub mod copy;
pub mod image_tags;
pub mod keptn;
pub mod keptn_requests;
mod key_search;
pub mod markers;
pub mod mirror;
pub mod preserve;
mod subject;
mod unreached;
pub mod values;

pub use built::{Built, Standpoint, Unsure};
pub use components::fold;
pub use context::{Context, Created, Files, Findings, NoFiles};
pub use markers::{Markers, text_of};
pub use subject::{SkippedKey, Subject, Unmet};
pub use unreached::{Unreached, UnreachedSort};
