//! The text that a tree's spans point into.

use std::borrow::Cow;
use std::ops::Range;

use crate::yaml::dialect::Dialect;
use crate::yaml::lines::Lines;
use crate::yaml::problem::Mark;

pub struct DocumentText<'t> {
    /// The document as UTF-8, with offsets from its own start. In YAML it ends in a line break.
    pub readable: Cow<'t, str>,
    /// The original bytes, if some had to be masked to make `readable`.
    pub unmasked: Option<Vec<u8>>,
    /// The sorted offsets of U+2028 and U+2029, each masked as a space and a line break.
    pub separators: Vec<usize>,
    /// Where the document lies in its input.
    pub range: Range<usize>,
    pub dialect: Dialect,
}

impl<'t> DocumentText<'t> {
    /// A text in which nothing is masked.
    pub fn new(readable: Cow<'t, str>, range: Range<usize>, dialect: Dialect) -> Self {
        Self {
            readable,
            unmasked: None,
            separators: Vec::new(),
            range,
            dialect,
        }
    }

    /// The place in the input of the offset `at` in the document.
    pub fn mark(&self, at: usize) -> Mark {
        Mark(self.range.end.min(self.range.start + at))
    }

    #[inline]
    pub fn lines(&self) -> Lines<'_> {
        Lines(self.readable.as_bytes())
    }

    /// The bytes that edits apply to. They have the same length as `readable`.
    pub fn bytes(&self) -> &[u8] {
        self.unmasked.as_deref().unwrap_or(self.readable.as_bytes())
    }

    /// The end of the comment at `at`. The space in the mask of a separator is no part of it.
    pub fn comment_end(&self, at: usize) -> usize {
        let end = self.lines().end(at);
        if end > 0 && self.separators.binary_search(&(end - 1)).is_ok() {
            end - 1
        } else {
            end
        }
    }

    /// The line break that was added to an unterminated last line.
    pub fn padding(&self) -> &str {
        &self.readable[self.range.len()..]
    }
}
