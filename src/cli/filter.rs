//! The main command: read everything, decide everything, and only then write.

use std::fs;
use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Result, bail};

use super::args::FilterArgs;
use super::console::{Console, print};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Source};
use crate::files::argument::is_stdin;
use crate::files::reader::{Inputs, Purpose, Reader, files_named_by};
use crate::files::side_file::SideFiles;
use crate::files::{failure, in_place};
use crate::output::{diff, outcomes, plan, report, stream};
use crate::release::Destination;
use crate::run::{Interest, Job, Run};

/// Returns whether `--check` found changes.
pub fn run(args: &FilterArgs, side_files: &SideFiles, console: &mut Console) -> Result<bool> {
    let result = decide(args, side_files).and_then(|(sources, run)| deliver(args, &sources, run, side_files, console));
    if let (Err(error), Some(path)) = (&result, side_files.report()) {
        // An earlier run's report must not pass for this one's. The run's own error is the one to show.
        let _ = write_report(path, &report::of_failure(&failure::causes(error)));
    }
    result
}

fn write_report(path: &Path, text: &str) -> Result<(), Diagnostic> {
    fs::write(path, text).map_err(|error| failure::of_file(path, "write the report", &error))
}

/// The config and the flags. Even if this fails, the side files know whether they are inputs.
fn settings(args: &FilterArgs, reader: &mut Reader<'_>, side_files: &SideFiles) -> Result<(Config, Config)> {
    let mut read = || -> Result<_> {
        let (flags, config) = (args.flags.to_config(), reader.configs(&args.config));
        let flags = flags?;
        side_files.refuse_among(args.inputs.paths_or_stdin().iter().chain(files_named_by(&flags)))?;
        Ok((config?, flags))
    };
    read().inspect_err(|_| side_files.spare_any_in_arguments(&std::env::args_os().collect::<Vec<_>>()))
}

/// A failed KRM run may not have come to the files that its `functionConfig` names.
fn spare_any_in_function_config(sources: &[Source], side_files: &SideFiles) {
    if let [Source { path: None, bytes, .. }] = sources
        && let Some(start) = memchr::memmem::find(bytes, b"functionConfig")
    {
        side_files.spare_any_in_config(&bytes[start..], Path::new(""));
    }
}

fn decide(args: &FilterArgs, side_files: &SideFiles) -> Result<(Vec<Source>, Run)> {
    let mut reader = Reader::new(args.inputs.max_input_size, side_files);
    let (config, flags) = settings(args, &mut reader, side_files)?;
    let mut all = config.clone();
    all.extend(flags.clone());
    // A function's config, which comes on stdin, may bring more variables.
    if !args.inputs.paths_or_stdin().iter().all(|path| is_stdin(path)) || std::io::stdin().is_terminal() {
        all.check_vars()?;
    }
    let paths = &args.inputs.paths;
    if args.in_place && (paths.is_empty() || paths.iter().any(|path| is_stdin(path))) {
        bail!(failure::with_help("--in-place cannot edit stdin", "name the files or their folder"));
    }
    if args.in_place && all.rules.iter().any(|rule| !rule.preserve_from.is_empty()) {
        bail!(failure::with_help(
            "--in-place cannot be combined with --preserve-from, which would store the cluster's annotations in the files",
            "pipe the output to the cluster instead",
        ));
    }

    if args.in_place && all.rules.iter().any(|rule| !rule.live.is_empty()) {
        bail!(failure::with_help(
            "--in-place cannot be combined with --live, which would store the cluster's values in the files",
            "pipe the output to the cluster instead",
        ));
    }

    let purpose =
        if args.in_place || args.check || args.diff || args.plan { Purpose::FileByFile } else { Purpose::Stream };
    let Inputs { sources, context, notes, .. } =
        reader.manifests(&args.inputs.paths_or_stdin(), [&flags.exclude, &config.exclude], purpose)?;
    let interest = match args {
        // A diff has to know where the Secrets are.
        FilterArgs { report: Some(_), .. } | FilterArgs { diff: true, .. } => Interest::Everything,
        FilterArgs { verbose: true, .. } | FilterArgs { plan: true, .. } => Interest::Workloads,
        FilterArgs { check: true, .. } => Interest::Changes,
        _ => Interest::Nothing,
    };
    let destination = if purpose == Purpose::FileByFile { Destination::Files } else { Destination::Stream };
    let (is_plan, lists_failures) = (args.plan, args.check);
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
    let run = job.run(&mut reader).inspect_err(|_| spare_any_in_function_config(&sources, side_files))?;
    Ok((sources, run))
}

fn deliver(
    args: &FilterArgs,
    sources: &[Source],
    mut run: Run,
    side_files: &SideFiles,
    console: &mut Console,
) -> Result<bool> {
    let (diffs, warnings) =
        if args.diff { diff::of_run(&run, sources, console.colours_stdout())? } else { Default::default() };
    run.messages.add(warnings);
    let (run, messages) = (&run, run.messages.judge()?);

    // A log or a report that cannot be written stops the run while nothing has changed yet.
    console.open_log(side_files)?;
    if let Some(path) = side_files.report() {
        write_report(path, &report::of_run(run, messages, sources))?;
    }
    console.report(messages);
    if args.verbose {
        console.lines(outcomes::of_workloads(run, sources));
    }
    if args.in_place {
        in_place::rewrite(sources, run)?;
    } else if args.diff {
        print(&diffs)?;
        if args.check && !args.verbose {
            console.lines(outcomes::of_changes(run, sources));
        }
    } else if args.plan {
        print(&[plan::of_run(run, sources)])?;
    } else if args.check {
        print(&outcomes::of_changes(run, sources).map(|line| line + "\n").collect::<Vec<_>>())?;
    } else {
        print(&stream::whole(run, sources))?;
    }
    Ok(args.check && outcomes::of_changes(run, sources).next().is_some())
}
