//! Reads the paths that the user names, and writes the report and the log.

pub mod argument;
pub mod blocking;
pub mod bulk;
pub mod exclusion;
pub mod failure;
pub mod globs;
mod identity;
pub mod location;
mod own_content;
mod paths;
pub mod reader;
pub mod side_file;
