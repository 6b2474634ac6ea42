//! Spells the table of options as flags.

use clap::builder::{PossibleValuesParser, ValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::config::{Config, Definition, Flag, OPTIONS, RuleBuilder, Takes};
use crate::diagnostic::Diagnostic;
use crate::k8s::flag_name;
use crate::yaml::Problem;

/// The values of the flags that were given, in the order of the table.
#[derive(Default)]
pub struct Flags(Vec<(&'static Definition, String)>);

fn with_flags() -> impl Iterator<Item = &'static Definition> {
    OPTIONS.iter().filter(|option| option.flag != Flag::None)
}

fn long_name(option: &Definition) -> String {
    if let Flag::Named(name) = option.flag {
        name.to_owned()
    } else {
        flag_name(option.key)
    }
}

fn to_arg(option: &'static Definition) -> Arg {
    let short = if let Flag::WithShort(short) = option.flag {
        Some(short)
    } else {
        None
    };
    let arg = Arg::new(option.key)
        .long(long_name(option))
        .short(short)
        .help(option.help)
        .help_heading(option.heading);
    // A value that is wrong by itself is a usage error.
    let checked = ValueParser::new(|text: &str| {
        (option.set)(&mut RuleBuilder::for_flags(&mut Config::default()), text)
            .map(|()| text.to_owned())
    });
    match option.takes {
        Takes::Switch => arg.action(ArgAction::SetTrue),
        Takes::Mode(modes) => {
            let optional = arg.value_name("MODE").num_args(0..=1).require_equals(true);
            optional
                .default_missing_value(modes[0])
                .value_parser(PossibleValuesParser::new(modes))
        }
        Takes::Choice(name, choices) => arg
            .value_name(name)
            .value_parser(PossibleValuesParser::new(choices)),
        Takes::One(name) => arg.value_name(name).value_parser(checked),
        Takes::Many(name) => arg
            .value_name(name)
            .action(ArgAction::Append)
            .value_parser(checked),
        Takes::Templates(name) => arg.value_name(name).action(ArgAction::Append),
    }
}

impl Args for Flags {
    fn augment_args(command: Command) -> Command {
        command.args(with_flags().map(to_arg))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self::default();
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for option in with_flags() {
            match option.takes {
                Takes::Switch => self.0.extend(
                    matches
                        .get_flag(option.key)
                        .then(|| (option, "true".to_owned())),
                ),
                _ => self.0.extend(
                    matches
                        .get_many(option.key)
                        .into_iter()
                        .flatten()
                        .cloned()
                        .map(|it| (option, it)),
                ),
            }
        }
        Ok(())
    }
}

impl Flags {
    /// A config whose one rule is these flags.
    pub fn to_config(&self) -> Result<Config, Diagnostic> {
        let mut config = Config::default();
        let mut builder = RuleBuilder::for_flags(&mut config);
        for (option, text) in &self.0 {
            (option.set)(&mut builder, text)
                .map_err(|cause| Problem::new(format!("--{}: {cause}", long_name(option))))?;
        }
        let rule = builder.rule;
        Ok(Config {
            rules: vec![rule],
            ..config
        })
    }
}
