//! Literal (`|`) and folded (`>`) scalars.

use super::reader::FastReader;
use crate::yaml::lines::is_blank;
use crate::yaml::search;
use crate::yaml::tree::slots::{Scalar, Style};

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
    /// The indentation indicator.
    step: Option<usize>,
    end: usize,
}

impl FastReader<'_> {
    /// Reads the scalar at `start`, within a map or list at the column `parent`. Returns the start of the next line.
    pub fn block_scalar(&mut self, start: usize, parent: usize) -> Option<usize> {
        let header = self.header(start);
        let mut line = self.next_line(header.end)?;
        let indent = header.step.map_or_else(
            || self.detect_indent(line).max(parent + 1),
            |step| parent + step,
        );

        // The ends of the last line of text, and of the last line at all.
        let (mut text_end, mut last_end) = (None, header.end);
        // The line breaks since the last line of text, and whether that line can be folded.
        let (mut breaks, mut can_fold) = (0, false);
        loop {
            let at = search::skip_spaces(self.bytes(), line).min(line + indent);
            if matches!(self.byte(at), b'\n' | b'\r') {
                last_end = at;
            } else if at - line == indent {
                last_end = self.line_end(at)?;
                let could_fold =
                    std::mem::replace(&mut can_fold, header.is_folded && !is_blank(self.byte(at)));
                if could_fold && can_fold {
                    self.fold(breaks)
                } else {
                    self.line_feeds(breaks)
                };
                self.slots.values.push_str(&self.text[at..last_end]);
                (text_end, breaks) = (Some(last_end), 0);
            } else if text_end.is_none() && at - line > parent {
                return None;
            } else {
                break;
            }
            line = self.after_break(last_end)?;
            breaks += 1;
        }

        let end = match (header.chomping, text_end) {
            (Chomping::Keep, _) => {
                self.line_feeds(breaks);
                last_end
            }
            (chomping, Some(end)) => {
                self.line_feeds(usize::from(chomping == Chomping::Clip));
                end
            }
            (_, None) => header.end,
        };
        let slot = self
            .slots
            .decoded_scalar(Scalar::untagged(Style::Block), start..end, indent);
        self.slots.push(slot);
        Some(line)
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
