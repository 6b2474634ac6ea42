//! What the drivers for a stream and for a repository share: going through the documents, and the result of a run.

pub mod account;
mod config_directory;
mod config_objects;
mod documents;
mod driver;
mod job;
mod krm;
mod live_files;
mod result;

pub use config_directory::{ConfigDirectory, ConfigNamesakes};
pub use config_objects::ConfigObjects;
pub use driver::{Driver, Interest, KeptnApps, is_looked_up};
pub use job::Job;
pub use krm::ResourceList;
pub use live_files::LiveFiles;
pub use result::{
    Created, FailureKind, GateFailure, KeyChange, ResourceOutcome, Run, SkippedInput,
};
