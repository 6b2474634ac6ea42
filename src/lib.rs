//! Puts annotations and labels on Kubernetes pod templates, and leaves every other byte alone.
//!
//! ```
//! let filter = podstamp::Filter::from_config(
//!     "{apiVersion: podstamp/v1, kind: Config, rules: [{annotate: {team: core}}]}",
//! )?;
//! let output = filter.apply("apiVersion: v1\nkind: Pod\nmetadata:\n  name: web  # kept\n")?;
//! assert_eq!(
//!     output.manifests,
//!     b"apiVersion: v1\nkind: Pod\nmetadata:\n  annotations:\n    team: core\n  name: web  # kept\n",
//! );
//! # Ok::<(), podstamp::Error>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod cli;
mod config;
mod diagnostic;
mod expand;
mod files;
mod filter;
mod input;
mod k8s;
mod live;
mod operands;
mod output;
mod repository;
mod run;
mod stamp;
mod stream;
#[cfg(feature = "webhook")]
mod webhook;
mod yaml;

#[doc(hidden)]
pub use cli::main;
pub use diagnostic::{Diagnostic, Error};
pub use filter::{Filter, Output};
#[cfg(fuzzing)]
pub use yaml::assert_readers_agree;
