//! Questions about the lines of a text. A line ends in LF, CRLF or a lone CR.
//! kubectl drops one CR from the end of each line before it parses, so `\r\r\n` is one line break too.

use super::search;

#[derive(Clone, Copy)]
pub struct Lines<'t>(pub &'t [u8]);

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

impl<'t> Lines<'t> {
    pub fn byte(self, at: usize) -> Option<u8> {
        self.0.get(at).copied()
    }

    /// Where the line that holds `at` begins.
    pub fn start(self, at: usize) -> usize {
        memchr::memrchr2(b'\n', b'\r', &self.0[..at]).map_or(0, |found| found + 1)
    }

    /// Where the line break after `at` begins.
    pub fn end(self, at: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.0[at..]).map_or(self.0.len(), |found| at + found)
    }

    /// Where the line after the one that holds `at` begins.
    pub fn next(self, at: usize) -> usize {
        self.after_break(self.end(at))
    }

    /// Past the line break that begins at `end`, if the text does not end there.
    pub fn after_break(self, end: usize) -> usize {
        match self.0[end..] {
            [b'\r', b'\r', b'\n', ..] => end + 3,
            [b'\r', b'\n', ..] => end + 2,
            [] => end,
            _ => end + 1,
        }
    }

    /// Where the line before the one that begins at `start` ends.
    pub fn previous_end(self, start: usize) -> usize {
        match self.0[..start] {
            [.., b'\r', b'\r', b'\n'] => start - 3,
            [.., b'\r', b'\n'] => start - 2,
            _ => start - 1,
        }
    }

    pub fn column(self, at: usize) -> usize {
        at - self.start(at)
    }

    pub fn skip_blanks(self, mut at: usize) -> usize {
        while self.byte(at).is_some_and(is_blank) {
            at += 1;
        }
        at
    }

    pub fn skip_blanks_back(self, mut at: usize) -> usize {
        while at > 0 && is_blank(self.0[at - 1]) {
            at -= 1;
        }
        at
    }

    /// The blanks that begin the line which starts at `start`.
    pub fn indentation(self, start: usize) -> &'t [u8] {
        &self.0[start..self.skip_blanks(start)]
    }

    /// Skips white space and comments. `at` must be between two tokens.
    pub fn next_token(self, mut at: usize) -> usize {
        loop {
            match self.byte(at) {
                Some(b'#') => at = self.end(at),
                Some(b'\n') => at = search::skip_spaces(self.0, at + 1),
                Some(byte) if is_blank(byte) || is_break(byte) => at += 1,
                _ => return at,
            }
        }
    }

    /// Whether only blanks come before `at` on its line.
    pub fn begins_line(self, at: usize) -> bool {
        let start = self.skip_blanks_back(at);
        start == 0 || is_break(self.0[start - 1])
    }

    /// Whether only blanks and a comment follow `at` on its line.
    pub fn ends_line(self, at: usize) -> bool {
        self.byte(self.skip_blanks(at))
            .is_none_or(|byte| byte == b'#' || is_break(byte))
    }

    pub fn has_break(self, from: usize, to: usize) -> bool {
        memchr::memchr2(b'\n', b'\r', &self.0[from..to]).is_some()
    }

    /// The column of the comment, if the line at `start` holds nothing else.
    pub fn comment_column(self, start: usize) -> Option<usize> {
        let first = self.skip_blanks(start);
        (self.byte(first) == Some(b'#')).then_some(first - start)
    }

    /// The start of the comment lines directly above the line of `at`, looking no further back than `limit`.
    pub fn start_of_comments_above(self, at: usize, limit: usize) -> usize {
        let mut start = self.start(at);
        while start > limit {
            let above = self.start(self.previous_end(start));
            if above < limit || self.comment_column(above).is_none() {
                break;
            }
            start = above;
        }
        start
    }

    /// The line break in use around `at`.
    pub fn line_break(self, at: usize) -> &'static str {
        let mut found = self.end(at);
        if found == self.0.len() {
            // The last line has no break, so the one before it decides.
            let start = self.start(at);
            if start == 0 {
                return "\n";
            }
            found = self.previous_end(start);
        }
        match self.0[found..] {
            [b'\r', b'\r', b'\n', ..] => "\r\r\n",
            [b'\r', b'\n', ..] => "\r\n",
            // A stray CR among LF lines sets no style.
            [b'\r', ..] if memchr::memchr(b'\n', self.0).is_none() => "\r",
            _ => "\n",
        }
    }
}
