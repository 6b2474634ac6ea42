//! Counts the instructions of three everyday runs with valgrind, and fails above their limits.
//! Unlike a time, a count does not depend on what else the machine is doing.
//!
//! `cargo bench --bench instructions` needs valgrind, taskset and the manifests in `../shared/corpus`.
//! `cargo test --bench instructions -- PROGRAM` counts for a release build that you have already.

mod common;

use std::fs::{self, File};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use common::PODSTAMP;
use common::floors::Floors;
use common::inputs::{corpus, one_deployment, read_stream, workloads_of};

struct Case {
    name: String,
    input: Vec<u8>,
    flag: &'static str,
    limit_in_millions: f64,
}

fn main() -> Result<()> {
    let program = match std::env::args().skip(1).find(|word| word != "--bench") {
        Some(program) => program,
        None => {
            ensure!(
                !cfg!(debug_assertions),
                "name a release build of podstamp, or use `cargo bench`"
            );
            PODSTAMP.to_owned()
        }
    };
    let mut floors = Floors::default();
    println!("| Input on stdin | Flag | Million instructions | At most |");
    println!("| --- | --- | --- | --- |");
    for case in cases()? {
        let millions = count_instructions(&program, &case)? as f64 / 1e6;
        let Case {
            name,
            flag,
            limit_in_millions: limit,
            ..
        } = case;
        println!("| {name} | `{flag}` | {millions:.2} | {limit} |");
        floors.at_most(&format!("{name}, million instructions"), millions, limit);
    }
    floors.finish()
}

fn cases() -> Result<Vec<Case>> {
    ensure!(
        corpus().is_dir(),
        "the limits are for the manifests in ../shared/corpus, which is missing"
    );
    let charts = String::from_utf8(read_stream(&corpus().join("helm"))?)?;
    let workloads = workloads_of(&charts);
    Ok(vec![
        Case {
            name: format!("The charts' {} workloads alone", workloads.len()),
            input: workloads.join("\n---\n").into_bytes(),
            flag: "--annotate=team=core",
            limit_in_millions: 40.0,
        },
        Case {
            name: "kbld's output for the charts".to_owned(),
            input: fs::read(corpus().join("kbld/charts.yaml"))?,
            flag: "--kbld",
            limit_in_millions: 58.0,
        },
        Case {
            name: "One Deployment".to_owned(),
            input: fs::read(one_deployment())?,
            flag: "--annotate=team=core",
            limit_in_millions: 0.85,
        },
    ])
}

fn count_instructions(program: &str, case: &Case) -> Result<u64> {
    let folder = tempfile::tempdir()?;
    let input = folder.path().join("input");
    let profile = folder.path().join("profile");
    fs::write(&input, &case.input)?;

    let mut command = Command::new("taskset");
    // On one core podstamp starts no threads, whose turns would vary the count.
    command.args(["-c", "0", "valgrind", "--quiet", "--tool=callgrind"]);
    command.arg(format!("--callgrind-out-file={}", profile.display()));
    command.args([program, case.flag]);
    // The loader reads every variable, and would search the folders in Cargo's LD_LIBRARY_PATH.
    command.env_remove("LD_LIBRARY_PATH");
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"CARGO") {
            command.env_remove(name);
        }
    }
    command.stdin(File::open(&input)?).stderr(Stdio::inherit());
    let output = command.output().context("cannot start taskset")?;
    ensure!(
        output.status.success(),
        "{}: the run under valgrind failed",
        case.name
    );
    ensure!(
        output.stdout.len() > case.input.len(),
        "{}: podstamp added nothing",
        case.name
    );

    let profile = fs::read_to_string(profile)?;
    let total = profile
        .lines()
        .find_map(|line| line.strip_prefix("summary: "));
    Ok(total.context("valgrind gave no total")?.parse()?)
}
