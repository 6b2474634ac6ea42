//! Spells values between brackets, which JSON is a case of.

use super::MAX_SIMPLE_KEY;
use super::copied::{SourceText, unfold};
use crate::yaml::edit::new_value::NewValue;
use crate::yaml::quoting::{Within, double_quoted, is_plain_syntax, plain_or_quoted};
use crate::yaml::tree::node::Node;
use crate::yaml::tree::record::Style;

/// The quotes and spaces that a flow collection is written with.
#[derive(Clone)]
pub struct FlowStyle {
    /// Keys and text take double quotes.
    pub is_quoted: bool,
    pub colon: &'static str,
    pub comma: &'static str,
    /// One level of indentation, if each member has a line to itself.
    pub step: Option<String>,
}

impl FlowStyle {
    /// `indent` is that of the line on which the value starts.
    pub fn value(&self, value: &NewValue<'_>, indent: &str) -> String {
        match &*unfold(value) {
            NewValue::Map(entries) => {
                let inner = self.one_level_in(indent);
                let members: Vec<_> = entries
                    .iter()
                    .map(|(key, value)| self.entry(key, value, &inner))
                    .collect();
                format!("{{{}}}", self.join(&members, indent))
            }
            NewValue::List(items) => {
                let inner = self.one_level_in(indent);
                let members: Vec<_> = items.iter().map(|item| self.value(item, &inner)).collect();
                format!("[{}]", self.join(&members, indent))
            }
            NewValue::Literal(literal) => literal.clone(),
            NewValue::Text(text) => self.text(text),
            NewValue::Copy(node) => match self.in_own_spelling(*node) {
                Some(spelled) => spelled,
                None => self.text(node.text().unwrap_or_default()),
            },
        }
    }

    pub fn entry(&self, key: &str, value: &NewValue<'_>, indent: &str) -> String {
        let mut entry = self.text(key);
        if entry.len() > MAX_SIMPLE_KEY && !self.is_quoted {
            entry.insert_str(0, "? ");
        }
        entry + self.colon + &self.value(value, indent)
    }

    fn one_level_in(&self, indent: &str) -> String {
        [indent, self.step.as_deref().unwrap_or_default()].concat()
    }

    /// The text between two brackets.
    fn join(&self, members: &[String], indent: &str) -> String {
        if self.step.is_none() || members.is_empty() {
            return members.join(self.comma);
        }
        let inner = self.one_level_in(indent);
        let lines = members.join(&format!(",\n{inner}"));
        format!("\n{inner}{lines}\n{indent}")
    }

    fn text(&self, text: &str) -> String {
        if self.is_quoted {
            double_quoted(text)
        } else {
            plain_or_quoted(text, Within::Brackets)
        }
    }

    fn in_own_spelling(&self, node: Node<'_>) -> Option<String> {
        let source = SourceText::of(node)?;
        let fits = match source.style {
            Style::DoubleQuoted => true,
            Style::SingleQuoted => !self.is_quoted,
            Style::Plain => !self.is_quoted && is_plain_syntax(source.text, Within::Brackets),
            Style::Block => false,
        };
        if !fits || source.text.contains(['\n', '\r']) {
            return None;
        }
        Some([source.tag, source.text].concat())
    }
}
