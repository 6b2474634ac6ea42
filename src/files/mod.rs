//! Walks folders, and reads and replaces files. With the front ends, this is the only I/O.

pub mod argument;
pub mod blocking;
pub mod bulk;
pub mod exclusion;
pub mod failure;
mod globs;
mod identity;
mod paths;
pub mod reader;
pub mod side_file;
