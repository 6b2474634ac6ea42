//! One validated rule.

use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueEnum;

use super::assignment::Assignment;
use super::helm_values::SetValues;
use super::patterns::{KeyPatterns, parse_boolean};
use super::requirement::Requirement;
use super::selection::Selection;
use crate::k8s::{Requester, flag_name};
use crate::yaml::Problem;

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
    /// Reads the value of a marker or of a config's key. The inner `None` is `false`.
    pub fn parse_switch(text: &str) -> Option<Option<Self>> {
        parse_boolean(text)
            .map(|on| on.then_some(Self::Plain))
            .or(Self::from_str(text.trim(), true).ok().map(Some))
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
    /// The rules of a config count from 1. `lines` says where each of the rule's keys is.
    Config {
        file: Arc<str>,
        number: usize,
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

    /// Where the option of this key was given. `line` is that of one of its values.
    pub fn origin(&self, key: &'static str, line: Option<usize>) -> Requester<'_> {
        match self {
            Self::Flags => Requester::Flag(key),
            Self::Config { file, lines, .. } => {
                let of_key = || {
                    lines
                        .iter()
                        .find(|(known, _)| *known == key)
                        .map(|(_, line)| *line)
                };
                Requester::Line(file, line.or_else(of_key).unwrap_or(1))
            }
        }
    }
}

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
    /// Its selection, as the user spelled it.
    pub fn describe_selection(&self) -> String {
        let (
            Selection {
                only,
                except,
                selector,
                when,
            },
            origin,
        ) = (&self.selection, &self.source);
        let only = only
            .iter()
            .map(|pattern| format!("{} {}", origin.option("only"), pattern.text));
        let except = except
            .iter()
            .map(|pattern| format!("{} {}", origin.option("except"), pattern.text));
        let selectors = selector
            .iter()
            .map(|selector| format!("{} '{}'", origin.option("selector"), selector.as_str()));
        let when = when
            .iter()
            .map(|when| format!("{} {:?}", origin.option("when"), when.source));
        only.chain(except)
            .chain(selectors)
            .chain(when)
            .collect::<Vec<_>>()
            .join(" ")
    }
}
