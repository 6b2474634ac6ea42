//! Tests against real outside programs, which `.ci/install-peers` installs. A missing one fails them.
//!
//! `cargo test --features webhook --test peers -- --ignored`

#![cfg(unix)]

mod admission;
mod argo_cd;
mod cluster;
mod effects;
mod flux;
mod gate;
mod helm;
mod helm_setups;
mod kubectl;
mod kustomize;
mod kustomize_trees;
mod manual;
mod pre_commit;
mod prometheus;
mod pull_requests;
mod releases;
mod server;
mod sops;
mod streams;
#[path = "../support/mod.rs"]
mod support;
mod tree_generator;
mod unix_tools;

use support::program::{Folder, in_project};

fn examples() -> Folder {
    Folder::copy_of(&in_project("testdata/examples"))
}
