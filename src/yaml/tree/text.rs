//! The text that a tree's spans point into.

use std::borrow::Cow;
use std::ops::Range;

use crate::yaml::dialect::Dialect;
use crate::yaml::lines::Lines;
use crate::yaml::problem::Mark;

pub struct Text<'t> {
    /// The document as UTF-8, at its own offsets. In YAML it ends in a line break.
    pub readable: Cow<'t, str>,
    /// Only where some bytes had to be masked to make `readable`.
    pub unmasked: Option<Vec<u8>>,
    /// The sorted offsets of LS and PS, each masked as a space and a line break.
    pub separators: Vec<usize>,
    /// Within the input.
    pub range: Range<usize>,
    pub dialect: Dialect,
}

impl Text<'_> {
    pub fn mark(&self, at: usize) -> Mark {
        Mark(self.range.end.min(self.range.start + at))
    }

    #[inline]
    pub fn lines(&self) -> Lines<'_> {
        Lines(self.readable.as_bytes())
    }

    /// The bytes that edits apply to, as long as `readable`.
    pub fn bytes(&self) -> &[u8] {
        self.unmasked.as_deref().unwrap_or(self.readable.as_bytes())
    }

    /// The end of the comment at `at`.
    pub fn comment_end(&self, at: usize) -> usize {
        let end = self.lines().end(at);
        end.checked_sub(1)
            .filter(|before| self.separators.binary_search(before).is_ok())
            .unwrap_or(end)
    }

    /// The line break that was added to an unterminated last line.
    pub fn padding(&self) -> &str {
        &self.readable[self.range.len()..]
    }
}
