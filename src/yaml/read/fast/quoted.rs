//! Single-quoted and double-quoted scalars, and with them the strings of JSON.

use super::reader::FastReader;
use crate::yaml::search;
use crate::yaml::tree::slots::{Scalar, Slot, Style};

impl FastReader<'_> {
    /// The scalar whose opening quote is at `start`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn quoted(&mut self, start: usize) -> Option<Slot> {
        if self.byte(start) == b'"' {
            let stop = self.next_stop(start + 1, b'"');
            if self.byte(stop) == b'"' {
                return Some(Slot::verbatim(
                    Scalar::untagged(Style::DoubleQuoted),
                    start..stop + 1,
                ));
            }
        }
        self.decode_quoted(start)
    }

    /// The first byte from `at` on that may not stand for itself.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_stop(&self, at: usize, quote: u8) -> usize {
        search::find(self.bytes(), at, |window| {
            window.is(quote) | window.is(b'\\') | window.is_special()
        })
    }

    fn decode_quoted(&mut self, start: usize) -> Option<Slot> {
        let quote = self.byte(start);
        // The text from `pending` to `at` stands for itself, and is not yet among the values.
        let (mut pending, mut at) = (start + 1, start + 1);
        loop {
            at = self.next_stop(at, quote);
            pending = match (self.byte(at), quote) {
                (b'\'', b'\'') if self.byte(at + 1) == b'\'' => {
                    self.slots.values.push_str(&self.text[pending..=at]);
                    at + 2
                }
                (b'"' | b'\'', _) => break,
                (b'\\', b'"') => {
                    self.slots.values.push_str(&self.text[pending..at]);
                    self.escape(at + 1)?
                }
                (b'\n' | b'\r', _) => {
                    self.slots
                        .values
                        .push_str(self.text[pending..at].trim_end_matches([' ', '\t']));
                    let (next, breaks) = self.skip_breaks(at)?;
                    self.fold(breaks);
                    next
                }
                _ => {
                    at = self.after_character(at)?;
                    continue;
                }
            };
            at = pending;
        }
        let scalar = Scalar::untagged(if quote == b'"' {
            Style::DoubleQuoted
        } else {
            Style::SingleQuoted
        });
        if pending == start + 1 {
            return Some(Slot::verbatim(scalar, start..at + 1));
        }
        self.slots.values.push_str(&self.text[pending..at]);
        Some(self.slots.decoded_scalar(scalar, start..at + 1, 0))
    }

    /// Where the text goes on after the line break at `at`, and how many breaks come before that.
    fn skip_breaks(&self, mut at: usize) -> Option<(usize, usize)> {
        let mut breaks = 0;
        while matches!(self.byte(at), b'\n' | b'\r') {
            let line = self
                .after_break(at)
                .filter(|&line| !self.is_document_marker(line))?;
            at = self.skip_blanks(search::skip_spaces(self.bytes(), line));
            breaks += 1;
        }
        Some((at, breaks))
    }

    /// Adds the value of the escape whose letter is at `at`, and returns its end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn escape(&mut self, at: usize) -> Option<usize> {
        let (character, end) = match self.byte(at) {
            byte @ (b'"' | b'\\' | b'/' | b' ') => (char::from(byte), at + 1),
            b'n' => ('\n', at + 1),
            b't' => ('\t', at + 1),
            b'\n' | b'\r' => {
                let (next, breaks) = self.skip_breaks(at)?;
                self.line_feeds(breaks - 1);
                return Some(next);
            }
            _ => self.rare_escape(at)?,
        };
        self.slots.values.push(character);
        Some(end)
    }

    fn rare_escape(&self, at: usize) -> Option<(char, usize)> {
        let hex = |from: usize, count: usize| {
            let mut digits = self
                .bytes()
                .get(from..from + count)?
                .iter()
                .map(|&digit| char::from(digit).to_digit(16));
            digits.try_fold(0, |value, digit| Some(value << 4 | digit?))
        };
        let (code, length) = match self.byte(at) {
            b'0' => (0x00, 1),
            b'a' => (0x07, 1),
            b'b' => (0x08, 1),
            b'v' => (0x0b, 1),
            b'f' => (0x0c, 1),
            b'r' => (0x0d, 1),
            b'e' => (0x1b, 1),
            b'N' => (0x85, 1),
            b'_' => (0xa0, 1),
            b'L' => (0x2028, 1),
            b'P' => (0x2029, 1),
            b'x' => (hex(at + 1, 2)?, 3),
            b'U' => (hex(at + 1, 8)?, 9),
            b'u' => match hex(at + 1, 4)? {
                high @ 0xd800..0xdc00 if self.bytes()[at + 5..].starts_with(b"\\u") => {
                    let low = hex(at + 7, 4).filter(|low| (0xdc00..0xe000).contains(low))?;
                    (0x1_0000 + ((high - 0xd800) << 10 | (low - 0xdc00)), 11)
                }
                code => (code, 5),
            },
            _ => return None,
        };
        Some((char::from_u32(code)?, at + length))
    }
}
