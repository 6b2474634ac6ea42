//! Runs a subcommand. Each opens the log once it knows that the log is none of its inputs.

use anyhow::{Result, bail};
use clap::CommandFactory;

use super::args::{Cli, Command, OperandsArgs, ServeArgs};
use super::console::{Console, print};
use super::{helm_plugin, help, kinds};
use crate::config::Config;
use crate::diagnostic::{Collector, Diagnostic};
use crate::files::exclusion::ExcludePatterns;
use crate::files::failure;
use crate::files::reader::{DEFAULT_LIMIT, InputReader, Purpose};
use crate::files::side_file::SideFiles;
use crate::operands;

pub fn run(command: Command, side_files: &SideFiles, console: &mut Console) -> Result<()> {
    match command {
        Command::Operands(args) => print_operands(&args, side_files, console),
        Command::Kinds { config } => {
            let config = InputReader::new(DEFAULT_LIMIT, side_files).configs(&config)?;
            open_log(side_files, console)?;
            print(&[kinds::table(&config.kinds)])
        }
        Command::Serve(args) => {
            // The side files learn of every input before an error is written to them.
            let tls_files = [&args.tls_cert, &args.tls_key].into_iter().flatten();
            let refused = side_files.refuse_among(tls_files);
            let config = InputReader::new(DEFAULT_LIMIT, side_files).configs(&args.config);
            refused?;
            console.open_log(side_files)?;
            serve(args, config, console)
        }
        Command::HelmPlugin { dir } => {
            open_log(side_files, console)?;
            print(&[helm_plugin::write(&dir)?])
        }
        Command::Completions { shell } => {
            open_log(side_files, console)?;
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut <Cli>::command(), "podstamp", &mut script);
            print(&[script])
        }
        Command::Man => {
            open_log(side_files, console)?;
            let mut page = Vec::new();
            clap_mangen::Man::new(help::with_rare_things_last(<Cli>::command()))
                .render(&mut page)?;
            print(&[page])
        }
    }
}

fn open_log(side_files: &SideFiles, console: &mut Console) -> Result<()> {
    side_files.check()?;
    console.open_log(side_files)
}

fn print_operands(
    args: &OperandsArgs,
    side_files: &SideFiles,
    console: &mut Console,
) -> Result<()> {
    if args.inputs.would_read_terminal() {
        bail!("give an OperandConfig and its ClusterServiceVersions, as paths or on stdin");
    }
    let mut reader = InputReader::new(args.inputs.max_input_size, side_files);
    let paths = args.inputs.paths_or_stdin();
    let exclude = ExcludePatterns {
        of_flags: &args.exclude,
        of_configs: &[],
    };
    let inputs = reader.manifests(&paths, exclude, Purpose::Lookup)?;
    console.open_log(side_files)?;

    let (stream, messages) = operands::render(&inputs.sources)?;
    let mut collector = Collector::new(args.strict, &args.allow);
    collector.add(inputs.notes);
    collector.add(messages);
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
