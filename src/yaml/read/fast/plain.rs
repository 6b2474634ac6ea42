//! Unquoted scalars, and keys.

use std::ops::Range;

use super::reader::FastReader;
use crate::yaml::lines::{Lines, is_blank};
use crate::yaml::scalar::normal_key;
use crate::yaml::search;
use crate::yaml::tree::record::{NodeId, NodeRecord, Scalar, Style};

/// The plain text on one line in block style.
pub struct PlainLine {
    pub end: usize,
    /// The colon after it, if it is a key.
    pub colon: Option<usize>,
}

/// By byte: whether a plain scalar can start with it, whatever follows.
const STARTS_PLAIN: [bool; 256] = {
    let indicators = b"\0\t\n\r -?:,[]{}#&*!|>'\"%@`";
    let mut table = [true; 256];
    let mut index = 0;
    while index < indicators.len() {
        table[indicators[index] as usize] = false;
        index += 1;
    }
    table
};

/// By first byte: the length up to which a plain key could be a number, a boolean or `<<`.
const LONGEST_UNUSUAL_KEY: [u16; 256] = {
    let mut table = [0; 256];
    let mut byte = 0_u8;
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
    /// Reads the first line of a plain scalar.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn plain_start(&self, at: usize) -> Option<PlainLine> {
        let first = self.byte(at);
        let starts = STARTS_PLAIN[usize::from(first)]
            || matches!(first, b'-' | b'?' | b':') && !self.is_white(at + 1);
        if starts { self.plain_line(at) } else { None }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn plain_line(&self, mut at: usize) -> Option<PlainLine> {
        let colon = loop {
            at = search::find(self.bytes(), at, |window| {
                window.is(b':') | window.is(b'#') | window.is_special()
            });
            match self.byte(at) {
                b':' if self.is_white(at + 1) => break Some(at),
                b':' => at += 1,
                b'\n' | b'\r' => break None,
                b'#' if is_blank(self.byte(at - 1)) => break None,
                _ => at = self.after_character(at)?,
            }
        };
        while is_blank(self.byte(at - 1)) {
            at -= 1;
        }
        Some(PlainLine { end: at, colon })
    }

    /// The scalar that starts with `first` and goes on in the lines that are indented further than `parent`.
    pub fn plain_lines(&mut self, first: Range<usize>, parent: usize) -> Option<NodeRecord> {
        self.nodes.values.push_str(&self.text[first.clone()]);
        let mut end = first.end;
        let mut at = self.skip_blanks(end);
        let mut breaks = 0;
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
            let text = self.plain_line(at)?;
            if text.colon.is_some() {
                return None;
            }
            self.fold(breaks);
            self.nodes.values.push_str(&self.text[at..text.end]);
            end = text.end;
            at = self.skip_blanks(end);
            breaks = 0;
        }
        Some(
            self.nodes
                .decoded_scalar(Scalar::PLAIN, first.start..end, 0),
        )
    }

    /// Adds what consecutive line breaks mean: a space for one, and otherwise a line feed for each but the first.
    pub fn fold(&mut self, breaks: usize) {
        if breaks == 1 {
            self.nodes.values.push(' ')
        } else {
            self.line_feeds(breaks - 1)
        }
    }

    pub fn line_feeds(&mut self, count: usize) {
        for _ in 0..count {
            self.nodes.values.push('\n');
        }
    }

    /// A plain scalar between brackets, up to the end of its line at most.
    pub fn plain_in_flow(&self, start: usize) -> Option<NodeRecord> {
        let ends_word = |at| self.is_white(at) || is_flow_indicator(self.byte(at));
        let first = self.byte(start);
        let starts = STARTS_PLAIN[usize::from(first)] || first == b'-' && !ends_word(start + 1);
        if !starts {
            return None;
        }
        let mut at = start;
        let mut end = start;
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
        Some(NodeRecord::verbatim(Scalar::PLAIN, start..end))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push_key(&mut self, key: NodeRecord, colon: usize) -> Option<NodeId> {
        let start = key.start as usize;
        if !self.is_short_key(start, colon) {
            return None;
        }
        let longest_unusual = LONGEST_UNUSUAL_KEY[usize::from(self.byte(start))];
        if !key.is_verbatim() || key.end - key.start <= u32::from(longest_unusual) {
            return self.push_unusual_key(key);
        }
        Some(self.nodes.push(key))
    }

    /// Declines `<<` and a key of several lines, and gives a key such as `on` the text that kubectl does.
    fn push_unusual_key(&mut self, mut key: NodeRecord) -> Option<NodeId> {
        let span = key.span();
        if key.style() != Some(Style::Plain) {
            if Lines(self.bytes()).has_break(span.start, span.end) {
                return None;
            }
        } else if key.is_merge_key(self.text) {
            return None;
        } else if let Some(normal) = normal_key(&self.text[span.clone()]) {
            self.nodes.values.push_str(&normal);
            key = self.nodes.decoded_scalar(Scalar::PLAIN, span, 0);
        }
        Some(self.nodes.push(key))
    }
}
