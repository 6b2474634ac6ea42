//! Errors, warnings and notes as data, and the inputs that they point into.

mod collector;
pub mod excerpt;
mod fault;
mod message;
mod notice;
mod resource_id;
mod source;
pub mod suggest;
mod words;

pub use collector::Collector;
pub use fault::Fault;
pub(crate) use message::{Details, one_line};
pub use message::{Diagnostic, Error};
pub use notice::{Notice, Topic};
pub use resource_id::ResourceId;
pub use source::{Bytes, Source};
pub use words::{counted, listed};
