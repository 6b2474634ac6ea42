//! What the command does with its result.

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command, FromArgMatches, ValueEnum};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Print,
    InPlace,
    /// `--check` by itself.
    List(CheckFormat),
    Diff {
        checks: bool,
    },
    Plan {
        checks: bool,
        is_markdown: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CheckFormat {
    Text,
    Github,
    Sarif,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Github,
    Sarif,
    Markdown,
}

impl Mode {
    /// Whether a change or a failed requirement gives the status 1.
    pub fn checks(self) -> bool {
        matches!(
            self,
            Self::List(_) | Self::Diff { checks: true } | Self::Plan { checks: true, .. }
        )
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

    /// With --check, `github` prints workflow commands and `sarif` a SARIF log; with --plan, `markdown` prints a table
    #[arg(long, default_value = "text", help_heading = "Output")]
    format: Format,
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
        ModeFlags::from_arg_matches(matches)?
            .to_mode()
            .map_err(|message| clap::Error::raw(ErrorKind::ArgumentConflict, message))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl ModeFlags {
    fn to_mode(&self) -> Result<Mode, &'static str> {
        let only_checks = self.check && !self.diff && !self.plan;
        match self.format {
            Format::Text => Ok(self.text_mode()),
            Format::Github if only_checks => Ok(Mode::List(CheckFormat::Github)),
            Format::Github => Err("--format github needs --check, without --diff or --plan"),
            Format::Sarif if only_checks => Ok(Mode::List(CheckFormat::Sarif)),
            Format::Sarif => Err("--format sarif needs --check, without --diff or --plan"),
            Format::Markdown if self.plan => Ok(Mode::Plan {
                checks: self.check,
                is_markdown: true,
            }),
            Format::Markdown => Err("--format markdown needs --plan"),
        }
    }

    fn text_mode(&self) -> Mode {
        let checks = self.check;
        if self.in_place {
            Mode::InPlace
        } else if self.diff {
            Mode::Diff { checks }
        } else if self.plan {
            Mode::Plan {
                checks,
                is_markdown: false,
            }
        } else if checks {
            Mode::List(CheckFormat::Text)
        } else {
            Mode::Print
        }
    }
}
