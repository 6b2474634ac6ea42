//! The main command: read everything, decide everything, and only then write.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::args::FilterArgs;
use super::console::{Console, print, write_stderr};
use super::mode::{CheckFormat, Mode};
use crate::config::Config;
use crate::diagnostic::{Error, Source};
use crate::files::argument::is_stdin;
use crate::files::exclusion::ExcludePatterns;
use crate::files::failure;
use crate::files::reader::{InputReader, Purpose, files_named_by};
use crate::files::side_file::SideFiles;
use crate::output::diff::{self, Diffs};
use crate::output::{findings, manifests, outcomes, plan, report};
use crate::repository::{self, context, in_place};
use crate::run::{Interest, Job, Run};
use crate::stream;

/// Returns whether `--check` found a change or a failed requirement.
pub fn run(args: &FilterArgs, side_files: &SideFiles, console: &mut Console) -> Result<bool> {
    let (sources, run) = decide(args, side_files)?;
    deliver(args, &sources, run, side_files, console)
}

/// Reads the inputs and hands them to a driver. It writes nothing.
fn decide(args: &FilterArgs, side_files: &SideFiles) -> Result<(Vec<Source>, Run)> {
    let mut reader = InputReader::new(args.inputs.max_input_size, side_files);
    let paths = args.inputs.paths_or_stdin();

    // The side files learn of every input that is known before any error is written to them.
    let flags = args.flags.to_config();
    let named_files = paths.iter().chain(&args.config);
    let refusal = side_files.refuse_among(named_files.chain(flags.iter().flat_map(files_named_by)));
    let config = reader.configs(&args.config);
    refusal?;
    let flags = flags?;
    let config = config?;
    check_options(args.mode, &paths, &config, &flags)?;

    let purpose = if args.mode == Mode::Print {
        Purpose::Stream
    } else {
        Purpose::FileByFile
    };
    let exclude = ExcludePatterns {
        of_flags: &flags.exclude,
        of_configs: &config.exclude,
    };
    let inputs = reader.manifests(&paths, exclude, purpose)?;
    let exclude = exclude.all();
    let job = Job {
        config,
        flags,
        sources: &inputs.sources,
        interest: interest(args),
        is_plan: matches!(args.mode, Mode::Plan { .. }),
        lists_failures: args.mode.checks(),
        notes: inputs.notes,
        unread_folders: &inputs.unread_folders,
    };
    let run = if args.mode == Mode::Print {
        stream::run(job, &mut reader)?
    } else {
        let context = context::read(&inputs.sources, &paths, &exclude);
        repository::run(job, context, &mut reader)?
    };
    Ok((inputs.sources, run))
}

/// Finds the mistakes that show before any manifest is read.
fn check_options(mode: Mode, paths: &[PathBuf], config: &Config, flags: &Config) -> Result<()> {
    let mut all = config.clone();
    all.extend(flags.clone());
    // A function's config, which comes on stdin, may bring more variables.
    let may_be_function = paths.iter().all(|path| is_stdin(path)) && !io::stdin().is_terminal();
    if !may_be_function {
        all.check_vars()?;
    }
    if mode != Mode::InPlace {
        return Ok(());
    }
    if paths.iter().any(|path| is_stdin(path)) {
        bail!(failure::with_help(
            "--in-place cannot edit stdin",
            "name the files or their folder"
        ));
    }
    for rule in &all.rules {
        let flag = if !rule.preserve_from.is_empty() {
            "--preserve-from"
        } else if !rule.live.is_empty() {
            "--live"
        } else {
            continue;
        };
        let message = format!(
            "--in-place cannot be combined with {flag}, which would store the cluster's values in the files"
        );
        bail!(failure::with_help(
            message,
            "pipe the output to the cluster instead"
        ));
    }
    Ok(())
}

/// Which resources the output of this run says something about.
fn interest(args: &FilterArgs) -> Interest {
    if args.report.is_some() {
        Interest::Everything
    } else if args.verbose || matches!(args.mode, Mode::Plan { .. }) {
        Interest::Workloads
    } else if args.mode.checks() || args.mode == Mode::InPlace && io::stderr().is_terminal() {
        Interest::Changes
    } else {
        Interest::Nothing
    }
}

/// Writes the result. Returns whether `--check` found anything.
fn deliver(
    args: &FilterArgs,
    sources: &[Source],
    mut run: Run,
    side_files: &SideFiles,
    console: &mut Console,
) -> Result<bool> {
    let mut diffs = Diffs::default();
    if matches!(args.mode, Mode::Diff { .. }) {
        diffs = diff::of_run(&run, sources, console.colours_stdout())?;
    }
    run.messages.add(std::mem::take(&mut diffs.messages));
    let run = &run;
    let messages = match run.messages.judge() {
        Ok(messages) => messages,
        Err(Error(warnings)) => {
            // A warning under --strict must not hide what --check has found.
            if args.mode.checks() {
                write_result(args.mode, sources, run, &diffs)?;
            }
            let failures = run
                .failures
                .iter()
                .map(|failure| failure.diagnostic.clone());
            return Err(Error(failures.chain(warnings).collect()).into());
        }
    };

    // A log or a report that cannot be written stops the run while nothing has changed yet.
    console.open_log(side_files)?;
    console.report(messages)?;
    if args.verbose {
        console.lines(outcomes::of_workloads(run, sources))?;
    }
    side_files.write_report(|| report::of_run(run, messages, sources))?;
    write_result(args.mode, sources, run, &diffs)?;

    // A diff or a plan has stdout to itself, so the findings go to stderr. Under -v, the changes are there already.
    if args.mode == (Mode::Diff { checks: true }) && !args.verbose {
        console.lines(outcomes::of_changes(run, sources))?;
    }
    if matches!(args.mode, Mode::Diff { .. } | Mode::Plan { .. }) {
        console.lines(outcomes::of_failures(run))?;
    }
    if run.is_gate && run.failures.is_empty() && io::stderr().is_terminal() {
        write_stderr(&format!("podstamp: {}\n", outcomes::of_gate(run)));
    }
    Ok(args.mode.checks() && findings_as_text(run, sources).next().is_some())
}

fn write_result(mode: Mode, sources: &[Source], run: &Run, diffs: &Diffs) -> Result<()> {
    match mode {
        Mode::Print => print(&manifests::whole(run, sources))?,
        Mode::InPlace => {
            let files = in_place::rewrite(sources, run)?;
            if io::stderr().is_terminal() {
                write_stderr(&format!("podstamp: {}\n", outcomes::count(run, files)));
            }
        }
        Mode::List(CheckFormat::Github) => print(&[findings::github(run, sources)])?,
        Mode::List(CheckFormat::Sarif) => print(&[findings::sarif(run, sources)])?,
        Mode::List(CheckFormat::Text) => {
            let lines: Vec<_> = findings_as_text(run, sources)
                .map(|line| line + "\n")
                .collect();
            print(&lines)?;
        }
        Mode::Diff { .. } => print(&diffs.texts)?,
        Mode::Plan { is_markdown, .. } => {
            let table = if is_markdown {
                plan::markdown(run, sources)
            } else {
                plan::of_run(run, sources)
            };
            print(&[table])?;
        }
    }
    Ok(())
}

fn findings_as_text(run: &Run, sources: &[Source]) -> impl Iterator<Item = String> {
    outcomes::of_changes(run, sources).chain(outcomes::of_failures(run))
}
