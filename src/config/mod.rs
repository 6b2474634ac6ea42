//! What the user asked for, validated. Flags, a config file and a function's config are ways to spell it.

mod assignment;
mod checksum_sources;
mod fields;
mod file;
mod helm_values;
mod options;
mod patterns;
mod requirement;
mod rule;
mod selection;
mod settings;
mod vars;

pub use assignment::{Assignment, AssignmentKind};
pub use checksum_sources::{ChecksumSources, SourcePattern};
pub use helm_values::{PodValue, SetItem, Setting, read_values};
#[cfg(test)]
pub use options::OptionScope;
pub use options::{Definition, Flag, Input, OPTIONS, Reach, RuleBuilder, Takes, needs};
pub use patterns::{
    KeyPattern, KeyPatterns, has_wildcard, parse_boolean, parse_exclusion, split_patterns,
};
pub use rule::{AssignmentTarget, ChecksumMode, OnConflict, Rule, RuleSource};
pub use selection::WorkloadPattern;
pub use settings::Config;
