//! Spells values in block style.

use super::MAX_SIMPLE_KEY;
use super::copied::{SourceText, unfold};
use crate::yaml::edit::new_value::NewValue;
use crate::yaml::lines::Lines;
use crate::yaml::quoting::{Within, is_plain_syntax, is_printable_text, plain_or_quoted};
use crate::yaml::tree::node::Node;
use crate::yaml::tree::record::Style;

#[derive(Clone, Copy)]
pub struct BlockStyle {
    /// One level of indentation, in spaces.
    pub step: usize,
    /// Off where the text that follows would run into a block scalar.
    pub allows_block_scalars: bool,
}

/// A value as it is spelled after its `:` or `-`.
#[derive(Default)]
pub struct BlockValue {
    /// What goes on the line of the `:` or `-`. A comment may come after it.
    pub head: String,
    /// Whole, indented lines below the head.
    pub body: String,
}

/// `value` as a YAML document of its own.
pub fn to_document(value: &NewValue<'_>) -> String {
    let style = BlockStyle {
        step: 2,
        allows_block_scalars: true,
    };
    let BlockValue { head, body } = style.value(value, 0, 0);
    if head.is_empty() {
        body
    } else {
        format!("{head}\n{body}")
    }
}

impl BlockStyle {
    /// Adds the lines of `key: value`.
    pub fn push_entry(self, out: &mut String, key: &str, value: &NewValue<'_>, column: usize) {
        let key = plain_or_quoted(key, Within::Block);
        let BlockValue { head, body } = self.value_of_key(value, column);
        out.reserve(column + key.len() + head.len() + body.len() + ": \n".len());
        push_spaces(out, column);
        if key.len() > MAX_SIMPLE_KEY {
            out.push_str(&format!("? {key}\n"));
            push_spaces(out, column);
        } else {
            out.push_str(&key);
        }
        out.push(':');
        if !head.is_empty() {
            out.push(' ');
            out.push_str(&head);
        }
        out.push('\n');
        out.push_str(&body);
    }

    /// Adds the lines of `- value`.
    pub fn push_item(self, out: &mut String, value: &NewValue<'_>, column: usize) {
        let BlockValue { head, body } = self.value_of_item(value, column);
        push_spaces(out, column);
        out.push_str("- ");
        if head.is_empty() {
            out.push_str(body.trim_start_matches(' '));
        } else {
            out.push_str(&head);
            out.push('\n');
            out.push_str(&body);
        }
    }

    /// The dashes of a list line up with its key, which is at `column`.
    pub fn value_of_key(self, value: &NewValue<'_>, column: usize) -> BlockValue {
        let inner = if value.is_list() {
            column
        } else {
            column + self.step
        };
        self.value(value, column, inner)
    }

    pub fn value_of_item(self, value: &NewValue<'_>, column: usize) -> BlockValue {
        self.value(value, column, column + "- ".len())
    }

    /// `parent` is the column of the key or dash that owns the value, `inner` that of its children.
    fn value(self, value: &NewValue<'_>, parent: usize, inner: usize) -> BlockValue {
        let mut spelled = BlockValue::default();
        match &*unfold(value) {
            NewValue::Map(entries) if entries.is_empty() => spelled.head.push_str("{}"),
            NewValue::List(items) if items.is_empty() => spelled.head.push_str("[]"),
            NewValue::Map(entries) => {
                for (key, value) in entries {
                    self.push_entry(&mut spelled.body, key, value, inner);
                }
            }
            NewValue::List(items) => {
                for item in items {
                    self.push_item(&mut spelled.body, item, inner);
                }
            }
            NewValue::Literal(literal) => spelled.head.push_str(literal),
            NewValue::Text(text) => return self.text(text, parent),
            NewValue::Copy(node) => return self.copied_text(*node, parent),
        }
        spelled
    }

    fn text(self, text: &str, parent: usize) -> BlockValue {
        if !self.allows_block_scalars || !suits_block_scalar(text) {
            return BlockValue {
                head: plain_or_quoted(text, Within::Block),
                body: String::new(),
            };
        }
        // The indentation that a header states has one digit.
        let step = self.step.min(9);
        let mut head = String::from("|");
        if text.trim_start_matches('\n').starts_with([' ', '\t']) {
            head += &step.to_string();
        }
        if text.ends_with("\n\n") {
            head.push('+');
        } else if !text.ends_with('\n') {
            head.push('-');
        }
        let mut body = String::new();
        for line in text.split_terminator('\n') {
            push_line(&mut body, line, parent + step);
        }
        BlockValue { head, body }
    }

    /// The text of `node`, in its own spelling if that fits here.
    fn copied_text(self, node: Node<'_>, parent: usize) -> BlockValue {
        let respelled = match SourceText::of(node) {
            Some(source) if source.style == Style::Block => {
                self.copied_block_scalar(node, &source, parent)
            }
            Some(source) => self.copied_inline_scalar(&source, parent),
            None => None,
        };
        respelled.unwrap_or_else(|| self.text(node.text().unwrap_or_default(), parent))
    }

    /// A plain or quoted scalar. All its lines go in the head, since a comment can follow only the last.
    fn copied_inline_scalar(self, source: &SourceText<'_>, parent: usize) -> Option<BlockValue> {
        let mut lines = source_lines(source.text);
        let first = lines.next()?;
        if source.style == Style::Plain && !is_plain_syntax(first, Within::Block) {
            return None;
        }
        let mut head = [source.tag, first, "\n"].concat();
        for line in lines {
            push_line(
                &mut head,
                line.trim_start_matches([' ', '\t']),
                parent + self.step,
            );
        }
        head.truncate(head.trim_end_matches('\n').len());
        Some(BlockValue {
            head,
            body: String::new(),
        })
    }

    fn copied_block_scalar(
        self,
        node: Node<'_>,
        source: &SourceText<'_>,
        parent: usize,
    ) -> Option<BlockValue> {
        if !self.allows_block_scalars || node.text()?.trim().is_empty() {
            return None;
        }
        let old_indent = node.resolved().block_indent()?;
        let mut lines = source_lines(source.text);
        let header = lines.next()?.split([' ', '\t', '#']).next()?;
        let step = match header.bytes().find(u8::is_ascii_digit) {
            Some(digit) => usize::from(digit - b'0'),
            None => self.step,
        };
        // The lines mostly move to the right.
        let mut body = String::with_capacity(2 * source.text.len());
        for line in lines {
            push_line(
                &mut body,
                line.get(old_indent..).unwrap_or_default(),
                parent + step,
            );
        }
        Some(BlockValue {
            head: [source.tag, header].concat(),
            body,
        })
    }
}

/// Whether `text` has line breaks, and would be safe as a `|` block.
fn suits_block_scalar(text: &str) -> bool {
    let content = text.trim_end_matches('\n');
    // Lines of blanks are legal in a block, but editors strip them and parsers disagree on them.
    let is_safe =
        |line: &str| line.is_empty() || !line.trim().is_empty() && is_printable_text(line, b"\t");
    text.contains('\n') && !content.is_empty() && content.split('\n').all(is_safe)
}

/// The lines of `text` without their line breaks. After a final break comes one empty line.
fn source_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = Lines(text.as_bytes());
    let mut next_start = Some(0);
    std::iter::from_fn(move || {
        let start = next_start?;
        let end = lines.end(start);
        next_start = if end < text.len() {
            Some(lines.after_break(end))
        } else {
            None
        };
        Some(&text[start..end])
    })
}

/// An empty line gets no indentation.
fn push_line(out: &mut String, line: &str, indent: usize) {
    if !line.is_empty() {
        push_spaces(out, indent);
        out.push_str(line);
    }
    out.push('\n');
}

fn push_spaces(out: &mut String, count: usize) {
    const SPACES: &str = "                                ";
    match SPACES.get(..count) {
        Some(few) => out.push_str(few),
        None => out.push_str(&spaces(count)),
    }
}

pub fn spaces(count: usize) -> String {
    " ".repeat(count)
}
