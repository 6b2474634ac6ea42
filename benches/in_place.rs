//! `-i` on 3,000 small files, beside yq and beside the podstamp that `PODSTAMP_BASELINE` names, if any.
//!
//! The files lie under `TMPDIR`. Its file system decides much of the result, since podstamp flushes each file.

mod common;

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use common::{PODSTAMP, deployment};

const FILES: usize = 3_000;
const FILES_PER_FOLDER: usize = 30;
const ROUNDS: usize = 7;

struct Contender {
    name: &'static str,
    command: Command,
    times: Vec<Duration>,
}

impl Contender {
    fn podstamp(name: &'static str, program: &Path) -> Result<Self> {
        let mut command =
            Command::new(fs::canonicalize(program).with_context(|| program.display().to_string())?);
        command.args(["-i", "--annotate=team=core", "."]);
        Ok(Self {
            name,
            command,
            times: Vec::new(),
        })
    }

    /// `yq -i` would write all its inputs into the first, so it takes one process for each file.
    fn yq() -> Self {
        let mut command = Command::new("find");
        let edit = r#".spec.template.metadata.annotations.team="core""#;
        command.args([".", "-name", "*.yaml", "-exec", "yq", "-i", edit, "{}", ";"]);
        Self {
            name: "yq",
            command,
            times: Vec::new(),
        }
    }

    /// Times one run on fresh files, and checks that it edited them all.
    fn run(&mut self) -> Result<()> {
        let tree = tempfile::tempdir()?;
        let folder_of = |number| {
            tree.path()
                .join(format!("team-{}", number / FILES_PER_FOLDER))
        };
        let path_of = |number| folder_of(number).join(format!("app-{number}.yaml"));
        for number in 0..FILES {
            fs::create_dir_all(folder_of(number))?;
            fs::write(path_of(number), deployment(number))?;
        }
        // A repository's files are on disk already.
        for number in 0..FILES {
            File::open(path_of(number))?.sync_all()?;
        }

        let started = Instant::now();
        let status = self.command.current_dir(tree.path()).status()?;
        self.times.push(started.elapsed());
        ensure!(status.success(), "{} failed", self.name);
        for number in 0..FILES {
            ensure!(
                fs::read_to_string(path_of(number))?.contains("team: core"),
                "{} missed a file",
                self.name
            );
        }
        Ok(())
    }

    fn median(&mut self) -> Duration {
        self.times.sort();
        self.times[self.times.len() / 2]
    }

    fn print_beside(&mut self, ours: Duration) {
        let time = self.median();
        let milliseconds = time.as_secs_f64() * 1e3;
        let ratio = time.div_duration_f64(ours);
        println!(
            "  {:10} {milliseconds:10.1} ms  {ratio:.2} times podstamp's",
            self.name
        );
    }
}

fn main() -> Result<()> {
    let mut ours = Contender::podstamp("podstamp", Path::new(*PODSTAMP))?;
    let baseline = std::env::var_os("PODSTAMP_BASELINE");
    let mut baseline = baseline
        .map(|program| Contender::podstamp("baseline", Path::new(&program)))
        .transpose()?;
    // Taking turns spreads a busy disk's delays over both.
    for _ in 0..ROUNDS {
        ours.run()?;
        if let Some(baseline) = &mut baseline {
            baseline.run()?;
        }
    }
    let time = ours.median();
    println!("-i on {FILES} files of {} bytes", deployment(0).len());
    println!("  {:10} {:10.1} ms", ours.name, time.as_secs_f64() * 1e3);
    if let Some(baseline) = &mut baseline {
        baseline.print_beside(time);
    }

    if Command::new("yq").arg("--version").output().is_err() {
        println!("  {:10} not on PATH", "yq");
        return Ok(());
    }
    // It is too slow to run more than once.
    let mut yq = Contender::yq();
    yq.run()?;
    yq.print_beside(time);
    Ok(())
}
