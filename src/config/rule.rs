//! One validated rule.

use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueEnum;

use super::assignment::Assignment;
use super::helm_set::SetValues;
use super::patterns::{KeyPatterns, parse_boolean};
use super::requirement::Requirement;
use super::selection::Selection;
use crate::k8s::{Requester, flag_name};
use crate::yaml::Problem;

/// The flags of a run, or one item of a config's `rules`. The table of options explains each field.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub source: RuleSource,
    pub selection: Selection,
    pub kbld: bool,
    pub copy: Vec<KeyPatterns>,
    pub moves: Vec<KeyPatterns>,
    pub copy_labels: Vec<KeyPatterns>,
    pub on_conflict: Option<OnConflict>,
    pub assignments: Vec<Assignment>,
    pub expand: bool,
    pub if_absent: bool,
    pub target: AssignmentTarget,
    pub values: Vec<PathBuf>,
    pub set: Vec<SetValues>,
    pub image_tags: bool,
    pub checksums: Option<ChecksumMode>,
    pub preserve_from: Vec<PathBuf>,
    pub live: Vec<PathBuf>,
    pub keptn: bool,
    pub requirements: Vec<Requirement>,
    pub owned_pods: bool,
}

impl Rule {
    /// Its selection as the user spelled it, such as `--only job --selector 'app=web'`.
    pub fn describe_selection(&self) -> String {
        let option = |key| self.source.option(key);
        let mut parts = Vec::new();
        for pattern in &self.selection.only {
            parts.push(format!("{} {}", option("only"), pattern.text));
        }
        for pattern in &self.selection.except {
            parts.push(format!("{} {}", option("except"), pattern.text));
        }
        for selector in &self.selection.selector {
            parts.push(format!("{} '{}'", option("selector"), selector.as_str()));
        }
        if let Some(condition) = &self.selection.when {
            parts.push(format!("{} {:?}", option("when"), condition.source));
        }
        parts.join(" ")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum OnConflict {
    #[default]
    Overwrite,
    Keep,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum ChecksumMode {
    Plain,
    Precise,
}

impl ChecksumMode {
    /// Reads the value of a marker or of a config's key.
    /// It gives `Some(None)` for `false`, and `None` for a word that it does not know.
    pub fn parse_switch(text: &str) -> Option<Option<Self>> {
        let ignore_case = true;
        match parse_boolean(text) {
            Some(true) => Some(Some(Self::Plain)),
            Some(false) => Some(None),
            None => Self::from_str(text.trim(), ignore_case).ok().map(Some),
        }
    }
}

/// Where a rule's assignments go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum AssignmentTarget {
    #[default]
    Pods,
    Workload,
    Both,
}

/// Where a rule was written, so that messages can use the same words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum RuleSource {
    #[default]
    Flags,
    Config {
        file: Arc<str>,
        /// The rules of a config count from 1.
        number: usize,
        /// Each key of the rule, with its line.
        lines: Vec<(&'static str, usize)>,
    },
}

impl RuleSource {
    /// An option as the user spelled it, given its key in a config.
    pub fn option(&self, key: &str) -> String {
        match self {
            Self::Flags => format!("--{}", flag_name(key)),
            Self::Config { .. } => key.to_owned(),
        }
    }

    /// A message about the rule as a whole.
    pub fn problem(&self, message: String) -> Problem {
        match self {
            Self::Flags => Problem::new(message),
            Self::Config { file, number, .. } => {
                Problem::new(format!("rule {number} of {file}: {message}"))
            }
        }
    }

    /// Where the option `key` was given. `value_line` is the line of one of its values, if that is known.
    pub fn origin(&self, key: &'static str, value_line: Option<usize>) -> Requester<'_> {
        let Self::Config { file, lines, .. } = self else {
            return Requester::Flag(key);
        };
        if let Some(line) = value_line {
            return Requester::Line(file, line);
        }
        match lines.iter().find(|(given, _)| *given == key) {
            Some(&(_, key_line)) => Requester::Line(file, key_line),
            None => Requester::Line(file, 1),
        }
    }
}
