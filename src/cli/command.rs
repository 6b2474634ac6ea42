//! Runs the filter or a subcommand, and turns the result into an exit status.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, bail};

use super::args::{Cli, FilterArgs};
use super::console::{Console, Repeats, write_stderr};
use super::{filter, help, parsing, subcommands};
use crate::files::failure;
use crate::files::side_file::SideFiles;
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
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let status = match parsing::parse(&arguments) {
        Ok(cli) => run(cli),
        Err(help_or_version) if !help_or_version.use_stderr() => {
            let _ = help_or_version.print();
            Status::Done
        }
        Err(error) => {
            parsing::report_usage_error(error, &arguments);
            Status::Failed
        }
    };
    interrupt::obey_pending();
    ExitCode::from(status as u8)
}

fn run(cli: Cli) -> Status {
    let repeats = if cli.command.is_none() && !cli.filter.verbose {
        Repeats::Folded
    } else {
        Repeats::Shown
    };
    let mut console = Console::new(cli.color, repeats);
    let side_files = SideFiles::new(cli.filter.report.as_deref(), cli.log_file.as_deref());
    let result = match cli.command {
        None => run_filter(&cli.filter, &side_files, &mut console),
        Some(command) => {
            subcommands::run(command, &side_files, &mut console).map(|()| Status::Done)
        }
    };
    match result {
        Ok(status) => status,
        Err(error) => {
            report_failure(&error, &side_files, &mut console);
            Status::Failed
        }
    }
}

fn run_filter(args: &FilterArgs, side_files: &SideFiles, console: &mut Console) -> Result<Status> {
    if args.inputs.would_read_terminal() {
        write_stderr(&format!("{}\n\n", help::SHORT));
        bail!("give manifests, as paths or on stdin");
    }
    if filter::run(args, side_files, console)? {
        Ok(Status::WouldChange)
    } else {
        Ok(Status::Done)
    }
}

/// Tells stderr, the log and the report, so that an earlier run's report does not pass for this one's.
fn report_failure(error: &anyhow::Error, side_files: &SideFiles, console: &mut Console) {
    let causes = failure::causes(error);
    let opened = console.open_log(side_files);
    let logged = console.errors(&causes);

    let mut further_errors = Vec::new();
    if let Err(error) = opened.and(logged) {
        further_errors.extend(failure::causes(&error));
    }
    if let Err(error) = side_files.write_report(|| report::of_failure(&causes)) {
        further_errors.push(error);
    }
    further_errors.retain(|error| !causes.contains(error));
    let _ = console.errors(&further_errors);
}
