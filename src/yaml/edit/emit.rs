//! Spells new values in block, flow or JSON style. Lines end in LF until they are spliced in.

use std::borrow::Cow;

use super::edits::{Edits, NewValue};
use crate::yaml::scalar::{
    ScalarType, double_quoted, is_plain_safe, is_plain_syntax, is_printable_text,
};
use crate::yaml::tree::node::Node;
use crate::yaml::tree::slots::{Spelling, Style, Tag};

/// YAML reads a longer key only after a `?`.
const MAX_SIMPLE_KEY: usize = 1000;

pub fn spaces(count: usize) -> String {
    " ".repeat(count)
}

/// `value` as a YAML document of its own.
pub fn to_document(value: &NewValue<'_>) -> String {
    let Parts { head, body } = Block {
        step: 2,
        block_scalars: true,
    }
    .parts(value, 0, 0);
    if head.is_empty() {
        body
    } else {
        format!("{head}\n{body}")
    }
}

/// Turns a copied map or list into one of copies.
fn unfold<'v, 'd>(value: &'v NewValue<'d>) -> Cow<'v, NewValue<'d>> {
    match value {
        NewValue::Copy(node) if node.is_list() => {
            Cow::Owned(Edits::default().applied_to(Some(*node)))
        }
        NewValue::Copy(node) if node.is_map() => Cow::Owned(NewValue::Map(
            node.entries()
                .into_iter()
                .map(|(key, value)| (key.to_owned(), NewValue::Copy(value)))
                .collect(),
        )),
        _ => Cow::Borrowed(value),
    }
}

fn one_line(text: &str, in_flow: bool) -> String {
    if is_plain_safe(text, in_flow) {
        text.to_owned()
    } else {
        double_quoted(text)
    }
}

/// A copied scalar that is not text, which is spelled alike in every style.
fn copied_literal(node: Node<'_>) -> Option<String> {
    match node.scalar_type()? {
        ScalarType::Text => None,
        ScalarType::Null => Some("null".to_owned()),
        _ => node.text().map(str::to_owned),
    }
}

/// A copied scalar's style, its `!!str` if it has one, and its source text.
fn reusable_spelling<'d>(node: Node<'d>) -> Option<(Style, &'static str, &'d str)> {
    let scalar = node
        .scalar()
        .filter(|scalar| scalar.spelling == Spelling::Reusable)?;
    let tag = match scalar.tag {
        None => "",
        Some(Tag::Core(ScalarType::Text)) => "!!str ",
        Some(_) => return None,
    };
    let spelling = node.resolved().spelling();
    (!spelling.is_empty() && is_printable_text(spelling, b"\n\r\t")).then_some((
        scalar.style,
        tag,
        spelling,
    ))
}

fn source_lines(spelling: &str) -> impl Iterator<Item = &str> {
    spelling.split('\n').flat_map(|line| {
        line.strip_suffix("\r\r")
            .or(line.strip_suffix('\r'))
            .unwrap_or(line)
            .split('\r')
    })
}

fn indented_lines<'l>(lines: impl Iterator<Item = &'l str>, indent: usize) -> String {
    let indent = spaces(indent);
    lines.fold(String::new(), |mut out, line| {
        out.extend([if line.is_empty() { "" } else { &indent }, line, "\n"]);
        out
    })
}

/// A value in block style.
pub struct Parts {
    /// What follows the `:` or `-`. A comment may come after it.
    pub head: String,
    /// Whole, indented lines below the head.
    pub body: String,
}

impl Parts {
    fn head(head: String) -> Self {
        Self {
            head,
            body: String::new(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Block {
    pub step: usize,
    /// Off where the text that follows would run into a block scalar.
    pub block_scalars: bool,
}

impl Block {
    /// The lines of `key: value`.
    pub fn entry(self, key: &str, value: &NewValue<'_>, column: usize) -> String {
        let (indent, key) = (spaces(column), one_line(key, false));
        let Parts { head, body } = self.of_key(value, column);
        let gap = if head.is_empty() { "" } else { " " };
        if key.len() > MAX_SIMPLE_KEY {
            format!("{indent}? {key}\n{indent}:{gap}{head}\n{body}")
        } else {
            format!("{indent}{key}:{gap}{head}\n{body}")
        }
    }

    /// The lines of `- value`.
    pub fn item(self, value: &NewValue<'_>, column: usize) -> String {
        let Parts { head, body } = self.of_item(value, column);
        if head.is_empty() {
            format!("{}- {}", spaces(column), body.trim_start_matches(' '))
        } else {
            format!("{}- {head}\n{body}", spaces(column))
        }
    }

    pub fn of_key(self, value: &NewValue<'_>, column: usize) -> Parts {
        let is_list = matches!(value, NewValue::List(_))
            || matches!(value, NewValue::Copy(node) if node.is_list());
        self.parts(
            value,
            column,
            if is_list { column } else { column + self.step },
        )
    }

    pub fn of_item(self, value: &NewValue<'_>, column: usize) -> Parts {
        self.parts(value, column, column + 2)
    }

    /// `parent` is the column of the key or dash that owns the value, `inner` that of its children.
    fn parts(self, value: &NewValue<'_>, parent: usize, inner: usize) -> Parts {
        let lines = |body| Parts {
            head: String::new(),
            body,
        };
        match &*unfold(value) {
            NewValue::Map(entries) if entries.is_empty() => Parts::head("{}".to_owned()),
            NewValue::List(items) if items.is_empty() => Parts::head("[]".to_owned()),
            NewValue::Map(entries) => lines(
                entries
                    .iter()
                    .map(|(key, value)| self.entry(key, value, inner))
                    .collect(),
            ),
            NewValue::List(items) => {
                lines(items.iter().map(|item| self.item(item, inner)).collect())
            }
            NewValue::Literal(literal) => Parts::head(literal.clone()),
            NewValue::Text(text) => self.text(text, parent),
            NewValue::Copy(node) => copied_literal(*node)
                .map(Parts::head)
                .or_else(|| self.respelled(*node, parent))
                .unwrap_or_else(|| self.text(node.text().unwrap_or_default(), parent)),
        }
    }

    fn text(self, text: &str, parent: usize) -> Parts {
        let content = text.trim_end_matches('\n');
        // Lines of blanks are legal in a block, but editors strip them and parsers disagree on them.
        let fits_line = |line: &str| {
            line.is_empty() || !line.trim().is_empty() && is_printable_text(line, b"\t")
        };
        if !self.block_scalars
            || !text.contains('\n')
            || content.is_empty()
            || !content.split('\n').all(fits_line)
        {
            return Parts::head(one_line(text, false));
        }
        let step = self.step.min(9);
        let indicator = if content.trim_start_matches('\n').starts_with([' ', '\t']) {
            step.to_string()
        } else {
            String::new()
        };
        let chomping = match text.len() - content.len() {
            0 => "-",
            1 => "",
            _ => "+",
        };
        let lines = text.strip_suffix('\n').unwrap_or(text).split('\n');
        Parts {
            head: format!("|{indicator}{chomping}"),
            body: indented_lines(lines, parent + step),
        }
    }

    /// A copied scalar in its own spelling, re-indented.
    fn respelled(self, node: Node<'_>, parent: usize) -> Option<Parts> {
        let (style, tag, spelling) = reusable_spelling(node)?;
        let mut lines = source_lines(spelling);
        let first = lines.next()?;
        let Some(content_indent) = node.resolved().block_indent() else {
            if style == Style::Plain && !is_plain_syntax(first, false) {
                return None;
            }
            let rest = indented_lines(
                lines.map(|line| line.trim_start_matches([' ', '\t'])),
                parent + self.step,
            );
            let gap = if rest.is_empty() { "" } else { "\n" };
            return Some(Parts::head(format!(
                "{tag}{first}{gap}{}",
                rest.trim_end_matches('\n')
            )));
        };
        if !self.block_scalars || node.text()?.trim().is_empty() {
            return None;
        }
        let header = first.split([' ', '\t', '#']).next()?;
        let step = header
            .chars()
            .find_map(|c| c.to_digit(10))
            .map_or(self.step, |digit| digit as usize);
        let content = lines.map(|line| line.get(content_indent..).unwrap_or_default());
        Some(Parts {
            head: format!("{tag}{header}"),
            body: indented_lines(content, parent + step),
        })
    }
}

/// The habits of a flow collection, which JSON is a case of.
#[derive(Clone)]
pub struct Flow {
    /// Keys and text take double quotes.
    pub quoted: bool,
    pub colon: &'static str,
    pub comma: &'static str,
    /// One level of indentation, if each member has a line to itself.
    pub step: Option<String>,
}

impl Flow {
    pub fn entry(&self, key: &str, value: &NewValue<'_>, indent: &str) -> String {
        let key = self.text(key);
        let explicit = if key.len() > MAX_SIMPLE_KEY && !self.quoted {
            "? "
        } else {
            ""
        };
        format!("{explicit}{key}{}{}", self.colon, self.value(value, indent))
    }

    /// `indent` is that of the line on which the value starts.
    pub fn value(&self, value: &NewValue<'_>, indent: &str) -> String {
        let inner = format!("{indent}{}", self.step.as_deref().unwrap_or_default());
        let enclose = |open, members: Vec<String>, close| match self.step {
            Some(_) if !members.is_empty() => {
                format!(
                    "{open}\n{inner}{}\n{indent}{close}",
                    members.join(&format!(",\n{inner}"))
                )
            }
            _ => format!("{open}{}{close}", members.join(self.comma)),
        };
        match &*unfold(value) {
            NewValue::Map(entries) => enclose(
                '{',
                entries
                    .iter()
                    .map(|(key, value)| self.entry(key, value, &inner))
                    .collect(),
                '}',
            ),
            NewValue::List(items) => enclose(
                '[',
                items.iter().map(|item| self.value(item, &inner)).collect(),
                ']',
            ),
            NewValue::Literal(literal) => literal.clone(),
            NewValue::Text(text) => self.text(text),
            NewValue::Copy(node) => copied_literal(*node)
                .or_else(|| self.respelled(*node))
                .unwrap_or_else(|| self.text(node.text().unwrap_or_default())),
        }
    }

    fn text(&self, text: &str) -> String {
        if self.quoted {
            double_quoted(text)
        } else {
            one_line(text, true)
        }
    }

    fn respelled(&self, node: Node<'_>) -> Option<String> {
        let (style, tag, spelling) = reusable_spelling(node)?;
        let fits = match style {
            Style::DoubleQuoted => true,
            Style::SingleQuoted => !self.quoted,
            Style::Plain => !self.quoted && is_plain_syntax(spelling, true),
            Style::Block => false,
        };
        (fits && !spelling.contains(['\n', '\r'])).then(|| format!("{tag}{spelling}"))
    }
}
