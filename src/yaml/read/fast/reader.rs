//! The fast reader's state, and how it steps over what lies between tokens.

use crate::yaml::dialect::Dialect;
use crate::yaml::limits;
use crate::yaml::lines::is_blank;
use crate::yaml::quoting::is_printable;
use crate::yaml::search::{self, Window};
use crate::yaml::tree::record::{NodeId, NodeRecord, Shape};
use crate::yaml::tree::table::NodeTable;

pub struct FastReader<'t> {
    pub text: &'t str,
    pub dialect: Dialect,
    pub nodes: NodeTable,
    /// The number of open maps and lists.
    depth: usize,
}

/// Where a node starts. The end of the text is in column 0.
#[derive(Clone, Copy)]
pub struct Token {
    pub at: usize,
    pub column: usize,
}

impl<'t> FastReader<'t> {
    pub fn new(text: &'t str, dialect: Dialect) -> Self {
        Self {
            text,
            dialect,
            nodes: NodeTable::for_text(text),
            depth: 0,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bytes(&self) -> &'t [u8] {
        self.text.as_bytes()
    }

    /// Zero past the end, which no rule accepts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn byte(&self, at: usize) -> u8 {
        self.bytes().get(at).copied().unwrap_or(0)
    }

    /// Whether white space is at `at`. It makes a `-` before it a list's dash, and a `:` a key's colon.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_white(&self, at: usize) -> bool {
        matches!(self.byte(at), b' ' | b'\t' | b'\r' | b'\n')
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open(&mut self, shape: Shape, at: usize) -> Option<NodeId> {
        self.depth += 1;
        if self.depth >= limits::MAX_DEPTH {
            return None;
        }
        Some(self.nodes.push(NodeRecord::collection(shape, at..at)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn close(&mut self, id: NodeId, end: usize) {
        self.depth -= 1;
        self.nodes.close(id, end);
    }

    /// Whether the key from `start` to `colon` is within the general reader's limit on length.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_short_key(&self, start: usize, colon: usize) -> bool {
        colon - start < limits::max_key_length(self.dialect)
    }

    /// Whether `---` or `...` is at `at`.
    pub fn is_document_marker(&self, at: usize) -> bool {
        matches!(
            self.bytes()[at..],
            [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..]
        )
    }

    /// Past the LF or CRLF at `at`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn after_break(&self, at: usize) -> Option<usize> {
        match self.byte(at) {
            b'\n' => Some(at + 1),
            b'\r' if self.byte(at + 1) == b'\n' => Some(at + 2),
            _ => None,
        }
    }

    /// Past the character at `at`, if it is a tab or means nothing to any YAML reader.
    pub fn after_character(&self, at: usize) -> Option<usize> {
        let character = self.text.get(at..)?.chars().next()?;
        if character != '\t' && !is_printable(character) {
            return None;
        }
        Some(at + character.len_utf8())
    }

    /// Where the line break after `at` begins.
    #[inline]
    pub fn line_end(&self, mut at: usize) -> Option<usize> {
        loop {
            at = search::find(self.bytes(), at, Window::is_special);
            match self.byte(at) {
                b'\n' | b'\r' => return Some(at),
                _ => at = self.after_character(at)?,
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn skip_blanks(&self, mut at: usize) -> usize {
        while is_blank(self.byte(at)) {
            at += 1;
        }
        at
    }

    /// The start of the next line, if only blanks and a comment follow `at` on this one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next_line(&self, at: usize) -> Option<usize> {
        if self.byte(at) == b'\n' {
            return Some(at + 1);
        }
        let mut end = self.skip_blanks(at);
        if end > at && self.byte(end) == b'#' {
            end = self.line_end(end)?;
        }
        self.after_break(end)
    }

    /// The first token at or after the start of a line.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn first_token(&self, mut line: usize) -> Option<Token> {
        loop {
            let at = search::skip_spaces(self.bytes(), line);
            let column = at - line;
            line = match self.byte(at) {
                // This arm only spares most tokens the tests below.
                b'0'.. => return Some(Token { at, column }),
                b'#' => self.after_break(self.line_end(at)?)?,
                b'\n' | b'\r' => self.after_break(at)?,
                _ if column == 0 && self.is_document_marker(at) => return None,
                _ => return Some(Token { at, column }),
            };
        }
    }

    /// The first token of a later line, if this one has no more after `at`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn token_below(&self, at: usize) -> Option<Token> {
        self.first_token(self.next_line(at)?)
    }

    /// Where a node ends that has been read.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn end_of(&self, id: NodeId) -> usize {
        self.nodes.records()[id].end as usize
    }
}
