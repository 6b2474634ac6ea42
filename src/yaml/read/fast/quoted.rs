//! Single-quoted and double-quoted scalars, and with them the strings of JSON.

use super::reader::FastReader;
use crate::yaml::search;
use crate::yaml::tree::record::{NodeRecord, Scalar, Style};

impl FastReader<'_> {
    /// The scalar whose opening quote is at `start`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn quoted(&mut self, start: usize) -> Option<NodeRecord> {
        if self.byte(start) == b'"' {
            let stop = self.next_stop(start + 1, b'"');
            if self.byte(stop) == b'"' {
                return Some(NodeRecord::verbatim(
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

    fn decode_quoted(&mut self, start: usize) -> Option<NodeRecord> {
        let quote = self.byte(start);
        // The text from `pending` to `at` stands for itself, and is not yet among the values.
        let mut pending = start + 1;
        let mut at = pending;
        loop {
            at = self.next_stop(at, quote);
            pending = match (self.byte(at), quote) {
                (b'\'', b'\'') if self.byte(at + 1) == b'\'' => {
                    self.nodes.values.push_str(&self.text[pending..=at]);
                    at + 2
                }
                (b'"' | b'\'', _) => break,
                (b'\\', b'"') => {
                    self.nodes.values.push_str(&self.text[pending..at]);
                    self.escape(at + 1)?
                }
                (b'\n' | b'\r', _) => {
                    let line = self.text[pending..at].trim_end_matches([' ', '\t']);
                    self.nodes.values.push_str(line);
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
        let style = match quote {
            b'"' => Style::DoubleQuoted,
            _ => Style::SingleQuoted,
        };
        let scalar = Scalar::untagged(style);
        if pending == start + 1 {
            return Some(NodeRecord::verbatim(scalar, start..at + 1));
        }
        self.nodes.values.push_str(&self.text[pending..at]);
        Some(self.nodes.decoded_scalar(scalar, start..at + 1, 0))
    }

    /// Where the text goes on after the line break at `at`, and how many breaks come before that.
    fn skip_breaks(&self, mut at: usize) -> Option<(usize, usize)> {
        let mut breaks = 0;
        while matches!(self.byte(at), b'\n' | b'\r') {
            let line = self.after_break(at)?;
            if self.is_document_marker(line) {
                return None;
            }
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
        self.nodes.values.push(character);
        Some(end)
    }

    /// The character of the escape whose letter is at `at`, and the escape's end.
    fn rare_escape(&self, at: usize) -> Option<(char, usize)> {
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
            b'x' => (self.hex(at + 1, 2)?, 3),
            b'U' => (self.hex(at + 1, 8)?, 9),
            b'u' => match self.hex(at + 1, 4)? {
                high @ 0xd800..0xdc00 if self.bytes()[at + 5..].starts_with(b"\\u") => {
                    let low = self.hex(at + 7, 4)?;
                    if !(0xdc00..0xe000).contains(&low) {
                        return None;
                    }
                    (0x1_0000 + ((high - 0xd800) << 10 | (low - 0xdc00)), 11)
                }
                code => (code, 5),
            },
            _ => return None,
        };
        Some((char::from_u32(code)?, at + length))
    }

    /// The value of `count` hexadecimal digits.
    fn hex(&self, from: usize, count: usize) -> Option<u32> {
        let mut value = 0;
        for &digit in self.bytes().get(from..from + count)? {
            value = value << 4 | char::from(digit).to_digit(16)?;
        }
        Some(value)
    }
}
