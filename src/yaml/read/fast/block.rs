//! Block maps and lists. Each function reads one node, and returns the token that follows it.

use super::plain::PlainLine;
use super::reader::{FastReader, Token};
use crate::yaml::dialect::Dialect;
use crate::yaml::tree::record::{Layout, NodeRecord, Scalar, Shape, Style};

/// A quoted scalar, or the first line of a plain one.
struct InlineScalar {
    record: NodeRecord,
    /// The colon that makes it a key.
    colon: Option<usize>,
}

impl FastReader<'_> {
    pub fn document(&mut self) -> Option<()> {
        let end = match self.dialect {
            Dialect::Json => self.flow_collection(0)?,
            Dialect::Yaml => self.root()?.at,
        };
        if end == self.text.len() {
            Some(())
        } else {
            None
        }
    }

    fn root(&mut self) -> Option<Token> {
        let first = self.first_token(0)?;
        if first.at == self.text.len() {
            Some(first)
        } else if matches!(self.byte(first.at), b'{' | b'[') {
            self.flow_value(first.at)
        } else if self.is_dash(first.at) {
            self.list(first)
        } else {
            let key = self.inline_scalar(first.at)?;
            self.map(first, key)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_dash(&self, at: usize) -> bool {
        self.byte(at) == b'-' && self.is_white(at + 1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inline_scalar(&mut self, at: usize) -> Option<InlineScalar> {
        if !matches!(self.byte(at), b'"' | b'\'') {
            let PlainLine { end, colon } = self.plain_start(at)?;
            let record = NodeRecord::verbatim(Scalar::PLAIN, at..end);
            return Some(InlineScalar { record, colon });
        }
        let record = self.quoted(at)?;
        let next = self.skip_blanks(record.end as usize);
        let is_key = self.byte(next) == b':' && self.is_white(next + 1);
        Some(InlineScalar {
            record,
            colon: is_key.then_some(next),
        })
    }

    /// `key` is the scalar at `first`, which has been read already.
    fn map(&mut self, first: Token, key: InlineScalar) -> Option<Token> {
        let id = self.open(Shape::Map(Layout::Block), first.at)?;
        let mut colon = key.colon?;
        let mut key_id = self.push_key(key.record, colon)?;
        loop {
            let next = self.value_of_key(colon + 1, first.column)?;
            if next.column < first.column || next.at == self.text.len() {
                self.close(id, self.end_of(key_id + 1));
                return Some(next);
            }
            if next.column > first.column {
                return None;
            }
            let key = self.inline_scalar(next.at)?;
            colon = key.colon?;
            key_id = self.push_key(key.record, colon)?;
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value_of_key(&mut self, after_colon: usize, column: usize) -> Option<Token> {
        if let Some(at) = self.token_beside(after_colon) {
            return match self.byte(at) {
                b'|' | b'>' | b'{' | b'[' => self.bracket_or_block_scalar(at, column),
                _ => {
                    let scalar = self.inline_scalar(at)?;
                    self.scalar_value(scalar, column)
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
        let id = self.open(Shape::List(Layout::Block), first.at)?;
        let mut dash = first;
        loop {
            let item_id = self.nodes.records().len();
            let next = self.item(dash)?;
            if next.column > first.column {
                return None;
            }
            if next.column < first.column || !self.is_dash(next.at) {
                self.close(id, self.end_of(item_id));
                return Some(next);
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

    /// Where a value starts on the line of its `:` or `-`. Here `None` means only that the line has no more tokens.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn token_beside(&self, mut at: usize) -> Option<usize> {
        while self.byte(at) == b' ' {
            at += 1;
        }
        match self.byte(at) {
            b'\n' | b'\r' | b'#' => None,
            _ => Some(at),
        }
    }

    /// Any node within a map or list at the column `parent`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn node(&mut self, token: Token, parent: usize) -> Option<Token> {
        if matches!(self.byte(token.at), b'|' | b'>' | b'{' | b'[') {
            return self.bracket_or_block_scalar(token.at, parent);
        }
        if self.is_dash(token.at) {
            return self.list(token);
        }
        let scalar = self.inline_scalar(token.at)?;
        if scalar.colon.is_some() {
            self.map(token, scalar)
        } else {
            self.scalar_value(scalar, parent)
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
    fn scalar_value(&mut self, scalar: InlineScalar, parent: usize) -> Option<Token> {
        let record = scalar.record;
        // A colon after the scalar is one more token on its line, so this declines `a: b: c`.
        let next = self.token_below(record.end as usize)?;
        if next.column > parent && record.style() == Some(Style::Plain) {
            let whole = self.plain_lines(record.span(), parent)?;
            self.nodes.push(whole);
            return self.token_below(whole.end as usize);
        }
        self.nodes.push(record);
        Some(next)
    }

    /// A missing value stands right after its `:` or `-`.
    fn null(&mut self, at: usize, next: Token) -> Option<Token> {
        self.nodes.push(NodeRecord::verbatim(Scalar::PLAIN, at..at));
        Some(next)
    }
}
