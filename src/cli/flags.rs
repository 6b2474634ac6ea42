//! Spells the table of options as flags.

use std::ffi::OsString;

use clap::builder::{PossibleValuesParser, ValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::config::{Config, Definition, Flag, OPTIONS, RuleBuilder, Takes};
use crate::diagnostic::Diagnostic;
use crate::k8s::flag_name;
use crate::yaml::Problem;

/// The flags that were given, in the order of the table.
#[derive(Default)]
pub struct Flags(Vec<GivenFlag>);

struct GivenFlag {
    option: &'static Definition,
    value: String,
}

impl Flags {
    /// A config whose one rule is these flags.
    pub fn to_config(&self) -> Result<Config, Diagnostic> {
        let mut config = Config::default();
        let mut builder = RuleBuilder::for_flags(&mut config);
        for GivenFlag { option, value } in &self.0 {
            if let Err(cause) = (option.set)(&mut builder, value) {
                return Err(Problem::new(format!("--{}: {cause}", long_name(option))).into());
            }
        }
        config.rules = vec![builder.rule];
        Ok(config)
    }
}

impl Args for Flags {
    fn augment_args(command: Command) -> Command {
        command.args(options_with_flags().map(to_arg))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self::default();
        flags.update_from_arg_matches(matches)?;
        Ok(flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for option in options_with_flags() {
            // A flag that was not typed may not even be defined.
            if !matches.try_contains_id(option.key).unwrap_or(false) {
                continue;
            }
            if let Takes::Switch = option.takes {
                if matches.get_flag(option.key) {
                    let value = "true".to_owned();
                    self.0.push(GivenFlag { option, value });
                }
            } else if let Some(values) = matches.get_many::<String>(option.key) {
                for value in values.cloned() {
                    self.0.push(GivenFlag { option, value });
                }
            }
        }
        Ok(())
    }
}

/// The definitions of the flags that `arguments` seem to use. One too many does no harm.
pub fn typed_in(arguments: &[OsString]) -> Vec<Arg> {
    let mut long_names = Vec::new();
    let mut letters = String::new();
    for word in arguments.iter().filter_map(|word| word.to_str()) {
        if let Some(long) = word.strip_prefix("--") {
            let name = long.split('=').next().unwrap_or(long);
            long_names.push(name.replace('-', ""));
        } else if let Some(short) = word.strip_prefix('-') {
            letters.push_str(short);
        }
    }
    // Without its dashes, `--image-tags` differs from the key `imageTags` only in case.
    let has_long = |name: &str| {
        long_names
            .iter()
            .any(|typed| typed.eq_ignore_ascii_case(name))
    };
    let is_typed = |option: &&Definition| match option.flag {
        Flag::Named(name) => has_long(&name.replace('-', "")),
        Flag::WithShort(letter) => letters.contains(letter) || has_long(option.key),
        _ => has_long(option.key),
    };
    options_with_flags().filter(is_typed).map(to_arg).collect()
}

fn options_with_flags() -> impl Iterator<Item = &'static Definition> {
    OPTIONS.iter().filter(|option| option.flag != Flag::None)
}

fn long_name(option: &Definition) -> String {
    match option.flag {
        Flag::Named(name) => name.to_owned(),
        _ => flag_name(option.key),
    }
}

fn to_arg(option: &'static Definition) -> Arg {
    let mut arg = Arg::new(option.key)
        .long(long_name(option))
        .help(option.help)
        .help_heading(option.heading);
    if let Flag::WithShort(short) = option.flag {
        arg = arg.short(short);
    }
    match option.takes {
        Takes::Switch => arg.action(ArgAction::SetTrue),
        Takes::Mode(modes) => arg
            .value_name("MODE")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value(modes[0])
            .value_parser(PossibleValuesParser::new(modes)),
        Takes::Choice(name, choices) => arg
            .value_name(name)
            .value_parser(PossibleValuesParser::new(choices)),
        Takes::One(name) => arg.value_name(name).value_parser(checking_parser(option)),
        Takes::Many(name) => arg
            .value_name(name)
            .action(ArgAction::Append)
            .value_parser(checking_parser(option)),
        Takes::Templates(name) => arg.value_name(name).action(ArgAction::Append),
    }
}

/// Tries each value on an empty config, so that one which is wrong by itself is a usage error.
fn checking_parser(option: &'static Definition) -> ValueParser {
    ValueParser::new(|value: &str| -> Result<String, String> {
        let mut config = Config::default();
        (option.set)(&mut RuleBuilder::for_flags(&mut config), value)?;
        Ok(value.to_owned())
    })
}
