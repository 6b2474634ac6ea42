//! The main command: read everything, decide everything, and only then write.

use std::io::{self, IsTerminal};

use anyhow::{Result, bail};

use super::args::FilterArgs;
use super::console::{Console, print, write_stderr};
use super::mode::{CheckFormat, Mode};
use crate::diagnostic::{Error, Source};
use crate::files::argument::is_stdin;
use crate::files::failure;
use crate::files::reader::{InputReader, Inputs, Purpose, files_named_by};
use crate::files::side_file::SideFiles;
use crate::job::Job;
use crate::output::{diff, findings, outcomes, plan, report, stream};
use crate::repository::in_place;
use crate::run::{Interest, Run};
use crate::stream::Destination;

/// Returns whether `--check` found a change or a failed requirement.
pub fn run(args: &FilterArgs, side_files: &SideFiles, console: &mut Console) -> Result<bool> {
    let (sources, run) = decide(args, side_files)?;
    deliver(args, &sources, run, side_files, console)
}

fn decide(args: &FilterArgs, side_files: &SideFiles) -> Result<(Vec<Source>, Run)> {
    let mut reader = InputReader::new(args.inputs.max_input_size, side_files);
    // The side files learn of every input that is known before any error is written to them.
    let (flags, paths) = (args.flags.to_config(), args.inputs.paths_or_stdin());
    let refused = side_files.refuse_among(
        paths
            .iter()
            .chain(&args.config)
            .chain(flags.iter().flat_map(files_named_by)),
    );
    let (config, flags) = (reader.configs(&args.config), refused.and(flags)?);
    let config = config?;
    let mut all = config.clone();
    all.extend(flags.clone());
    // A function's config, which comes on stdin, may bring more variables.
    if !paths.iter().all(|path| is_stdin(path)) || io::stdin().is_terminal() {
        all.check_vars()?;
    }
    if args.mode == Mode::InPlace {
        if paths.iter().any(|path| is_stdin(path)) {
            bail!(failure::with_help(
                "--in-place cannot edit stdin",
                "name the files or their folder"
            ));
        }
        if let Some(rule) = all
            .rules
            .iter()
            .find(|rule| !rule.preserve_from.is_empty() || !rule.live.is_empty())
        {
            let flag = if rule.preserve_from.is_empty() {
                "--live"
            } else {
                "--preserve-from"
            };
            bail!(failure::with_help(
                format!(
                    "--in-place cannot be combined with {flag}, which would store the cluster's values in the files"
                ),
                "pipe the output to the cluster instead",
            ));
        }
    }

    let (purpose, destination) = match args.mode {
        Mode::Print => (Purpose::Stream, Destination::Stream),
        _ => (Purpose::FileByFile, Destination::Files),
    };
    let Inputs {
        sources,
        context,
        notes,
        ..
    } = reader.manifests(&paths, [&flags.exclude, &config.exclude], purpose)?;
    let interest = match args.mode {
        _ if args.report.is_some() => Interest::Everything,
        // A diff has to know where the Secrets are.
        Mode::Diff { .. } => Interest::Everything,
        _ if args.verbose => Interest::Workloads,
        Mode::Plan { .. } => Interest::Workloads,
        Mode::List(_) => Interest::Changes,
        Mode::InPlace if io::stderr().is_terminal() => Interest::Changes,
        Mode::InPlace | Mode::Print => Interest::Nothing,
    };
    let (is_plan, lists_failures) = (matches!(args.mode, Mode::Plan { .. }), args.mode.checks());
    let job = Job {
        config,
        flags,
        sources: &sources,
        context: &context,
        destination,
        interest,
        is_plan,
        lists_failures,
        notes,
    };
    let run = job.run(&mut reader)?;
    Ok((sources, run))
}

fn deliver(
    args: &FilterArgs,
    sources: &[Source],
    mut run: Run,
    side_files: &SideFiles,
    console: &mut Console,
) -> Result<bool> {
    let (diffs, warnings) = match args.mode {
        Mode::Diff { .. } => diff::of_run(&run, sources, console.colours_stdout())?,
        _ => Default::default(),
    };
    run.messages.add(warnings);
    let run = &run;
    let failures = || {
        run.failures
            .iter()
            .map(|failure| failure.diagnostic.clone())
    };
    let messages = run
        .messages
        .judge()
        .map_err(|Error(warnings)| Error(failures().chain(warnings).collect()))?;

    // A log or a report that cannot be written stops the run while nothing has changed yet.
    console.open_log(side_files)?;
    console.report(messages)?;
    if args.verbose {
        console.lines(outcomes::of_workloads(run, sources))?;
    }
    side_files.write_report(|| report::of_run(run, messages, sources))?;

    let listed = || outcomes::of_changes(run, sources).chain(outcomes::of_failures(run));
    match args.mode {
        Mode::Print => print(&stream::whole(run, sources))?,
        Mode::InPlace => {
            let files = in_place::rewrite(sources, run)?;
            if io::stderr().is_terminal() {
                write_stderr(&format!("podstamp: {}\n", outcomes::count(run, files)));
            }
        }
        Mode::List(CheckFormat::Github) => print(&[findings::github(run, sources)])?,
        Mode::List(CheckFormat::Sarif) => print(&[findings::sarif(run, sources)])?,
        Mode::List(CheckFormat::Text) => {
            print(&listed().map(|line| line + "\n").collect::<Vec<_>>())?
        }
        Mode::Diff { checks } => {
            print(&diffs)?;
            let changes = outcomes::of_changes(run, sources).filter(|_| checks && !args.verbose);
            console.lines(changes.chain(outcomes::of_failures(run)))?;
        }
        Mode::Plan { is_markdown, .. } => {
            print(&[if is_markdown {
                plan::markdown(run, sources)
            } else {
                plan::of_run(run, sources)
            }])?;
            console.lines(outcomes::of_failures(run))?;
        }
    }
    Ok(args.mode.checks() && listed().next().is_some())
}
