//! Walks folders, and reads and replaces files. With the front ends, this is the only I/O.

pub mod argument;
#[cfg(unix)]
mod attributes;
pub mod blocking;
pub mod bulk;
mod context;
mod exclusion;
pub mod failure;
mod folder_locks;
mod globs;
mod identity;
pub mod in_place;
pub mod interrupt;
mod obstacles;
mod paths;
pub mod reader;
pub mod side_file;
pub mod staged;
