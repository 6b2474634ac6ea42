//! The driver for files that are edited, checked or compared where they lie. Start with `driver.rs`.

mod account;
mod beyond_paths;
mod charts;
pub mod context;
mod derived;
mod driver;
mod files;
mod in_builds;
pub mod in_place;
mod index;
mod keptn_requests;
mod kustomize;
mod live_folders;
mod lookups;
mod nearest_config;
mod placement;
mod plan_doubts;
mod roles;
mod templates;
mod ytt;

pub use driver::run;
