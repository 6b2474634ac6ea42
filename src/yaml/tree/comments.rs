//! Finds comments. The tree has no nodes for them, so they are sought between its tokens.

use std::ops::Range;

use super::node::Node;

impl Node<'_> {
    /// The comments within the node, and those between it and the nearest key or value on each
    /// side, as ranges of the input. For the root, these are all the comments of the document.
    pub fn comments(self) -> Vec<Range<usize>> {
        let mut comments = self.comments_as_written();
        if self.resolved().id != self.id {
            comments.extend(self.resolved().comments_as_written());
        }
        comments
    }

    fn comments_as_written(self) -> Vec<Range<usize>> {
        let token_of = |id| self.tree.node(id).token();
        let all_nodes = self.tree.node(0).subtree();
        let previous_token = (0..self.id).rev().find_map(token_of);
        let next_token = (self.subtree().end..all_nodes.end).find_map(token_of);

        let mut comments = Vec::new();
        let mut gap_start = previous_token.map_or(0, |token| token.end);
        for token in self.subtree().filter_map(token_of) {
            self.add_comments_in(gap_start..token.start, &mut comments);
            gap_start = token.end;
        }
        let text_end = self.tree.text.readable.len();
        let gap_end = next_token.map_or(text_end, |token| token.start);
        self.add_comments_in(gap_start..gap_end, &mut comments);
        comments
    }

    /// The text of a scalar or an alias, in which `#` starts no comment. `None` if it is empty.
    fn token(self) -> Option<Range<usize>> {
        if self.layout().is_some() {
            return None;
        }
        let mut start = self.start();
        if self.is_block_scalar() {
            // The line with `|` or `>` may end in a comment.
            start = self.tree.text.lines().end(start);
        }
        if start >= self.end() {
            return None;
        }
        Some(start..self.end())
    }

    fn add_comments_in(self, mut gap: Range<usize>, comments: &mut Vec<Range<usize>>) {
        let text = &self.tree.text;
        while let Some(rest) = text.readable.as_bytes().get(gap.clone())
            && let Some(distance) = memchr::memchr(b'#', rest)
        {
            let start = gap.start + distance;
            let end = text.lines().end(start).min(gap.end);
            comments.push(text.mark(start).offset()..text.mark(end).offset());
            gap.start = end;
        }
    }
}
