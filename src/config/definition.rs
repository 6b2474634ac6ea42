//! What a row of the table of options says.

use super::builder::RuleBuilder;
use super::fields::ConfigEntry;
use super::rule::Rule;
use crate::yaml::Problem;

#[derive(Clone, Copy)]
pub struct Definition {
    /// Its key in a config, such as `copyLabels`.
    pub key: &'static str,
    pub flag: Flag,
    pub scope: OptionScope,
    pub takes: Takes,
    /// Its section in `--help`.
    pub heading: &'static str,
    pub help: &'static str,
    /// Takes one value, as the flag spells it.
    pub set: fn(&mut RuleBuilder<'_>, &str) -> Result<(), String>,
    /// Takes a map, which only a config can spell.
    pub set_map: Option<SetMap>,
    /// `None` for an option that only modifies others, such as `ifAbsent` or `only`.
    pub action: Option<OptionAction>,
}

type SetMap = fn(&mut RuleBuilder<'_>, ConfigEntry<'_>) -> Result<(), Problem>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flag {
    /// The key with dashes, such as `--copy-labels`.
    Long,
    /// The same, and a letter such as `-l`.
    WithShort(char),
    /// Another name than the key, such as `--var` for `vars`.
    Named(&'static str),
    /// Only a config has the option.
    None,
}

/// Where a config has the key. A function's ConfigMap holds the keys of one rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OptionScope {
    Rule,
    Top,
    Both,
}

/// What an option takes, with the name of its value in the help.
#[derive(Clone, Copy)]
pub enum Takes {
    Switch,
    /// A switch that may also name a mode, as in `--checksums=precise`.
    Mode(&'static [&'static str]),
    Choice(&'static str, &'static [&'static str]),
    One(&'static str),
    Many(&'static str),
    /// Like `Many`, but a value can be checked only once `expand` has been read.
    Templates(&'static str),
}

/// What an option does to workloads by itself.
#[derive(Clone, Copy)]
pub struct OptionAction {
    pub is_used_by: fn(&Rule) -> bool,
    pub input: Input,
    pub reach: fn(&Rule) -> Reach,
}

/// What an option reads, from least to most. The webhook has one resource, and the library has no files.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    Resource,
    Release,
    Files,
}

/// What an option may change or check, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// The pods of the workloads that its rule selects.
    SelectedPods,
    /// The own metadata of those workloads too, even if they have no pod template.
    SelectedWorkloads,
    /// Every workload, even one that its rule does not select.
    AllWorkloads,
}
