//! The driver for files that are edited, checked or compared where they lie.

pub mod charts;
pub mod context;
mod derived;
pub mod in_place;
pub mod kustomize;
pub mod placement;
