//! What the command does with its result.

use clap::{ArgMatches, Args, Command, FromArgMatches};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Print,
    InPlace,
    /// `--check` by itself.
    List,
    Diff {
        checks: bool,
    },
    Plan {
        checks: bool,
    },
}

impl Mode {
    /// Whether a change or a failed requirement gives the status 1.
    pub fn checks(self) -> bool {
        matches!(self, Self::List | Self::Diff { checks: true } | Self::Plan { checks: true })
    }
}

#[derive(Args)]
struct ModeFlags {
    /// Rewrite the files that change instead of printing
    #[arg(short, long, conflicts_with_all = ["check", "diff", "plan"], help_heading = "Output")]
    in_place: bool,

    /// List what would change and each requirement that fails, and exit 1 if there is any
    #[arg(long, help_heading = "Output")]
    check: bool,

    /// Print a unified diff, for `patch -p0` or `git apply -p0`
    #[arg(long, help_heading = "Output")]
    diff: bool,

    /// Print which workloads the changes would restart, and which would refuse them
    #[arg(long, conflicts_with = "diff", help_heading = "Output")]
    plan: bool,
}

impl Args for Mode {
    fn augment_args(command: Command) -> Command {
        ModeFlags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Mode {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(match ModeFlags::from_arg_matches(matches)? {
            ModeFlags { in_place: true, .. } => Self::InPlace,
            ModeFlags { diff: true, check, .. } => Self::Diff { checks: check },
            ModeFlags { plan: true, check, .. } => Self::Plan { checks: check },
            ModeFlags { check: true, .. } => Self::List,
            _ => Self::Print,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|mode| *self = mode)
    }
}
