//! Maps and lists in brackets, which JSON is a case of. Each function returns the end of what it read.

use super::reader::FastReader;
use crate::yaml::dialect::Dialect;
use crate::yaml::search;
use crate::yaml::tree::record::{Layout, Shape};

impl FastReader<'_> {
    pub fn flow_collection(&mut self, start: usize) -> Option<usize> {
        let (shape, closer) = match self.byte(start) {
            b'{' => (Shape::Map(Layout::Flow), b'}'),
            b'[' => (Shape::List(Layout::Flow), b']'),
            _ => return None,
        };
        let id = self.open(shape, start)?;
        let mut at = self.flow_token(start + 1)?;
        while self.byte(at) != closer {
            if closer == b'}' {
                at = self.flow_key(at)?;
            }
            at = self.flow_node(at)?;
            if self.byte(at) != b',' {
                at = self.flow_token(at)?;
            }
            match self.byte(at) {
                b',' => at = self.flow_token(at + 1)?,
                byte if byte == closer => {}
                _ => return None,
            }
        }
        self.close(id, at + 1);
        Some(at + 1)
    }

    /// Reads a key and its colon, which must share a line, up to the value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn flow_key(&mut self, at: usize) -> Option<usize> {
        let is_quoted = matches!(self.byte(at), b'"' | b'\'');
        let key = if is_quoted {
            self.quoted(at)?
        } else {
            self.plain_in_flow(at)?
        };
        let colon = self.skip_blanks(key.end as usize);
        if self.byte(colon) != b':' || !(is_quoted || self.is_white(colon + 1)) {
            return None;
        }
        self.push_key(key, colon)?;
        self.flow_token(colon + 1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn flow_node(&mut self, at: usize) -> Option<usize> {
        let record = match self.byte(at) {
            b'{' | b'[' => return self.flow_collection(at),
            b'"' | b'\'' => self.quoted(at)?,
            _ => self.plain_in_flow(at)?,
        };
        self.nodes.push(record);
        Some(record.end as usize)
    }

    /// Skips white space and comments.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn flow_token(&self, mut at: usize) -> Option<usize> {
        loop {
            at = match self.byte(at) {
                // These are all the visible characters but `!` and `#`.
                b'$'.. | b'"' => return Some(at),
                b' ' => at + 1,
                b'\n' => self.first_token(at + 1)?.at,
                b'\r' => self.first_token(self.after_break(at)?)?.at,
                b'\t' if self.dialect == Dialect::Json => {
                    search::find(self.bytes(), at, |window| !window.is(b'\t'))
                }
                b'#' if self.byte(at - 1) == b' ' => self.line_end(at)?,
                _ => return None,
            };
        }
    }
}
