//! The command line. Help, completions and the man page all come from here.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::path::PathBuf;

use bytesize::{ByteSize, GIB};
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{ArgMatches, Args, ColorChoice, Parser, Subcommand};
use glob::Pattern;

use super::flags::Flags;
use super::help;
use super::mode::Mode;
use crate::config::parse_exclusion;
use crate::diagnostic::Topic;
use crate::files::argument::is_stdin;
use crate::files::reader::DEFAULT_LIMIT;

/// Puts annotations and labels on Kubernetes pod templates, and leaves every other byte alone
#[derive(Parser)]
#[command(name = "podstamp", version, after_help = help::EXAMPLES, args_conflicts_with_subcommands = true, max_term_width = 110)]
// `F` brings the flags of the table of options. With `()` in its place, they are not defined.
pub struct Cli<F: Args = Flags> {
    #[command(subcommand)]
    pub command: Option<Command>,

    #[command(flatten)]
    pub filter: FilterArgs<F>,

    /// When to colour messages and diffs; NO_COLOR turns `auto` off
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        help_heading = "Messages"
    )]
    pub color: ColorChoice,

    /// Also append messages to a file; Helm 4 discards a post-renderer's stderr
    #[arg(long, global = true, value_name = "FILE", value_parser = side_file(), help_heading = "Messages")]
    pub log_file: Option<PathBuf>,
}

#[derive(Args)]
pub struct FilterArgs<F: Args = Flags> {
    #[command(flatten)]
    pub inputs: InputArgs,

    /// Read rules and custom kinds from a podstamp/v1 Config; it repeats, and the flags form one last rule
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    pub config: Vec<PathBuf>,

    #[command(flatten)]
    pub flags: F,

    #[command(flatten)]
    pub mode: Mode,

    /// Write each resource's outcome and the messages as JSON; it replaces only an earlier report
    #[arg(long, value_name = "FILE", value_parser = side_file(), help_heading = "Output")]
    pub report: Option<PathBuf>,

    /// Print every message, each workload's outcome, and each changed key with its value and origin, on stderr
    #[arg(short, long, help_heading = "Messages")]
    pub verbose: bool,
}

#[derive(Args)]
pub struct InputArgs {
    /// Files, folders or globs; `-` or none reads stdin
    #[arg(value_name = "PATH", help_heading = "Input")]
    pub paths: Vec<PathBuf>,

    /// The same as PATH
    #[arg(short, long, value_name = "PATH", help_heading = "Input")]
    filename: Vec<PathBuf>,

    /// Refuse more input than this
    #[arg(long, value_name = "SIZE", default_value = format!("{} GiB", DEFAULT_LIMIT.as_u64() / GIB), help_heading = "Input")]
    pub max_input_size: ByteSize,
}

impl InputArgs {
    /// Whether the run would wait for the user to type manifests.
    pub fn would_read_terminal(&self) -> bool {
        self.paths.is_empty() && io::stdin().is_terminal()
    }

    pub fn paths_or_stdin(&self) -> Vec<PathBuf> {
        if self.paths.is_empty() {
            vec![PathBuf::from("-")]
        } else {
            self.paths.clone()
        }
    }

    /// Merges `-f` into `paths`, in the order in which they were typed.
    pub fn merge_paths(&mut self, matches: &ArgMatches) {
        let positions_of = |id| matches.indices_of(id).into_iter().flatten();
        let mut by_position = BTreeMap::new();
        by_position.extend(positions_of("paths").zip(self.paths.drain(..)));
        by_position.extend(positions_of("filename").zip(self.filename.drain(..)));
        self.paths = by_position.into_values().collect();
    }
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Print where each known kind keeps its pods' metadata
    Kinds {
        /// Include the custom kinds of this config
        #[arg(long, value_name = "FILE")]
        config: Vec<PathBuf>,
    },
    /// Print the operands that OperandConfigs make of ClusterServiceVersions' examples
    Operands(OperandsArgs),
    /// Apply the same rules as an admission webhook (needs the cargo feature `webhook`)
    Serve(ServeArgs),
    /// Write a Helm 4 post-renderer plugin named podstamp, with a copy of this program
    HelmPlugin {
        /// A new or empty folder, or one that this command wrote before
        dir: PathBuf,
    },
    /// Print a completion script
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
}

#[derive(Args)]
pub struct OperandsArgs {
    #[command(flatten)]
    pub inputs: InputArgs,

    /// Leave out the files and folders whose name or path matches
    #[arg(long, value_name = "GLOB", value_parser = parse_exclusion, help_heading = "Input")]
    pub exclude: Vec<Pattern>,

    /// Turn warnings into errors
    #[arg(long, help_heading = "Messages")]
    pub strict: bool,

    /// Silence the warnings whose first line ends in [NAME]
    #[allow(rustdoc::broken_intra_doc_links, reason = "the brackets are help text")]
    #[arg(long, value_name = "NAME", help_heading = "Messages")]
    pub allow: Vec<Topic>,
}

#[derive(Args)]
pub struct ServeArgs {
    /// The address to listen on
    #[arg(long, value_name = "ADDRESS", default_value = "0.0.0.0:8443")]
    pub listen: SocketAddr,

    /// The certificate chain, as PEM; it is reloaded when it changes
    #[arg(long, value_name = "FILE", required = cfg!(feature = "webhook"))]
    pub tls_cert: Option<PathBuf>,

    /// The private key, as PEM
    #[arg(long, value_name = "FILE", required = cfg!(feature = "webhook"))]
    pub tls_key: Option<PathBuf>,

    /// Apply the rules and custom kinds of a podstamp/v1 Config
    #[arg(long, value_name = "FILE")]
    pub config: Vec<PathBuf>,

    /// Create a KeptnAppCreationRequest for new Pods in namespaces that enable Keptn
    #[arg(long)]
    pub keptn: bool,
}

/// Parses the path of the report or the log.
fn side_file() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        if is_stdin(&path) {
            return Err("stdout is for the manifests; name a file");
        }
        Ok(path)
    })
}
