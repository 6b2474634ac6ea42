//! Parses the arguments, and runs the filter or a subcommand.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::Result;
use clap::error::{ContextKind, ContextValue};
use clap::{ColorChoice, CommandFactory, FromArgMatches, ValueEnum};
use glob::Pattern;

use super::args::{Cli, Command, InputArgs, ServeArgs};
use super::console::{Console, print};
use super::{filter, helm_plugin, kinds};
use crate::config::Config;
use crate::diagnostic::{Collector, Diagnostic, one_line};
use crate::files::reader::{Inputs, Purpose, Reader};
use crate::files::side_file::SideFiles;
use crate::files::size::Size;
use crate::files::{failure, interrupt, side_file};
use crate::operands;

const SHORT_HELP: &str = "\
podstamp reads Kubernetes manifests on stdin or from paths, and prints them with pod annotations added.

  kbld -f k8s/ | podstamp --image-tags
  podstamp --annotate team=core k8s/

`podstamp --help` lists every flag.";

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
            let mut console = Console::new(cli.color);
            let side_files = SideFiles::new(cli.filter.report.as_deref(), cli.log_file.as_deref());
            dispatch(cli, &side_files, &mut console).unwrap_or_else(|error| {
                // The run's own error is the one to show.
                let _ = console.open_log(&side_files);
                console.errors(&failure::causes(&error));
                Status::Failed
            })
        }
        Err(error) => explain_usage(error, &arguments),
    };
    interrupt::obey_pending();
    ExitCode::from(status as u8)
}

fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    let color = raw_value(arguments, "--color").and_then(|when| ColorChoice::from_str(when, true).ok());
    let matches = Cli::command().color(color.unwrap_or_default()).try_get_matches_from(arguments)?;
    let mut cli = Cli::from_arg_matches(&matches)?;
    match (&mut cli.command, matches.subcommand()) {
        (Some(Command::Operands { inputs, .. }), Some((_, matches))) => inputs.merge_paths(matches),
        _ => cli.filter.inputs.merge_paths(&matches),
    }
    Ok(cli)
}

/// The value of a flag that governs how a usage error is shown, and so is needed before parsing.
fn raw_value<'a>(arguments: &'a [OsString], flag: &str) -> Option<&'a str> {
    let words = || arguments.iter().map(|argument| argument.to_str().unwrap_or_default());
    let joined = words().find_map(|word| word.strip_prefix(flag)?.strip_prefix('='));
    joined.or_else(|| words().skip_while(|&word| word != flag).nth(1).filter(|value| !value.starts_with('-')))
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
    let mut console = Console::new(ColorChoice::Never);
    let log = raw_value(arguments, "--log-file").and_then(|path| side_file::parse(path.into()).ok());
    let side_files = SideFiles::new(None, log.as_deref());
    side_files.spare_any_in_arguments(arguments);
    if console.open_log(&side_files).is_ok() {
        console.log(&format!("podstamp: {}", error.render()));
    }
    Status::Failed
}

fn dispatch(cli: Cli, side_files: &SideFiles, console: &mut Console) -> Result<Status> {
    if matches!(cli.command, Some(Command::HelmPlugin { .. } | Command::Completions { .. } | Command::Man)) {
        console.open_log(side_files)?;
    }
    let lacks_input = |inputs: &InputArgs| inputs.paths.is_empty() && io::stdin().is_terminal();
    match cli.command {
        None if lacks_input(&cli.filter.inputs) => {
            console.open_log(side_files)?;
            console.lines(SHORT_HELP.lines());
            return Ok(Status::Failed);
        }
        None => {
            return Ok(if filter::run(&cli.filter, side_files, console)? { Status::WouldChange } else { Status::Done });
        }
        Some(Command::Operands { inputs, .. }) if lacks_input(&inputs) => {
            anyhow::bail!("give an OperandConfig and its ClusterServiceVersions, as paths or on stdin")
        }
        Some(Command::Operands { inputs, exclude, strict, allow }) => {
            print_operands(&inputs, &exclude, Collector::new(strict, &allow), side_files, console)?
        }
        Some(Command::Kinds { config }) => {
            let config = Reader::new(Size::default(), side_files).configs(&config)?;
            console.open_log(side_files)?;
            print(&[kinds::table(&config.kinds)])?
        }
        Some(Command::Serve(args)) => {
            let refused = side_files.refuse_among([&args.tls_cert, &args.tls_key].into_iter().flatten());
            let config = Reader::new(Size::default(), side_files).configs(&args.config);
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
    let Inputs { sources, notes, .. } = Reader::new(inputs.max_input_size, side_files).manifests(
        &inputs.paths_or_stdin(),
        [exclude, &[]],
        Purpose::Lookup,
    )?;
    console.open_log(side_files)?;
    let (stream, messages) = operands::render(&sources)?;
    collector.add(notes.into_iter().chain(messages));
    console.report(collector.judge()?);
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
    crate::webhook::serve(options, Box::new(move |message| console.lines([format!("podstamp: {message}")])))
}

#[cfg(not(feature = "webhook"))]
fn serve(_: ServeArgs, _: Result<Config, Diagnostic>, _: &Console) -> Result<()> {
    let help = "build one with `cargo install --locked --features webhook --path .`";
    Err(failure::with_help("this build has no webhook", help).into())
}
