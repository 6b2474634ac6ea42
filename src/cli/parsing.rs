//! Parses the command line, and reports a usage error.

use std::ffi::OsString;
use std::path::Path;

use clap::error::{ContextKind, ContextValue};
use clap::{ColorChoice, CommandFactory, FromArgMatches, ValueEnum};

use super::args::{Cli, Command};
use super::{flags, help};
use crate::diagnostic::one_line;
use crate::files::side_file::SideFiles;

/// clap also returns the help and the version as errors.
pub fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    // Defining every flag would take longer than stamping one workload, so the first try defines
    // only the typed ones from the table of options. Help and errors need them all.
    let short_command = Cli::<()>::command().args(flags::typed_in(arguments));
    parse_with(short_command, arguments)
        .or_else(|_| parse_with(whole_command(arguments), arguments))
}

fn whole_command(arguments: &[OsString]) -> clap::Command {
    let mut command = <Cli>::command();
    if let Some(when) = raw_value(arguments, "--color")
        && let Ok(color) = ColorChoice::from_str(when, true)
    {
        command = command.color(color);
    }
    let wants_long_help = arguments
        .iter()
        .any(|word| word == "--help" || word == "help");
    if wants_long_help {
        command = help::with_rare_things_last(command);
    } else {
        command = command.override_help(help::SHORT);
    }
    command
}

fn parse_with(mut command: clap::Command, arguments: &[OsString]) -> Result<Cli, clap::Error> {
    let matches = command.try_get_matches_from_mut(arguments)?;
    let mut cli = <Cli>::from_arg_matches(&matches).map_err(|error| error.format(&mut command))?;
    if let Some(Command::Operands(args)) = &mut cli.command
        && let Some((_, matches)) = matches.subcommand()
    {
        args.inputs.merge_paths(matches);
    } else {
        cli.filter.inputs.merge_paths(&matches);
    }
    Ok(cli)
}

/// Prints it, and appends it to the log.
pub fn report_usage_error(mut error: clap::Error, arguments: &[OsString]) {
    // clap repeats what was typed, which may hold a line break or an escape sequence.
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue] {
        if let Some(ContextValue::String(typed)) = error.get(kind) {
            error.insert(kind, ContextValue::String(one_line(typed).into_owned()));
        }
    }
    let _ = error.print();

    let log_path = raw_value(arguments, "--log-file").filter(|&path| path != "-");
    let side_files = SideFiles::new(None, log_path.map(Path::new));
    if let Ok(Some(log)) = side_files.open_log() {
        let _ = log.append(&format!("podstamp: {}", error.render()));
    }
}

/// The value of a flag that governs how a usage error is shown, and so is needed even if parsing fails.
fn raw_value<'a>(arguments: &'a [OsString], flag: &str) -> Option<&'a str> {
    for word in arguments.iter().filter_map(|word| word.to_str()) {
        if let Some(rest) = word.strip_prefix(flag)
            && let Some(value) = rest.strip_prefix('=')
        {
            return Some(value);
        }
    }
    let position = arguments.iter().position(|word| word == flag)?;
    let value = arguments.get(position + 1)?.to_str().unwrap_or_default();
    if value.starts_with('-') {
        return None;
    }
    Some(value)
}
