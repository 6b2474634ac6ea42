//! Errors, warnings and notes as data, for a front end to print.

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

use super::notice::{Notice, Severity, Topic};
use super::resource_id::ResourceId;
use crate::yaml::Problem;

/// A warning, a note, or one cause of an [`Error`]. It prints as `input:line:column: resource: cause`,
/// with the fix on a second line where there is one. The first line of a warning or a note ends
/// in its `[name]`. The alternate form, `{:#}`, also shows the faulty line of an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(pub(crate) Box<Details>);

/// Both count from 1. A column is a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    #[serde(flatten)]
    pub position: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<ResourceId>,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// An error has none.
    #[serde(rename = "name", skip_serializing_if = "Option::is_none")]
    pub topic: Option<Topic>,
    #[serde(skip)]
    pub severity: Option<Severity>,
    /// The faulty line and a caret, ready to print.
    #[serde(skip)]
    pub excerpt: Option<String>,
}

/// Escapes whatever could start a new line or steer a terminal. Every message passes through here,
/// since a name from a manifest could otherwise forge a line in a CI log.
pub(crate) fn one_line(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if is_unsafe(c) {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

impl Diagnostic {
    pub(crate) fn in_input(mut self, name: &str) -> Self {
        self.0.input = Some(name.to_owned());
        self
    }

    pub(crate) fn about(mut self, resource: impl Into<Option<ResourceId>>) -> Self {
        self.0.resource = resource.into();
        self
    }

    pub(crate) fn is_note(&self) -> bool {
        self.0.severity == Some(Severity::Note)
    }

    fn name_suffix(&self) -> String {
        self.0
            .topic
            .map(|topic| format!(" [{}]", topic.name()))
            .unwrap_or_default()
    }

    /// The cause, the fix and the name on one line, for a receiver that shows the place itself.
    pub(crate) fn summary(&self) -> String {
        let help = self
            .0
            .help
            .iter()
            .flat_map(|help| help.lines())
            .flat_map(|line| ["; ", line])
            .collect::<String>();
        one_line(&format!("{}{help}{}", self.0.message, self.name_suffix())).into_owned()
    }
}

impl From<Problem> for Diagnostic {
    fn from(Problem { message, help, .. }: Problem) -> Self {
        Self(Box::new(Details {
            message,
            help,
            ..Details::default()
        }))
    }
}

impl From<Notice> for Diagnostic {
    fn from(notice: Notice) -> Self {
        let mut diagnostic = Self::from(notice.problem);
        (diagnostic.0.topic, diagnostic.0.severity) = (Some(notice.topic), Some(notice.severity));
        diagnostic
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details {
            input,
            position,
            resource,
            message,
            help,
            excerpt,
            ..
        } = &*self.0;
        let place = match (input, position) {
            (Some(input), Some(Position { line, column })) => format!("{input}:{line}:{column}: "),
            (Some(input), None) => format!("{input}: "),
            (None, _) => String::new(),
        };
        let resource = resource
            .as_ref()
            .map(|resource| format!("{resource}: "))
            .unwrap_or_default();
        out.write_str(&one_line(&format!(
            "{place}{resource}{message}{}",
            self.name_suffix()
        )))?;
        if out.alternate() {
            excerpt
                .iter()
                .flat_map(|text| text.lines())
                .try_for_each(|line| write!(out, "\n  {}", one_line(line)))?;
        }
        help.iter()
            .flat_map(|help| help.lines())
            .try_for_each(|help| write!(out, "\n  help: {}", one_line(help)))
    }
}

impl std::error::Error for Diagnostic {}

/// Why a run gave no output: its faults, or in strict mode its warnings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub(crate) Vec<Diagnostic>);

/// A run names at most this many faults.
const MOST_FAULTS: usize = 100;

impl Error {
    /// One error for the faults of many files.
    pub(crate) fn of_many(mut faults: Vec<Diagnostic>) -> Self {
        if let more @ 1.. = faults.len().saturating_sub(MOST_FAULTS) {
            faults.truncate(MOST_FAULTS);
            faults.push(
                Problem::new(format!(
                    "and {more} more; only the first {MOST_FAULTS} are shown"
                ))
                .into(),
            );
        }
        Self(faults)
    }

    /// The causes, in the order of the input.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(
            &self
                .0
                .iter()
                .map(Diagnostic::to_string)
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}

impl std::error::Error for Error {}
