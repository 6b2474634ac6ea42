//! One finished error, warning or note, for a front end to print.

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

use super::notice::{Notice, Severity, Topic};
use super::resource_id::ResourceId;
use crate::yaml::Problem;

/// A warning, a note, or one cause of an [`Error`](super::Error). It prints as `input:line:column: resource: cause`,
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
    /// An error has neither a topic nor a severity.
    #[serde(rename = "name", skip_serializing_if = "Option::is_none")]
    pub topic: Option<Topic>,
    #[serde(skip)]
    pub severity: Option<Severity>,
    /// The faulty line and a caret, ready to print.
    #[serde(skip)]
    pub excerpt: Option<String>,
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

    /// The cause, the fix and the name on one line, for a receiver that shows the place itself.
    pub(crate) fn summary(&self) -> String {
        let mut summary = self.0.message.clone();
        for line in lines_of(&self.0.help) {
            summary.push_str("; ");
            summary.push_str(line);
        }
        summary.push_str(&self.name_suffix());
        one_line(&summary).into_owned()
    }

    fn first_line(&self) -> String {
        let details = &self.0;
        let place = match (&details.input, details.position) {
            (Some(input), Some(Position { line, column })) => format!("{input}:{line}:{column}: "),
            (Some(input), None) => format!("{input}: "),
            (None, _) => String::new(),
        };
        let resource = match &details.resource {
            Some(resource) => format!("{resource}: "),
            None => String::new(),
        };
        format!("{place}{resource}{}{}", details.message, self.name_suffix())
    }

    fn name_suffix(&self) -> String {
        match self.0.topic {
            Some(topic) => format!(" [{}]", topic.name()),
            None => String::new(),
        }
    }
}

impl From<Problem> for Diagnostic {
    fn from(problem: Problem) -> Self {
        Self(Box::new(Details {
            message: problem.message,
            help: problem.help,
            ..Details::default()
        }))
    }
}

impl From<Notice> for Diagnostic {
    fn from(notice: Notice) -> Self {
        let mut diagnostic = Self::from(notice.problem);
        diagnostic.0.topic = Some(notice.topic);
        diagnostic.0.severity = Some(notice.severity);
        diagnostic
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&one_line(&self.first_line()))?;
        if out.alternate() {
            for line in lines_of(&self.0.excerpt) {
                write!(out, "\n  {}", one_line(line))?;
            }
        }
        for line in lines_of(&self.0.help) {
            write!(out, "\n  help: {}", one_line(line))?;
        }
        Ok(())
    }
}

impl std::error::Error for Diagnostic {}

fn lines_of(text: &Option<String>) -> std::str::Lines<'_> {
    text.as_deref().unwrap_or_default().lines()
}

/// Escapes whatever could start a new line or steer a terminal. Every message passes through here,
/// since a name from a manifest could otherwise forge a line in a CI log.
pub(crate) fn one_line(text: &str) -> Cow<'_, str> {
    if !text.contains(needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if needs_escape(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    Cow::Owned(escaped)
}

/// The ranges hold Unicode's line separators, and its marks that change the direction of text.
fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Adds a line to the help of an error that stopped a walk.
pub fn add_exclude_help(help: &mut Option<String>) {
    let lines = help.get_or_insert_default();
    if !lines.is_empty() {
        lines.push('\n');
    }
    lines.push_str("if it is not meant for podstamp, leave it out with --exclude");
}
