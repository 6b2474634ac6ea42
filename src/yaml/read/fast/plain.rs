//! Unquoted scalars, and keys.

use std::ops::Range;

use super::reader::FastReader;
use crate::yaml::lines::{Lines, is_blank};
use crate::yaml::scalar::normal_key;
use crate::yaml::search;
use crate::yaml::tree::slots::{NodeId, Scalar, Shape, Slot, Style};

const PLAIN: Scalar = Scalar::untagged(Style::Plain);

/// By byte: whether a plain scalar can start with it, whatever follows.
const STARTS_PLAIN: [bool; 256] = {
    let (mut table, indicators) = ([true; 256], b"\0\t\n\r -?:,[]{}#&*!|>'\"%@`");
    let mut index = 0;
    while index < indicators.len() {
        table[indicators[index] as usize] = false;
        index += 1;
    }
    table
};

/// By first byte: the length up to which a plain key could be a number, a boolean or `<<`.
const LONGEST_UNUSUAL_KEY: [u16; 256] = {
    let (mut table, mut byte) = ([0; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = match byte.to_ascii_lowercase() {
            b'0'..=b'9' | b'+' | b'-' | b'.' => u16::MAX,
            b'n' | b'<' => 2,
            b'y' | b'o' => 3,
            b't' => 4,
            b'f' => 5,
            _ => 0,
        };
        byte += 1;
    }
    table
};

fn is_flow_indicator(byte: u8) -> bool {
    matches!(byte, b',' | b'[' | b']' | b'{' | b'}')
}

impl FastReader<'_> {
    /// Like `plain_line`, for the first line of a scalar.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn plain_start(&self, at: usize) -> Option<(usize, Option<usize>)> {
        let first = self.byte(at);
        let starts = STARTS_PLAIN[usize::from(first)]
            || matches!(first, b'-' | b'?' | b':') && !self.is_white(at + 1);
        if starts { self.plain_line(at) } else { None }
    }

    /// Where plain text in block style ends on its line, and the colon after it if it is a key.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn plain_line(&self, mut at: usize) -> Option<(usize, Option<usize>)> {
        let colon = loop {
            at = search::find(self.bytes(), at, |window| {
                window.is(b':') | window.is(b'#') | window.is_special()
            });
            let stop = self.byte(at);
            if stop == b':' && self.is_white(at + 1) {
                break Some(at);
            }
            if stop == b'\n' || stop == b'\r' || stop == b'#' && is_blank(self.byte(at - 1)) {
                break None;
            }
            at = if stop == b':' {
                at + 1
            } else {
                self.after_character(at)?
            };
        };
        while is_blank(self.byte(at - 1)) {
            at -= 1;
        }
        Some((at, colon))
    }

    /// The scalar that starts with `first` and goes on in the lines that are indented further than `parent`.
    pub fn plain_lines(&mut self, first: Range<usize>, parent: usize) -> Option<Slot> {
        self.slots.values.push_str(&self.text[first.clone()]);
        let (mut end, mut at, mut breaks) = (first.end, self.skip_blanks(first.end), 0);
        while let Some(line) = self.after_break(at) {
            at = search::skip_spaces(self.bytes(), line);
            breaks += 1;
            match self.byte(at) {
                b'\n' | b'\r' => continue,
                b'\t' => return None,
                b'#' => break,
                _ if at - line <= parent => break,
                _ => {}
            }
            let (line_end, None) = self.plain_line(at)? else {
                return None;
            };
            self.fold(breaks);
            self.slots.values.push_str(&self.text[at..line_end]);
            (end, at, breaks) = (line_end, self.skip_blanks(line_end), 0);
        }
        Some(self.slots.decoded_scalar(PLAIN, first.start..end, 0))
    }

    /// Adds what consecutive line breaks mean: a space for one, and otherwise a line feed for each but the first.
    pub fn fold(&mut self, breaks: usize) {
        if breaks == 1 {
            self.slots.values.push(' ')
        } else {
            self.line_feeds(breaks - 1)
        }
    }

    pub fn line_feeds(&mut self, count: usize) {
        (0..count).for_each(|_| self.slots.values.push('\n'));
    }

    /// A plain scalar between brackets, up to the end of its line at most.
    pub fn plain_in_flow(&self, start: usize) -> Option<Slot> {
        let ends_word = |at| self.is_white(at) || is_flow_indicator(self.byte(at));
        if !(STARTS_PLAIN[usize::from(self.byte(start))]
            || self.byte(start) == b'-' && !ends_word(start + 1))
        {
            return None;
        }
        let (mut at, mut end) = (start, start);
        loop {
            match self.byte(at) {
                b' ' | b'\t' => at += 1,
                b'\n' | b'\r' | b',' | b'[' | b']' | b'{' | b'}' => break,
                b':' if ends_word(at + 1) => break,
                b'#' if at > end => break,
                byte => {
                    at = if byte.is_ascii_graphic() {
                        at + 1
                    } else {
                        self.after_character(at)?
                    };
                    end = at;
                }
            }
        }
        Some(Slot::verbatim(PLAIN, start..end))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push_key(&mut self, mut key: Slot, colon: usize) -> Option<NodeId> {
        let span = key.span();
        if !self.is_short_key(span.start, colon) {
            return None;
        }
        if !key.is_verbatim()
            || span.len() <= LONGEST_UNUSUAL_KEY[usize::from(self.byte(span.start))] as usize
        {
            key = self.unusual_key(key)?;
        }
        Some(self.slots.push(key))
    }

    fn unusual_key(&mut self, key: Slot) -> Option<Slot> {
        let span = key.span();
        if !matches!(
            key.shape,
            Shape::Scalar(Scalar {
                style: Style::Plain,
                ..
            })
        ) {
            return (!Lines(self.bytes()).has_break(span.start, span.end)).then_some(key);
        }
        if key.is_merge_key(self.text) {
            return None;
        }
        let Some(normal) = normal_key(&self.text[span.clone()]) else {
            return Some(key);
        };
        self.slots.values.push_str(&normal);
        Some(self.slots.decoded_scalar(PLAIN, span, 0))
    }
}
