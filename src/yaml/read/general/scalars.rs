//! Turns the parser's scalars into nodes with exact spans and kubectl's values.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{BlockScalarSyntax, Chomping, ScalarStyle};

use super::mask::Masks;
use crate::yaml::lines::Lines;
use crate::yaml::scalar::{self, ScalarType};
use crate::yaml::tree::record::{NodeRecord, Scalar, Spelling, Style, Tag};
use crate::yaml::tree::table::NodeTable;

/// A scalar as the parser reports it.
pub struct ParsedScalar<'p> {
    pub value: &'p str,
    pub style: ScalarStyle,
    pub tag: Option<&'p granit_parser::Tag>,
    pub span: Range<usize>,
    pub is_key: bool,
}

/// How a scalar stands in the text.
struct Written {
    style: Style,
    span: Range<usize>,
    /// The value is the span, less any quotes.
    is_verbatim: bool,
    block_indent: Option<usize>,
}

impl ParsedScalar<'_> {
    /// If the value differs from the source text, this adds it to the values of `nodes`.
    pub fn to_record(&self, text: &str, masks: &Masks, nodes: &mut NodeTable) -> NodeRecord {
        let written = self.written(text, masks);
        let mut scalar = Scalar::untagged(written.style);
        let mut decoded = None;
        if !written.is_verbatim {
            decoded = Some(Cow::Borrowed(self.value));
        }
        if let Some(restored) =
            masks.restore(text, written.span.clone(), written.block_indent, self.value)
        {
            scalar.spelling = restored.spelling;
            decoded = Some(restored.text.into());
        }
        let reinterpreted = match self.tag {
            Some(tag) => apply_tag(&mut scalar, tag, self.value),
            None if written.style == Style::Plain && self.is_key => scalar::normal_key(self.value),
            None => None,
        };
        let Some(value) = reinterpreted.as_deref().or(decoded.as_deref()) else {
            return NodeRecord::verbatim(scalar, written.span);
        };
        nodes.values.push_str(value);
        nodes.decoded_scalar(scalar, written.span, written.block_indent.unwrap_or(0))
    }

    fn written(&self, text: &str, masks: &Masks) -> Written {
        let lines = Lines(text.as_bytes());
        let span = self.span.clone();
        let between_quotes = text.get(span.start + 1..span.end.saturating_sub(1));
        let (style, is_verbatim) = match self.style {
            ScalarStyle::Literal {
                syntax: Some(syntax),
                ..
            }
            | ScalarStyle::Folded {
                syntax: Some(syntax),
                ..
            } => {
                return Written {
                    style: Style::Block,
                    span: block_scalar_span(lines, masks, &syntax, span),
                    is_verbatim: false,
                    block_indent: Some(syntax.content_indent as usize),
                };
            }
            ScalarStyle::SingleQuoted { .. } => {
                (Style::SingleQuoted, between_quotes == Some(self.value))
            }
            ScalarStyle::DoubleQuoted { .. } => {
                (Style::DoubleQuoted, between_quotes == Some(self.value))
            }
            ScalarStyle::Plain { implicit: true, .. } => (Style::Plain, true),
            _ => {
                let is_one_line = !lines.has_break(span.start, span.end);
                (Style::Plain, is_one_line && self.value.len() == span.len())
            }
        };
        Written {
            style,
            span,
            is_verbatim,
            block_indent: None,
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

/// Gives `scalar` its tag. If that is `!!binary`, returns the text that the value stands for.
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
    if name.as_deref() != Some("binary") {
        return None;
    }
    let bytes = scalar::decode_base64(value)?;
    let text = String::from_utf8_lossy(&bytes);
    scalar.spelling = if matches!(text, Cow::Borrowed(_)) {
        Spelling::Irregular
    } else {
        Spelling::InvalidUtf8
    };
    Some(text.into_owned())
}
