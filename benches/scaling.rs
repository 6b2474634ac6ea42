//! CPU time and memory for ten times the input, in each of the ways that an input can grow. Prints one Markdown table.

mod common;
mod growing;

use std::{env, fs};

use anyhow::{Result, anyhow};
use common::floors::Floors;
use common::{PODSTAMP, cpu_time, peak_memory};
use growing::streams::{self, COPY, as_json, list, stream};
use growing::{Input, checksums, trees};

const MOST_TIMES_THE_CPU: f64 = 15.0;

/// What grows, the smaller count, and the input for a count.
type Row = (&'static str, usize, fn(usize) -> Input);

const ROWS: &[Row] = &[
    ("Deployments in a stream", 2_000, |count| {
        Input::new(COPY, stream(count))
    }),
    ("Items of one List", 2_000, |count| {
        Input::new(COPY, list(count))
    }),
    ("The same, as one line of JSON", 2_000, |count| {
        Input::new(COPY, as_json(&list(count)))
    }),
    ("Keys of one map, all copied", 20_000, streams::keys),
    ("Warnings in one line of JSON", 2_000, streams::warnings),
    ("Rules that each name a workload", 2_000, streams::rules),
    ("Components in a values file", 2_000, streams::components),
    (
        "ClusterServiceVersions for `operands`",
        2_000,
        streams::operators,
    ),
    (
        "Namespaces of one name, and their workloads",
        2_000,
        streams::namespaces,
    ),
    ("Services on a label that changes", 2_000, streams::services),
    (
        "Keys, each with its entry of `managedFields`",
        5_000,
        streams::managers,
    ),
    ("Deployments in one file, under `--diff`", 2_000, |count| {
        Input::new(&["--diff", "--annotate", "a=b"], stream(count))
    }),
    (
        "ConfigMaps of one name, in one file",
        2_000,
        checksums::namesakes_in_one_file,
    ),
    (
        "The same, in many files",
        500,
        checksums::namesakes_in_many_files,
    ),
    (
        "One ConfigMap and the pods that share it, in precise mode",
        2_000,
        checksums::one_shared,
    ),
    ("Globs in `checksum-sources`", 2_000, checksums::globs),
    ("Entries of a kustomization's `images`", 500, trees::images),
    ("Bases of one overlay", 500, trees::bases),
    ("Patches of one overlay", 500, trees::patches),
];

/// The size in MB, the CPU time in milliseconds, and the peak memory in MiB.
fn measure(input: &Input) -> Result<[f64; 3]> {
    let folder = tempfile::tempdir()?;
    env::set_current_dir(&folder)?;
    let stdin = folder.path().join("stdin");
    fs::write(&stdin, &input.stdin)?;
    for (path, text) in input
        .files
        .iter()
        .map(|(path, text)| (folder.path().join(path), text))
    {
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, text)?;
    }
    let command = [&[*PODSTAMP], input.arguments].concat();
    let time = cpu_time(&command, &stdin).map_err(|reason| anyhow!("{command:?} {reason}"))?;
    let size = input.stdin.len()
        + input
            .files
            .iter()
            .map(|(_, text)| text.len())
            .sum::<usize>();
    Ok([
        size as f64 / 1e6,
        time.as_secs_f64() * 1e3,
        peak_memory(&command, &stdin).unwrap_or(f64::NAN),
    ])
}

fn main() -> Result<()> {
    let mut floors = Floors::default();
    println!("| What grows | Count | Size | CPU time | Times the CPU | Peak memory |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for &(name, count, make) in ROWS {
        let [size, time, memory] = measure(&make(count))?;
        let [big_size, big_time, big_memory] = measure(&make(10 * count))?;
        println!(
            "| {name} | {count} → {} | {size:.1} → {big_size:.1} MB | {time:.0} → {big_time:.0} ms | {:.1} \
             | {memory:.0} → {big_memory:.0} MiB |",
            10 * count,
            big_time / time,
        );
        floors.at_most(name, big_time / time, MOST_TIMES_THE_CPU);
    }
    floors.finish()
}
