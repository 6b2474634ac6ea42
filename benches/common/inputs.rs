//! The real manifests that the benchmarks read.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

const WORKLOADS: [&str; 5] = ["Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"];

/// Other projects' manifests, which are kept beside the clone. The folder may be missing.
pub fn corpus() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus")
}

pub fn one_deployment() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/examples/k8s/web.yaml")
}

/// A file, or all the files in a folder as one stream.
pub fn read_stream(path: &Path) -> Result<Vec<u8>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
        let entry = entry?;
        if entry.path().is_file() {
            files.push(fs::read(entry.path())?);
        }
    }
    Ok(files.join(&b"\n---\n"[..]))
}

/// The documents of `stream` that are workloads.
pub fn workloads_of(stream: &str) -> Vec<&str> {
    let is_workload = |line: &str| {
        line.strip_prefix("kind: ")
            .is_some_and(|kind| WORKLOADS.contains(&kind))
    };
    stream
        .split("\n---\n")
        .filter(|document| document.lines().any(is_workload))
        .collect()
}
