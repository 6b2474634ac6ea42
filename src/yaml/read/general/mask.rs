//! Lets the parser read what kubectl accepts and the YAML specification does not.
//!
//! The offending bytes are overwritten, at the same length, in a private copy. Offsets stay
//! true, and the scalars that lost a character get it back afterwards.

use std::collections::BTreeMap;
use std::ops::Range;

use granit_parser::ErrorKind;

use crate::yaml::dialect::Dialect;
use crate::yaml::lines::{Lines, is_blank, is_break};
use crate::yaml::scalar::{code_unit, is_printable};

/// Stands in for a masked byte of a scalar. It means nothing to YAML.
const FILLER: u8 = b'^';

#[derive(Clone, Copy, PartialEq)]
enum Hidden {
    Character(char),
    /// Not UTF-8. kubectl reads it as U+FFFD.
    InvalidByte,
    /// The later bytes of one of the above.
    Rest,
}

/// What was masked, by offset.
#[derive(Default)]
pub struct Masks {
    /// Behind each filler byte.
    hidden: BTreeMap<usize, Hidden>,
    /// LS and PS, each masked as a space and a line break.
    separators: BTreeMap<usize, char>,
    tabs: Vec<usize>,
}

pub struct Restored {
    pub text: String,
    pub valid_utf8: bool,
}

/// The NEL, LS and PS characters of `bytes`, which YAML 1.1 takes for line breaks.
fn unicode_breaks(bytes: &[u8]) -> impl Iterator<Item = (usize, char)> {
    memchr::memchr2_iter(0xc2, 0xe2, bytes).filter_map(|at| match bytes[at..] {
        [0xc2, 0x85, ..] => Some((at, '\u{85}')),
        [0xe2, 0x80, 0xa8, ..] => Some((at, '\u{2028}')),
        [0xe2, 0x80, 0xa9, ..] => Some((at, '\u{2029}')),
        _ => None,
    })
}

/// `bytes` as text, unless they need `Masks::make_readable`.
pub fn as_readable(bytes: &[u8], dialect: Dialect) -> Option<&str> {
    str::from_utf8(bytes)
        .ok()
        .filter(|_| dialect == Dialect::Json || unicode_breaks(bytes).next().is_none())
}

impl Masks {
    fn hide(&mut self, text: &mut [u8], range: Range<usize>, hidden: Hidden) {
        text[range.clone()].fill(FILLER);
        self.hidden.extend(range.clone().map(|at| {
            (
                at,
                if at == range.start {
                    hidden
                } else {
                    Hidden::Rest
                },
            )
        }));
    }

    /// Valid UTF-8 of the same length as `bytes`, with ASCII line breaks where kubectl sees any.
    pub fn make_readable(&mut self, bytes: &[u8], dialect: Dialect) -> String {
        let mut text = bytes.to_vec();
        let mut at = 0;
        for chunk in bytes.utf8_chunks() {
            at += chunk.valid().len();
            if !chunk.invalid().is_empty() {
                self.hide(
                    &mut text,
                    at..at + chunk.invalid().len(),
                    Hidden::InvalidByte,
                );
                at += chunk.invalid().len();
            }
        }
        for (at, character) in unicode_breaks(bytes).filter(|_| dialect == Dialect::Yaml) {
            if character == '\u{85}' {
                text[at..at + 2].copy_from_slice(b"\r\n");
            } else {
                text[at..at + 3].copy_from_slice(b" \r\n");
                self.separators.insert(at, character);
            }
        }
        String::from_utf8_lossy(&text).into_owned()
    }

    /// A copy of `text` without the oddity that the parser reported at `at`, if kubectl accepts it.
    pub fn repair(
        &mut self,
        text: &str,
        dialect: Dialect,
        error: &ErrorKind,
        at: usize,
    ) -> Option<String> {
        let lines = Lines(text.as_bytes());
        let mut copy = text.as_bytes().to_vec();
        match (error, lines.byte(at)?) {
            (ErrorKind::CommentNotSeparated, b'#') => copy[at..lines.end(at)].fill(b' '),
            (ErrorKind::PlainScalarStartsWithDashFlowIndicator, b'-') => {
                self.hide(&mut copy, at..at + 1, Hidden::Character('-'));
            }
            (ErrorKind::MappingKeyNotAllowed, b'?')
                if lines
                    .byte(at + 1)
                    .is_some_and(|next| !next.is_ascii_whitespace()) =>
            {
                copy[at] = b' '
            }
            (ErrorKind::TabInBlockIndentation, _) => {
                let mut line = lines.start(at);
                while let Some(tab) = memchr::memchr(b'\t', &lines.0[line..lines.skip_blanks(line)])
                {
                    self.tabs.push(line + tab);
                    copy[line..lines.skip_blanks(line)].fill(b' ');
                    line = lines.next(line);
                }
            }
            (ErrorKind::SimpleKeyExpected, b'|' | b'>') => pull_header_up(&mut copy, at)?,
            (ErrorKind::UnexpectedCharacter { .. }, _) if dialect == Dialect::Json => {
                for (at, character) in text
                    .char_indices()
                    .filter(|&(_, c)| c >= '\x7f' && !is_printable(c))
                {
                    self.hide(
                        &mut copy,
                        at..at + character.len_utf8(),
                        Hidden::Character(character),
                    );
                }
            }
            (_, b'"') => self.hide_escapes(&mut copy, at, dialect),
            _ => return None,
        }
        String::from_utf8(copy).ok().filter(|copy| copy != text)
    }

    /// Hides `\'` in YAML, and half a surrogate pair in JSON, within the string that opens at `quote`.
    fn hide_escapes(&mut self, text: &mut [u8], quote: usize, dialect: Dialect) {
        let mut at = quote + 1;
        while let Some(found) = text
            .get(at..)
            .and_then(|rest| memchr::memchr2(b'\\', b'"', rest))
        {
            at += found;
            match (&text[at..], dialect) {
                ([b'"', ..], _) => return,
                ([_, b'\'', ..], Dialect::Yaml) => {
                    self.hide(text, at..at + 2, Hidden::Character('\''))
                }
                (escape, Dialect::Json) => {
                    match (code_unit(escape), escape.get(6..).and_then(code_unit)) {
                        (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at += 10,
                        (Some(0xd800..0xe000), _) => {
                            self.hide(text, at..at + 6, Hidden::Character('\u{fffd}'))
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
            at += 2;
        }
    }

    /// The true value of the scalar at `span` of the masked `text`, if any of it was masked.
    /// Only a block scalar has a `block_indent`.
    pub fn restore(
        &self,
        text: &str,
        span: Range<usize>,
        block_indent: Option<usize>,
        value: &str,
    ) -> Option<Restored> {
        let reread = self.reread(text, span.clone(), block_indent);
        // A block scalar's header may have a comment, which is no part of the value.
        let start = if block_indent.is_some() {
            Lines(text.as_bytes()).end(span.start).min(span.end)
        } else {
            span.start
        };
        if reread.is_none() && self.hidden.range(start..span.end).next().is_none() {
            return None;
        }
        // Fillers, the user's own among them, reach the value in the order of the text.
        let mut fillers = memchr::memchr_iter(FILLER, &text.as_bytes()[start..span.end])
            .map(|at| self.hidden.get(&(start + at)));
        let mut valid_utf8 = true;
        let unmask = |character| match (character == char::from(FILLER))
            .then(|| fillers.next())
            .flatten()
            .flatten()
        {
            None => Some(character),
            Some(Hidden::Character(hidden)) => Some(*hidden),
            Some(Hidden::InvalidByte) => {
                valid_utf8 = false;
                Some('\u{fffd}')
            }
            Some(Hidden::Rest) => None,
        };
        Some(Restored {
            text: reread
                .as_deref()
                .unwrap_or(value)
                .chars()
                .filter_map(unmask)
                .collect(),
            valid_utf8,
        })
    }

    /// LS and PS end a line and yet stay in the value. libyaml, the model of kubectl's parser, knows how.
    fn reread(
        &self,
        text: &str,
        span: Range<usize>,
        block_indent: Option<usize>,
    ) -> Option<String> {
        self.separators.first_key_value()?;
        let lines = Lines(text.as_bytes());
        let (mut scalar, mut at, end) = match block_indent {
            Some(indent) => {
                let header = text[span.clone()]
                    .split([' ', '\t', '\r', '\n', '#'])
                    .next()?
                    .replace(char::is_numeric, "");
                let key = " ".repeat(indent.checked_sub(1)?);
                (
                    format!("{key}- {header}1\n"),
                    lines.next(span.start),
                    lines.next(span.end),
                )
            }
            None => (String::new(), span.start, span.end),
        };
        let mut separators = self.separators.range(at..end).peekable();
        separators.peek()?;
        for (&found, &separator) in separators {
            scalar.push_str(&text[at..found]);
            scalar.push(separator);
            at = found + separator.len_utf8();
        }
        scalar.push_str(text.get(at..end)?);
        match block_indent {
            Some(_) => serde_yaml::from_str::<Vec<String>>(&scalar).ok()?.pop(),
            None => serde_yaml::from_str(&scalar).ok(),
        }
    }

    /// Where the line ends whose masked text ends at `end`. The mask of an LS or PS starts with a space.
    pub fn true_line_end(&self, end: usize) -> usize {
        end.checked_sub(1)
            .filter(|before| self.separators.contains_key(before))
            .unwrap_or(end)
    }

    /// The offsets of LS and PS, in order.
    pub fn separators(&self) -> impl Iterator<Item = usize> {
        self.separators.keys().copied()
    }

    /// Where tabs in indentation were masked. kubectl allows them between brackets only.
    pub fn tabs(&self) -> &[usize] {
        &self.tabs
    }
}

/// Joins a `|` or `>` that stands under its key, not indented, to the key's line.
fn pull_header_up(text: &mut [u8], header: usize) -> Option<()> {
    let gap = text[..header]
        .iter()
        .rev()
        .take_while(|&&byte| is_blank(byte) || is_break(byte))
        .count();
    matches!(text[..header - gap].last(), Some(b':' | b'-'))
        .then(|| text[header - gap..header].fill(b' '))
}
