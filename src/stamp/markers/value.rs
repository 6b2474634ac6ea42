//! Reads the value of one marker.

use std::str::FromStr;

use crate::config::{KeyPatterns, parse_boolean, split_patterns};
use crate::diagnostic::{Notice, Topic};
use crate::k8s::Content;
use crate::yaml::{Mark, Node, Problem, ScalarType};

/// The most patterns in one marker. Each is tried on every key, and anyone who can create a
/// workload can write a marker.
pub const MAX_PATTERNS: usize = 256;

pub struct MarkerValue<'d> {
    pub key: &'d str,
    pub content: Content<'d>,
    pub mark: Mark,
}

impl MarkerValue<'_> {
    pub fn yes_or_no(&self, notices: &mut Vec<Notice>) -> Result<bool, Problem> {
        self.parse(parse_boolean, r#""true" or "false""#, notices)
    }

    /// `expected` lists the values that `read` accepts, for the error.
    pub fn parse<T>(
        &self,
        read: fn(&str) -> Option<T>,
        expected: &str,
        notices: &mut Vec<Notice>,
    ) -> Result<T, Problem> {
        let text = self.text(notices)?;
        read(text).ok_or_else(|| {
            let message = format!("{} cannot be {text:?}", self.key);
            Problem::at(self.mark, message).help(format!("write {expected}"))
        })
    }

    pub fn patterns<T: FromStr<Err = String>>(
        &self,
        notices: &mut Vec<Notice>,
    ) -> Result<T, Problem> {
        let key = self.key;
        if let Content::Written(node) = self.content {
            KeyPatterns::check_untagged(key, node)?;
        }
        let text = self.text(notices)?;
        if split_patterns(text).nth(MAX_PATTERNS).is_some() {
            let message = format!("{key} has more than {MAX_PATTERNS} patterns");
            let help = "cover several keys with one wildcard";
            return Err(Problem::at(self.mark, message).help(help));
        }
        text.parse()
            .map_err(|cause| Problem::at(self.mark, format!("{key} has a {cause}")))
    }

    fn text(&self, notices: &mut Vec<Notice>) -> Result<&str, Problem> {
        match &self.content {
            Content::Written(node) => text_of(self.key, *node, notices),
            Content::Text(text) => Ok(text),
        }
    }
}

/// The text of an annotation or label. A number or a boolean gets a warning, since Kubernetes refuses it.
pub fn text_of<'d>(
    key: &str,
    value: Node<'d>,
    notices: &mut Vec<Notice>,
) -> Result<&'d str, Problem> {
    let text = value.utf8_text(key)?;
    if let Some(ScalarType::Bool | ScalarType::Number) = value.scalar_type() {
        let message = format!(
            "the value of {key} is {}, which Kubernetes refuses; it is taken as text",
            value.describe()
        );
        let problem = Problem::at(value.mark(), message).help(format!("quote it: \"{text}\""));
        notices.push(Topic::NotText.warning(problem));
    }
    Ok(text)
}
