//! Errors, warnings and notes as data, and the inputs that they point into.
//!
//! A message gains its parts on the way from a step to the user. Four types carry it:
//!
//! | Type | What it holds | Use it |
//! | --- | --- | --- |
//! | `yaml::Problem` | A cause, a help and a byte offset. It does not know its input | As the error of code that works on one document |
//! | `Notice` | A `Problem`, a `Topic` such as `no-tag`, and a severity | For a warning or a note, after which the run goes on |
//! | `Diagnostic` | The finished message, with its input, line, column and resource | Where the input is known. Only this one is printed |
//! | `Fault` | Either a `Problem` or a `Diagnostic` | As the error of a step that also reads other documents, such as a ConfigMap |
//!
//! ```text
//! an error:          Problem ---------------------------- Source::diagnose --> Diagnostic
//! a warning or note: Problem -- Topic::warning --> Notice -- Source::locate --> Diagnostic
//! ```
//!
//! Warnings and notes then go to the `Collector`, which applies `--allow` and `--strict`.
//! An `Error` is the list of diagnostics that ended a run.

mod collector;
mod error;
pub mod excerpt;
mod fault;
mod line_index;
mod message;
mod notice;
mod resource_id;
pub mod secrecy;
mod source;
pub mod suggest;
mod words;

pub use collector::Collector;
pub use error::Error;
pub use fault::Fault;
pub(crate) use message::{Details, Position, one_line};
pub use message::{Diagnostic, add_exclude_help};
pub use notice::{Notice, Severity, Topic};
pub use resource_id::ResourceId;
pub use source::{Bytes, Source};
pub use words::{counted, listed};
