//! What the user asked for, validated. Flags, a config file and a function's config are ways to spell it.
//!
//! A `Config` holds the settings of the whole run and a list of `Rule`s. The flags make one rule.
//! `options` is the table from which each flag and each key of a config is read.

mod assignment;
mod builder;
mod checksum_sources;
mod custom_kinds;
mod definition;
mod fields;
mod file;
mod helm_set;
mod helm_values;
mod options;
mod patterns;
mod pod_value;
mod requirement;
mod rule;
mod selection;
mod settings;
mod usage;
mod vars;

pub use assignment::{Assignment, AssignmentKind};
pub use builder::RuleBuilder;
pub use checksum_sources::{ChecksumSources, SourcePattern};
#[cfg(test)]
pub use definition::OptionScope;
pub use definition::{Definition, Flag, Input, Reach, Takes};
pub use helm_set::SetItem;
pub use helm_values::read_values;
pub use options::OPTIONS;
pub use patterns::{
    KeyPattern, KeyPatterns, has_wildcard, parse_boolean, parse_exclusion, split_patterns,
};
pub use pod_value::{PodValue, Setting};
pub use requirement::Requirement;
pub use rule::{AssignmentTarget, ChecksumMode, OnConflict, Rule, RuleSource};
pub use selection::{UnknownName, WorkloadPattern};
pub use settings::Config;
pub use usage::used_options;
