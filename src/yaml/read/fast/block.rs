//! Block maps and lists. Each function reads one node, and returns the token that follows it.

use super::reader::{FastReader, Token};
use crate::yaml::dialect::Dialect;
use crate::yaml::tree::slots::{Layout, Scalar, Shape, Slot, Style};

/// A plain or quoted scalar, of which a plain one may go on in later lines.
struct Phrase {
    slot: Slot,
    /// The colon that makes it a key.
    colon: Option<usize>,
}

impl FastReader<'_> {
    pub fn document(&mut self) -> Option<()> {
        let end = if self.dialect == Dialect::Json {
            self.flow_collection(0)?
        } else {
            let first = self.first_token(0)?;
            match self.byte(first.at) {
                _ if first.at == self.text.len() => first.at,
                b'{' | b'[' => self.flow_value(first.at)?.at,
                _ if self.is_dash(first.at) => self.list(first)?.at,
                _ => {
                    let key = self.phrase(first.at)?;
                    self.map(first, key)?.at
                }
            }
        };
        (end == self.text.len()).then_some(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_dash(&self, at: usize) -> bool {
        self.byte(at) == b'-' && self.is_white(at + 1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn phrase(&mut self, at: usize) -> Option<Phrase> {
        if !matches!(self.byte(at), b'"' | b'\'') {
            let (end, colon) = self.plain_start(at)?;
            return Some(Phrase {
                slot: Slot::verbatim(Scalar::untagged(Style::Plain), at..end),
                colon,
            });
        }
        let slot = self.quoted(at)?;
        let next = self.skip_blanks(slot.end as usize);
        Some(Phrase {
            slot,
            colon: (self.byte(next) == b':' && self.is_white(next + 1)).then_some(next),
        })
    }

    /// `key` is the phrase at `first`.
    fn map(&mut self, first: Token, mut key: Phrase) -> Option<Token> {
        let (id, column) = (
            self.open(Shape::Map(Layout::Block), first.at)?,
            first.column,
        );
        loop {
            let colon = key.colon?;
            let value = self.push_key(key.slot, colon)? + 1;
            let next = self.value_of_key(colon + 1, column)?;
            if next.column < column || next.at == self.text.len() {
                self.close(id, self.last_end(value));
                return Some(next);
            }
            key = if next.column == column {
                self.phrase(next.at)?
            } else {
                return None;
            };
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value_of_key(&mut self, after_colon: usize, column: usize) -> Option<Token> {
        if let Some(at) = self.token_beside(after_colon) {
            return match self.byte(at) {
                b'|' | b'>' | b'{' | b'[' => self.bracket_or_block_scalar(at, column),
                _ => {
                    let phrase = self.phrase(at)?;
                    self.scalar_value(phrase, column)
                }
            };
        }
        let next = self.token_below(after_colon)?;
        if next.column > column {
            self.node(next, column)
        } else if next.column == column && self.is_dash(next.at) {
            self.list(next)
        } else {
            self.null(after_colon, next)
        }
    }

    fn list(&mut self, first: Token) -> Option<Token> {
        let (id, mut dash) = (self.open(Shape::List(Layout::Block), first.at)?, first);
        loop {
            let item = self.slots.all().len();
            let next = self.item(dash)?;
            if next.column != first.column || !self.is_dash(next.at) {
                self.close(id, self.last_end(item));
                return (next.column <= first.column).then_some(next);
            }
            dash = next;
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn item(&mut self, dash: Token) -> Option<Token> {
        let token = match self.token_beside(dash.at + 1) {
            Some(at) => Token {
                at,
                column: dash.column + at - dash.at,
            },
            None => self.token_below(dash.at + 1)?,
        };
        if token.column > dash.column {
            self.node(token, dash.column)
        } else {
            self.null(dash.at + 1, token)
        }
    }

    /// Where a value starts on the line of its indicator. This `None` declines nothing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn token_beside(&self, mut at: usize) -> Option<usize> {
        while self.byte(at) == b' ' {
            at += 1;
        }
        (!matches!(self.byte(at), b'\n' | b'\r' | b'#')).then_some(at)
    }

    /// Any node within a map or list at the column `parent`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn node(&mut self, token: Token, parent: usize) -> Option<Token> {
        match self.byte(token.at) {
            b'|' | b'>' | b'{' | b'[' => self.bracket_or_block_scalar(token.at, parent),
            _ if self.is_dash(token.at) => self.list(token),
            _ => match self.phrase(token.at)? {
                key @ Phrase { colon: Some(_), .. } => self.map(token, key),
                phrase => self.scalar_value(phrase, parent),
            },
        }
    }

    fn bracket_or_block_scalar(&mut self, at: usize, parent: usize) -> Option<Token> {
        if matches!(self.byte(at), b'|' | b'>') {
            let next_line = self.block_scalar(at, parent)?;
            return self.first_token(next_line);
        }
        self.flow_value(at)
    }

    fn flow_value(&mut self, at: usize) -> Option<Token> {
        let end = self.flow_collection(at)?;
        self.token_below(end)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scalar_value(&mut self, Phrase { mut slot, .. }: Phrase, parent: usize) -> Option<Token> {
        // A colon after the phrase is one more token on its line, so this declines it.
        let mut next = self.token_below(slot.end as usize)?;
        if next.column > parent && slot.shape == Shape::Scalar(Scalar::untagged(Style::Plain)) {
            slot = self.plain_lines(slot.span(), parent)?;
            next = self.token_below(slot.end as usize)?;
        }
        self.slots.push(slot);
        Some(next)
    }

    /// A missing value stands right after its `:` or `-`.
    fn null(&mut self, at: usize, next: Token) -> Option<Token> {
        self.slots
            .push(Slot::verbatim(Scalar::untagged(Style::Plain), at..at));
        Some(next)
    }
}
