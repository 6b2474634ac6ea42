//! Turns the parser's scalars into slots with exact spans and kubectl's values.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{BlockScalarSyntax, Chomping, ScalarStyle};

use super::mask::Masks;
use crate::yaml::lines::Lines;
use crate::yaml::scalar::{self, ScalarType};
use crate::yaml::tree::slots::{Scalar, Slot, Slots, Spelling, Style, Tag};

/// A scalar as the parser reports it.
pub struct Parsed<'p> {
    pub value: &'p str,
    pub style: ScalarStyle,
    pub tag: Option<&'p granit_parser::Tag>,
    pub span: Range<usize>,
    pub is_key: bool,
}

impl Parsed<'_> {
    /// A decoded value goes among those of `slots`.
    pub fn to_slot(&self, text: &str, masks: &Masks, slots: &mut Slots) -> Slot {
        let (lines, mut span, mut block_indent) = (Lines(text.as_bytes()), self.span.clone(), None);
        let is_quoted_verbatim =
            || text.get(self.span.start + 1..self.span.end.saturating_sub(1)) == Some(self.value);
        let (style, is_verbatim) = match self.style {
            ScalarStyle::SingleQuoted { .. } => (Style::SingleQuoted, is_quoted_verbatim()),
            ScalarStyle::DoubleQuoted { .. } => (Style::DoubleQuoted, is_quoted_verbatim()),
            ScalarStyle::Literal {
                syntax: Some(syntax),
                ..
            }
            | ScalarStyle::Folded {
                syntax: Some(syntax),
                ..
            } => {
                span = block_scalar_span(lines, masks, &syntax, span);
                block_indent = Some(syntax.content_indent as usize);
                (Style::Block, false)
            }
            ScalarStyle::Plain { implicit: true, .. } => (Style::Plain, true),
            _ => (
                Style::Plain,
                self.value.len() == span.len() && !lines.has_break(span.start, span.end),
            ),
        };

        let mut scalar = Scalar::untagged(style);
        let mut value = (!is_verbatim).then_some(Cow::Borrowed(self.value));
        if let Some(restored) = masks.restore(text, span.clone(), block_indent, self.value) {
            scalar.spelling = if restored.valid_utf8 {
                Spelling::Irregular
            } else {
                Spelling::InvalidUtf8
            };
            value = Some(restored.text.into());
        }
        let reinterpreted = match self.tag {
            Some(tag) => apply_tag(&mut scalar, tag, self.value),
            None if style == Style::Plain && self.is_key => scalar::normal_key(self.value),
            None => None,
        };
        match reinterpreted.as_deref().or(value.as_deref()) {
            Some(value) => {
                slots.values.push_str(value);
                slots.decoded_scalar(scalar, span, block_indent.unwrap_or(0))
            }
            None => Slot::verbatim(scalar, span),
        }
    }
}

/// From the `|` or `>` to the end of the last line that adds to the value.
fn block_scalar_span(
    lines: Lines<'_>,
    masks: &Masks,
    syntax: &BlockScalarSyntax,
    span: Range<usize>,
) -> Range<usize> {
    let header = span.start - syntax.header_bytes_before_span as usize;
    let body = lines.next(header);
    let mut next_line = if lines.begins_line(span.end) {
        lines.start(span.end)
    } else {
        lines.next(span.end)
    };
    while next_line > body {
        let end = lines.previous_end(next_line);
        next_line = lines.start(end);
        let is_empty = end - next_line <= syntax.content_indent as usize
            && lines.skip_blanks(next_line) == end;
        if !is_empty || syntax.chomping == Chomping::Keep {
            return header..masks.true_line_end(end);
        }
    }
    header..header + syntax.header_len()
}

/// Returns the text that a `!!binary` scalar stands for.
fn apply_tag(scalar: &mut Scalar, tag: &granit_parser::Tag, value: &str) -> Option<String> {
    let name = tag.suffix_in_namespace("tag:yaml.org,2002:");
    scalar.tag = Some(match name.as_deref() {
        Some("str") => Tag::Core(ScalarType::Text),
        Some("int" | "float") => Tag::Core(ScalarType::Number),
        Some("bool") => Tag::Core(ScalarType::Bool),
        Some("null") => Tag::Core(ScalarType::Null),
        Some("merge") => Tag::Merge,
        _ => Tag::Other,
    });
    let bytes = name
        .filter(|name| name == "binary")
        .and_then(|_| scalar::decode_base64(value))?;
    let text = String::from_utf8_lossy(&bytes);
    scalar.spelling = if matches!(text, Cow::Borrowed(_)) {
        Spelling::Irregular
    } else {
        Spelling::InvalidUtf8
    };
    Some(text.into_owned())
}
