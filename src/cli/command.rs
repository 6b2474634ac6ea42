//! Parses the arguments, and runs the filter or a subcommand.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::error::{ContextKind, ContextValue};
use clap::{ColorChoice, CommandFactory, FromArgMatches, ValueEnum};
use glob::Pattern;

use super::args::{Cli, Command, InputArgs, ServeArgs};
use super::console::{Console, print, write_stderr};
use super::{filter, helm_plugin, help, kinds};
use crate::config::Config;
use crate::diagnostic::{Collector, Diagnostic, one_line};
use crate::files::failure;
use crate::files::reader::{DEFAULT_LIMIT, InputReader, Inputs, Purpose};
use crate::files::side_file::SideFiles;
use crate::operands;
use crate::output::report;
use crate::repository::in_place::interrupt;

#[derive(Clone, Copy)]
enum Status {
    Done = 0,
    WouldChange = 1,
    Failed = 2,
}

/// Runs the command with the arguments of this process. It is not part of the library's interface.
pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    let status = match parse(&arguments) {
        Ok(cli) => {
            let mut console = Console::new(cli.color, cli.command.is_none() && !cli.filter.verbose);
            let side_files = SideFiles::new(cli.filter.report.as_deref(), cli.log_file.as_deref());
            dispatch(cli, &side_files, &mut console)
                .unwrap_or_else(|error| fail(&error, &side_files, &mut console))
        }
        Err(error) => explain_usage(error, &arguments),
    };
    interrupt::obey_pending();
    ExitCode::from(status as u8)
}

/// Tells stderr, the log and the report, so that an earlier run's report does not pass for this one's.
fn fail(error: &anyhow::Error, side_files: &SideFiles, console: &mut Console) -> Status {
    let causes = failure::causes(error);
    let logged = console.open_log(side_files).and(console.errors(&causes));
    let reported = side_files
        .write_report(|| report::of_failure(&causes))
        .map_err(anyhow::Error::from);
    let others = [logged, reported]
        .into_iter()
        .filter_map(Result::err)
        .flat_map(|error| failure::causes(&error));
    let _ = console.errors(
        &others
            .filter(|other| !causes.contains(other))
            .collect::<Vec<_>>(),
    );
    Status::Failed
}

fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    let color =
        raw_value(arguments, "--color").and_then(|when| ColorChoice::from_str(when, true).ok());
    let mut command = Cli::command().color(color.unwrap_or_default());
    if !arguments
        .iter()
        .any(|word| word == "--help" || word == "help")
    {
        command = command.override_help(help::SHORT);
    }
    let matches = command.try_get_matches_from_mut(arguments)?;
    let mut cli = Cli::from_arg_matches(&matches).map_err(|error| error.format(&mut command))?;
    match (&mut cli.command, matches.subcommand()) {
        (Some(Command::Operands { inputs, .. }), Some((_, matches))) => inputs.merge_paths(matches),
        _ => cli.filter.inputs.merge_paths(&matches),
    }
    Ok(cli)
}

/// The value of a flag that governs how a usage error is shown, and so is needed before parsing.
fn raw_value<'a>(arguments: &'a [OsString], flag: &str) -> Option<&'a str> {
    let words = || {
        arguments
            .iter()
            .map(|argument| argument.to_str().unwrap_or_default())
    };
    let joined = words().find_map(|word| word.strip_prefix(flag)?.strip_prefix('='));
    joined.or_else(|| {
        words()
            .skip_while(|&word| word != flag)
            .nth(1)
            .filter(|value| !value.starts_with('-'))
    })
}

/// Prints a usage error, the help or the version.
fn explain_usage(mut error: clap::Error, arguments: &[OsString]) -> Status {
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue] {
        if let Some(ContextValue::String(echoed)) = error.get(kind) {
            error.insert(kind, ContextValue::String(one_line(echoed).into_owned()));
        }
    }
    let _ = error.print();
    if !error.use_stderr() {
        return Status::Done;
    }
    let log = SideFiles::new(
        None,
        raw_value(arguments, "--log-file")
            .filter(|&path| path != "-")
            .map(Path::new),
    );
    if let Ok(Some(log)) = log.open_log() {
        let _ = log.append(&format!("podstamp: {}", error.render()));
    }
    Status::Failed
}

fn dispatch(cli: Cli, side_files: &SideFiles, console: &mut Console) -> Result<Status> {
    if matches!(
        cli.command,
        Some(Command::HelmPlugin { .. } | Command::Completions { .. } | Command::Man)
    ) {
        side_files.check()?;
        console.open_log(side_files)?;
    }
    let lacks_input = |inputs: &InputArgs| inputs.paths.is_empty() && io::stdin().is_terminal();
    match cli.command {
        None if lacks_input(&cli.filter.inputs) => {
            write_stderr(&format!("{}\n\n", help::SHORT));
            anyhow::bail!("give manifests, as paths or on stdin")
        }
        None => {
            return Ok(if filter::run(&cli.filter, side_files, console)? {
                Status::WouldChange
            } else {
                Status::Done
            });
        }
        Some(Command::Operands { inputs, .. }) if lacks_input(&inputs) => {
            anyhow::bail!(
                "give an OperandConfig and its ClusterServiceVersions, as paths or on stdin"
            )
        }
        Some(Command::Operands {
            inputs,
            exclude,
            strict,
            allow,
        }) => print_operands(
            &inputs,
            &exclude,
            Collector::new(strict, &allow),
            side_files,
            console,
        )?,
        Some(Command::Kinds { config }) => {
            let config = InputReader::new(DEFAULT_LIMIT, side_files).configs(&config)?;
            side_files.check()?;
            console.open_log(side_files)?;
            print(&[kinds::table(&config.kinds)])?
        }
        Some(Command::Serve(args)) => {
            let refused =
                side_files.refuse_among([&args.tls_cert, &args.tls_key].into_iter().flatten());
            let config = InputReader::new(DEFAULT_LIMIT, side_files).configs(&args.config);
            refused?;
            console.open_log(side_files)?;
            serve(args, config, console)?
        }
        Some(Command::HelmPlugin { dir }) => print(&[helm_plugin::write(&dir)?])?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "podstamp", &mut script);
            print(&[script])?;
        }
        Some(Command::Man) => {
            let mut page = Vec::new();
            clap_mangen::Man::new(Cli::command()).render(&mut page)?;
            print(&[page])?;
        }
    }
    Ok(Status::Done)
}

fn print_operands(
    inputs: &InputArgs,
    exclude: &[Pattern],
    mut collector: Collector,
    side_files: &SideFiles,
    console: &mut Console,
) -> Result<()> {
    let Inputs { sources, notes, .. } = InputReader::new(inputs.max_input_size, side_files)
        .manifests(&inputs.paths_or_stdin(), [exclude, &[]], Purpose::Lookup)?;
    console.open_log(side_files)?;
    let (stream, messages) = operands::render(&sources)?;
    collector.add(notes.into_iter().chain(messages));
    console.report(collector.judge()?)?;
    print(&[stream])
}

#[cfg(feature = "webhook")]
fn serve(args: ServeArgs, config: Result<Config, Diagnostic>, console: &Console) -> Result<()> {
    let options = crate::webhook::Options {
        listen: args.listen,
        certificate: args.tls_cert.unwrap_or_default(),
        key: args.tls_key.unwrap_or_default(),
        config: config?,
        keptn: args.keptn,
    };
    let console = console.clone();
    // A server that stopped for its log would block the cluster's changes.
    let log = move |message: &str| {
        if let Err(error) = console.lines([format!("podstamp: {message}")]) {
            let _ = console.errors(&failure::causes(&error));
        }
    };
    crate::webhook::serve(options, Box::new(log))
}

#[cfg(not(feature = "webhook"))]
fn serve(_: ServeArgs, _: Result<Config, Diagnostic>, _: &Console) -> Result<()> {
    let help = "build one with `cargo install --locked --features webhook --path .`";
    Err(failure::with_help("this build has no webhook", help).into())
}
