//! The `operands` subcommand, which builds new resources and edits none.

mod catalogue;
mod merge;
mod render;
mod service;

pub use render::render;
