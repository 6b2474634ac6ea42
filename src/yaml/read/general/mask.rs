//! Lets the parser read what kubectl accepts and the YAML specification does not.
//!
//! The offending bytes are overwritten, at the same length, in a private copy. Offsets stay
//! true, and the scalars that lost a character get it back afterwards.

use std::collections::BTreeMap;
use std::ops::Range;

use granit_parser::ErrorKind;

use crate::yaml::dialect::Dialect;
use crate::yaml::lines::{Lines, is_blank, is_break};
use crate::yaml::quoting::is_printable;
use crate::yaml::scalar::{SurrogateEscape, surrogate_escape};
use crate::yaml::tree::record::Spelling;

/// What was masked, by offset.
#[derive(Default)]
pub struct Masks {
    /// What each `FILLER` byte stands for.
    hidden: BTreeMap<usize, Hidden>,
    /// LS (U+2028) and PS (U+2029), each masked as a space and a line break.
    separators: BTreeMap<usize, char>,
    /// The first tab of each line whose indentation was masked with spaces.
    tabs: Vec<usize>,
}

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

/// A scalar's value, with the masked characters back in it.
pub struct Restored {
    pub text: String,
    pub spelling: Spelling,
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
    if dialect == Dialect::Yaml && unicode_breaks(bytes).next().is_some() {
        return None;
    }
    str::from_utf8(bytes).ok()
}

impl Masks {
    fn hide(&mut self, text: &mut [u8], range: Range<usize>, hidden: Hidden) {
        text[range.clone()].fill(FILLER);
        self.hidden.insert(range.start, hidden);
        for at in range.start + 1..range.end {
            self.hidden.insert(at, Hidden::Rest);
        }
    }

    /// Valid UTF-8 of the same length as `bytes`, with ASCII line breaks where kubectl sees any.
    pub fn make_readable(&mut self, bytes: &[u8], dialect: Dialect) -> String {
        let mut text = bytes.to_vec();
        let mut at = 0;
        for chunk in bytes.utf8_chunks() {
            at += chunk.valid().len();
            let invalid = at..at + chunk.invalid().len();
            at = invalid.end;
            if !invalid.is_empty() {
                self.hide(&mut text, invalid, Hidden::InvalidByte);
            }
        }
        if dialect == Dialect::Yaml {
            for (at, character) in unicode_breaks(bytes) {
                if character == '\u{85}' {
                    text[at..at + 2].copy_from_slice(b"\r\n");
                } else {
                    text[at..at + 3].copy_from_slice(b" \r\n");
                    self.separators.insert(at, character);
                }
            }
        }
        String::from_utf8_lossy(&text).into_owned()
    }

    /// A copy of `text` in which the cause of `error` is masked, if kubectl accepts what is at `at`.
    pub fn repair(
        &mut self,
        text: &str,
        dialect: Dialect,
        error: &ErrorKind,
        at: usize,
    ) -> Option<String> {
        let lines = Lines(text.as_bytes());
        let touches_next = lines
            .byte(at + 1)
            .is_some_and(|next| !next.is_ascii_whitespace());
        let mut copy = text.as_bytes().to_vec();
        match (error, lines.byte(at)?) {
            // As in `"a"# comment`.
            (ErrorKind::CommentNotSeparated, b'#') => copy[at..lines.end(at)].fill(b' '),
            // As in `[-]`.
            (ErrorKind::PlainScalarStartsWithDashFlowIndicator, b'-') => {
                self.hide(&mut copy, at..at + 1, Hidden::Character('-'));
            }
            // As in `{?a: b}`.
            (ErrorKind::MappingKeyNotAllowed, b'?') if touches_next => copy[at] = b' ',
            (ErrorKind::TabInBlockIndentation, _) => self.hide_tabs(&mut copy, lines, at),
            (ErrorKind::SimpleKeyExpected, b'|' | b'>') => pull_header_up(&mut copy, at),
            (ErrorKind::UnexpectedCharacter { .. }, _) if dialect == Dialect::Json => {
                self.hide_unprintable(&mut copy, text);
            }
            (_, b'"') => self.hide_escapes(&mut copy, at, dialect),
            _ => return None,
        }
        if copy == text.as_bytes() {
            return None;
        }
        String::from_utf8(copy).ok()
    }

    /// Indents with spaces the run of lines, from that of `at` on, that have a tab in their indentation.
    fn hide_tabs(&mut self, copy: &mut [u8], lines: Lines<'_>, at: usize) {
        let mut line = lines.start(at);
        while let Some(tab) = memchr::memchr(b'\t', lines.indentation(line)) {
            self.tabs.push(line + tab);
            copy[line..lines.skip_blanks(line)].fill(b' ');
            line = lines.next(line);
        }
    }

    /// Hides the characters that JSON allows in a string and YAML does not, such as DEL.
    fn hide_unprintable(&mut self, copy: &mut [u8], text: &str) {
        for (at, character) in text.char_indices() {
            if character >= '\x7f' && !is_printable(character) {
                let range = at..at + character.len_utf8();
                self.hide(copy, range, Hidden::Character(character));
            }
        }
    }

    /// Hides `\'` in YAML, and half a surrogate pair in JSON, within the string that opens at `quote`.
    fn hide_escapes(&mut self, text: &mut [u8], quote: usize, dialect: Dialect) {
        let mut at = quote + 1;
        while let Some(rest) = text.get(at..)
            && let Some(found) = memchr::memchr2(b'\\', b'"', rest)
        {
            at += found;
            if text[at] == b'"' {
                return;
            }
            if dialect == Dialect::Json {
                match surrogate_escape(&text[at..]) {
                    Some(SurrogateEscape::Pair(_)) => at += 10,
                    Some(SurrogateEscape::Half) => {
                        self.hide(text, at..at + 6, Hidden::Character('\u{fffd}'))
                    }
                    None => {}
                }
            } else if text.get(at + 1) == Some(&b'\'') {
                self.hide(text, at..at + 2, Hidden::Character('\''));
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
        let reread = match block_indent {
            _ if self.separators.is_empty() => None,
            Some(indent) => self.reread_block(text, span.clone(), indent),
            None => self.reread_inline(text, span.clone()),
        };
        // A block scalar's header may have a comment, which is no part of the value.
        let start = match block_indent {
            Some(_) => Lines(text.as_bytes()).end(span.start).min(span.end),
            None => span.start,
        };
        if reread.is_none() && self.hidden.range(start..span.end).next().is_none() {
            return None;
        }
        let value = reread.as_deref().unwrap_or(value);
        Some(self.replace_fillers(value, text, start..span.end))
    }

    /// `value` was read from `span` of `text`.
    fn replace_fillers(&self, value: &str, text: &str, span: Range<usize>) -> Restored {
        // Fillers, the user's own `^` among them, reach the value in the order of the text.
        let mut fillers = memchr::memchr_iter(FILLER, &text.as_bytes()[span.clone()]);
        let mut restored = Restored {
            text: String::new(),
            spelling: Spelling::Irregular,
        };
        for character in value.chars() {
            let mut hidden = None;
            if character == char::from(FILLER)
                && let Some(at) = fillers.next()
            {
                hidden = self.hidden.get(&(span.start + at));
            }
            match hidden {
                None => restored.text.push(character),
                Some(Hidden::Character(original)) => restored.text.push(*original),
                Some(Hidden::InvalidByte) => {
                    restored.text.push('\u{fffd}');
                    restored.spelling = Spelling::InvalidUtf8;
                }
                Some(Hidden::Rest) => {}
            }
        }
        restored
    }

    /// LS and PS end a line and yet stay in the value. libyaml, the model of kubectl's parser, knows
    /// how, so a scalar that holds one is read again with that.
    fn reread_inline(&self, text: &str, span: Range<usize>) -> Option<String> {
        serde_yaml::from_str(&self.with_separators(text, span)?).ok()
    }

    /// Like `reread_inline`. The block scalar becomes the item of a list, one column to its left.
    fn reread_block(&self, text: &str, span: Range<usize>, indent: usize) -> Option<String> {
        let lines = Lines(text.as_bytes());
        let header = text[span.clone()]
            .split([' ', '\t', '\r', '\n', '#'])
            .next()?;
        let header = header.replace(char::is_numeric, "");
        let margin = " ".repeat(indent.checked_sub(1)?);
        let body = self.with_separators(text, lines.next(span.start)..lines.next(span.end))?;
        let list = format!("{margin}- {header}1\n{body}");
        serde_yaml::from_str::<Vec<String>>(&list).ok()?.pop()
    }

    /// The text at `span` with LS and PS in place of their masks. `None` if it has none.
    fn with_separators(&self, text: &str, span: Range<usize>) -> Option<String> {
        let mut unmasked = String::new();
        let mut at = span.start;
        for (&found, &separator) in self.separators.range(span.clone()) {
            unmasked.push_str(&text[at..found]);
            unmasked.push(separator);
            at = found + separator.len_utf8();
        }
        if unmasked.is_empty() {
            return None;
        }
        unmasked.push_str(text.get(at..span.end)?);
        Some(unmasked)
    }

    /// Where the line ends whose masked text ends at `end`. The mask of an LS or PS starts with a space.
    pub fn true_line_end(&self, end: usize) -> usize {
        if end > 0 && self.separators.contains_key(&(end - 1)) {
            end - 1
        } else {
            end
        }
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
fn pull_header_up(text: &mut [u8], header: usize) {
    let is_token = |&byte: &u8| !is_blank(byte) && !is_break(byte);
    if let Some(previous) = text[..header].iter().rposition(is_token)
        && matches!(text[previous], b':' | b'-')
    {
        text[previous + 1..header].fill(b' ');
    }
}
