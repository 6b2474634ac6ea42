//! The fast reader's state, and how it steps over what lies between tokens.

use crate::yaml::dialect::Dialect;
use crate::yaml::limits;
use crate::yaml::lines::is_blank;
use crate::yaml::scalar::is_printable;
use crate::yaml::search::{self, Window};
use crate::yaml::tree::slots::{NodeId, Shape, Slot, Slots};

pub struct FastReader<'t> {
    pub text: &'t str,
    pub dialect: Dialect,
    pub slots: Slots,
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
            slots: Slots::for_text(text),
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

    /// Whether the byte at `at` makes an indicator of the `-` or `:` before it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_white(&self, at: usize) -> bool {
        matches!(self.byte(at), b' ' | b'\t' | b'\r' | b'\n')
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open(&mut self, shape: Shape, at: usize) -> Option<NodeId> {
        self.depth += 1;
        (self.depth < limits::MAX_DEPTH).then(|| self.slots.push(Slot::collection(shape, at..at)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn close(&mut self, id: NodeId, end: usize) {
        self.depth -= 1;
        self.slots.close(id, end);
    }

    /// Whether the parser would still remember a key that starts at `start` when it comes to `colon`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_short_key(&self, start: usize, colon: usize) -> bool {
        colon - start < limits::max_key_length(self.dialect)
    }

    /// Whether a line may start with `---` or `...` at `at`.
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
        (character == '\t' || is_printable(character)).then(|| at + character.len_utf8())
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
        let end = self.skip_blanks(at);
        self.after_break(if end > at && self.byte(end) == b'#' {
            self.line_end(end)?
        } else {
            end
        })
    }

    /// The first token at or after the start of a line.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn first_token(&self, mut line: usize) -> Option<Token> {
        loop {
            let at = search::skip_spaces(self.bytes(), line);
            line = match self.byte(at) {
                b'#' => self.after_break(self.line_end(at)?)?,
                b'\n' | b'\r' => self.after_break(at)?,
                b'-' | b'.' if at == line && self.is_document_marker(at) => return None,
                _ => {
                    return Some(Token {
                        at,
                        column: at - line,
                    });
                }
            };
        }
    }

    /// The first token of a later line, if this one has no more after `at`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn token_below(&self, at: usize) -> Option<Token> {
        self.first_token(self.next_line(at)?)
    }

    /// Where the last node that was read ends. A block map or list ends with its last value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn last_end(&self, last_child: NodeId) -> usize {
        self.slots.all()[last_child].end as usize
    }
}
