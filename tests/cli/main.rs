//! Tests that need nothing but Rust and bash.

#![cfg(unix)]

mod at_rest;
mod checksum_coverage;
mod checksums;
mod in_place;
mod in_place_races;
mod kinds;
mod layers;
mod limits;
mod paths;
mod printing;
mod properties;
mod readme;
mod round_trip;
mod side_files;
mod subcommands;
#[path = "../support/mod.rs"]
mod support;

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n";
/// `POD` after `--annotate a=b`.
const STAMPED_POD: &str =
    "apiVersion: v1\nkind: Pod\nmetadata:\n  annotations:\n    a: b\n  name: web\n";
