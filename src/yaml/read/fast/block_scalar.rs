//! Literal (`|`) and folded (`>`) scalars.

use super::reader::FastReader;
use crate::yaml::lines::is_blank;
use crate::yaml::search;
use crate::yaml::tree::record::{Scalar, Style};

const EVERYDAY_BYTES: usize = 1000;

/// What becomes of the line breaks after the last line of text.
#[derive(Clone, Copy, PartialEq)]
enum Chomping {
    Strip,
    Clip,
    Keep,
}

struct Header {
    is_folded: bool,
    chomping: Chomping,
    /// The digit in `|2`.
    step: Option<usize>,
    end: usize,
}

/// The lines below a header.
struct Body {
    /// The end of the last line that has text.
    text_end: Option<usize>,
    /// The end of the last line, which may be empty.
    end: usize,
    /// The number of line breaks after `text_end`.
    trailing_breaks: usize,
    next_line: usize,
}

impl FastReader<'_> {
    /// Reads the scalar at `start`, within a map or list at the column `parent`. Returns the start of the next line.
    pub fn block_scalar(&mut self, start: usize, parent: usize) -> Option<usize> {
        let header = self.header(start);
        let first_line = self.next_line(header.end)?;
        let indent = match header.step {
            Some(step) => parent + step,
            None => self.detect_indent(first_line).max(parent + 1),
        };
        // Room for an everyday scalar spares the values from growing line by line.
        self.nodes
            .values
            .reserve(EVERYDAY_BYTES.min(self.text.len() - start));
        let body = self.body(&header, first_line, indent, parent)?;
        let end = match (header.chomping, body.text_end) {
            (Chomping::Keep, _) => {
                self.line_feeds(body.trailing_breaks);
                body.end
            }
            (Chomping::Clip, Some(end)) => {
                self.line_feeds(1);
                end
            }
            (Chomping::Strip, Some(end)) => end,
            (_, None) => header.end,
        };
        let scalar = Scalar::untagged(Style::Block);
        let record = self.nodes.decoded_scalar(scalar, start..end, indent);
        self.nodes.push(record);
        Some(body.next_line)
    }

    /// Adds the text of the lines to the values, without the line breaks after the last one.
    fn body(
        &mut self,
        header: &Header,
        first_line: usize,
        indent: usize,
        parent: usize,
    ) -> Option<Body> {
        let mut body = Body {
            text_end: None,
            end: header.end,
            trailing_breaks: 0,
            next_line: first_line,
        };
        let mut previous_folds = false;
        loop {
            let line = body.next_line;
            let at = search::skip_spaces(self.bytes(), line).min(line + indent);
            if matches!(self.byte(at), b'\n' | b'\r') {
                body.end = at;
            } else if at - line == indent {
                body.end = self.line_end(at)?;
                // A line that is indented further keeps the breaks around it.
                let folds = header.is_folded && !is_blank(self.byte(at));
                if previous_folds && folds {
                    self.fold(body.trailing_breaks);
                } else {
                    self.line_feeds(body.trailing_breaks);
                }
                previous_folds = folds;
                self.nodes.values.push_str(&self.text[at..body.end]);
                body.text_end = Some(body.end);
                body.trailing_breaks = 0;
            } else if body.text_end.is_none() && at - line > parent {
                return None;
            } else {
                return Some(body);
            }
            body.next_line = self.after_break(body.end)?;
            body.trailing_breaks += 1;
        }
    }

    fn header(&self, start: usize) -> Header {
        let is_folded = self.byte(start) == b'>';
        let mut header = Header {
            is_folded,
            chomping: Chomping::Clip,
            step: None,
            end: start + 1,
        };
        loop {
            match (self.byte(header.end), header.chomping, header.step) {
                (b'-', Chomping::Clip, _) => header.chomping = Chomping::Strip,
                (b'+', Chomping::Clip, _) => header.chomping = Chomping::Keep,
                (digit @ b'1'..=b'9', _, None) => header.step = Some(usize::from(digit - b'0')),
                _ => return header,
            }
            header.end += 1;
        }
    }

    /// The most spaces that start a line, from `line` to the first one that holds more than spaces.
    fn detect_indent(&self, mut line: usize) -> usize {
        let mut indent = 0;
        loop {
            let at = search::skip_spaces(self.bytes(), line);
            indent = indent.max(at - line);
            let Some(next) = self.after_break(at) else {
                return indent;
            };
            line = next;
        }
    }
}
