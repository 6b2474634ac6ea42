//! Runs each `testdata/golden/TOPIC/CASE/cmd` as the test `TOPIC/CASE`, and compares what it prints, byte for byte.
//! A debug build reads each document with both readers, and panics unless their trees are equal.
//!
//! `cargo test --test golden editing/flow` runs one case. `UPDATE_GOLDEN=1` rewrites the `stdout` and `stderr` files.

#[path = "../support/program.rs"]
#[allow(dead_code, reason = "the other test binaries use the rest")]
mod program;

use std::fs;
use std::path::Path;

use libtest_mimic::{Arguments, Failed, Trial};
use program::{Folder, in_project};

/// A missing file stands for no output.
fn matches(path: &Path, actual: &[u8]) -> bool {
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        let _ = fs::remove_file(path);
        if !actual.is_empty() {
            fs::write(path, actual).unwrap();
        }
    }
    fs::read(path).unwrap_or_default() == actual
}

fn check(case: &Path) -> Result<(), Failed> {
    let command = fs::read_to_string(case.join("cmd"))?;
    let finished = Folder::copy_of(case).sh(&command);
    let status = finished
        .code
        .filter(|&code| code != 0)
        .map(|code| format!("[exit status {code}]\n"))
        .unwrap_or_default();
    let stderr = finished.stderr.clone() + &status;
    if !(matches(&case.join("stdout"), &finished.stdout)
        & matches(&case.join("stderr"), stderr.as_bytes()))
    {
        return Err(format!("it printed\n{}{stderr}", finished.text()).into());
    }

    let scratch = Folder::with(&[("faults", "")]);
    let script = format!("{}\n{command}", include_str!("second_run.sh"));
    let repeated = program::run(
        Folder::copy_of(case)
            .shell(&script)
            .env("SCRATCH", scratch.path("")),
        "",
    );
    match scratch.read("faults") {
        faults if !faults.is_empty() => Err(faults.into()),
        _ if repeated.code != finished.code => {
            Err(format!("the second run stopped:\n{}", repeated.stderr).into())
        }
        _ => Ok(()),
    }
}

/// Fails if no case prints some warning or note, which is known by the `[name]` that ends its line.
fn every_message_has_a_case() -> Result<(), Failed> {
    let mut printed = String::new();
    for entry in walkdir::WalkDir::new(in_project("testdata/golden")).max_depth(3) {
        let entry = entry?;
        if entry.file_name() == "stdout" || entry.file_name() == "stderr" {
            printed += &String::from_utf8_lossy(&fs::read(entry.path())?);
        }
    }
    // podstamp lists every name when it is given an unknown one.
    let refusal = program::run(&mut program::podstamp(&["--allow=zzzz"]), "").stderr;
    let (_, listed) = refusal.split_once("the choices are ").ok_or(&refusal)?;
    let names = listed.lines().next().unwrap_or_default().split(", ");
    let untested: Vec<_> = names
        .filter(|name| !printed.contains(&format!(" [{name}]\n")))
        .collect();
    if !untested.is_empty() {
        return Err(format!("add a golden case that prints: {}", untested.join(", ")).into());
    }
    Ok(())
}

fn main() {
    let root = in_project("testdata/golden");
    let cases = walkdir::WalkDir::new(&root)
        .min_depth(2)
        .max_depth(2)
        .sort_by_file_name()
        .into_iter();
    let trial = |case: walkdir::DirEntry| {
        Trial::test(
            case.path()
                .strip_prefix(&root)
                .unwrap()
                .display()
                .to_string(),
            move || check(case.path()),
        )
    };
    let mut trials: Vec<_> = cases.map(Result::unwrap).map(trial).collect();
    assert!(!trials.is_empty());
    trials.push(Trial::test(
        "every-message-has-a-case",
        every_message_has_a_case,
    ));
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}
