//! Where the entries of a map, or the items of a list, are written.

use std::ops::Range;

use crate::yaml::lines::Lines;
use crate::yaml::tree::node::Node;
use crate::yaml::tree::record::{Layout, NodeId, Shape};

/// One entry of a map, or one item of a list.
pub struct CollectionMember<'d> {
    pub parent: Node<'d>,
    /// `None` in a list.
    pub key: Option<Node<'d>>,
    pub value: Node<'d>,
    /// The end of the member, comma or bracket before this member, or else the start of the parent.
    pub previous_end: usize,
}

impl<'d> CollectionMember<'d> {
    pub fn all(parent: Node<'d>) -> impl Iterator<Item = Self> {
        let is_map = matches!(parent.shape(), Shape::Map(_));
        let has_brackets = parent.layout() == Some(Layout::Flow);
        let mut previous_end = parent.start() + usize::from(has_brackets);
        let mut children = parent.children();
        std::iter::from_fn(move || {
            let key = if is_map { children.next() } else { None };
            let value = children.next()?;
            let member = Self {
                parent,
                key,
                value,
                previous_end,
            };
            previous_end = if has_brackets {
                member.end_with_comma()
            } else {
                member.end()
            };
            Some(member)
        })
    }

    fn lines(&self) -> Lines<'d> {
        self.parent.tree.text.lines()
    }

    pub fn key_text(&self) -> &'d str {
        self.key.map_or("", Node::key_text)
    }

    /// Whether its key is `<<`.
    pub fn is_merge(&self) -> bool {
        self.key.is_some_and(Node::is_merge_key)
    }

    /// The first byte, be it a `-`, a `?` or a key's anchor.
    pub fn start(&self) -> usize {
        self.lines().next_token(self.previous_end)
    }

    pub fn end(&self) -> usize {
        self.value.end()
    }

    /// Past the member's comma, or its value if it has no comma.
    pub fn end_with_comma(&self) -> usize {
        self.comma().map_or(self.end(), |comma| comma + 1)
    }

    pub fn node_ids(&self) -> Range<NodeId> {
        self.key.unwrap_or(self.value).id..self.value.subtree().end
    }

    /// The comma after a member of a flow collection.
    pub fn comma(&self) -> Option<usize> {
        if self.parent.layout() != Some(Layout::Flow) {
            return None;
        }
        let next = self.lines().next_token(self.end());
        (self.lines().byte(next) == Some(b',')).then_some(next)
    }

    /// Just past the `:` or `-`. `None` for a key with no colon, and for an item in brackets.
    pub fn after_indicator(&self) -> Option<usize> {
        match self.key {
            Some(key) => {
                let colon = self.lines().next_token(key.end());
                (colon < self.end()).then_some(colon + 1)
            }
            None if self.parent.layout() == Some(Layout::Block) => Some(self.start() + 1),
            None => None,
        }
    }

    /// The comments within `range`, which holds no tokens but this member's.
    pub fn comments(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let mut comments = Vec::new();
        // A `#` starts a comment anywhere but within a scalar or an alias.
        let mut gap_start = range.start;
        for id in self.node_ids() {
            let node = self.parent.tree.node(id);
            if node.layout().is_some() || node.start() < range.start {
                continue;
            }
            // The header of a block scalar can carry a comment.
            let gap_end = if node.is_block_scalar() {
                self.lines().end(node.start()).min(node.end())
            } else {
                node.start()
            };
            self.find_comments(gap_start..gap_end, &mut comments);
            gap_start = node.end();
        }
        self.find_comments(gap_start..range.end, &mut comments);
        comments
    }

    fn find_comments(&self, mut gap: Range<usize>, comments: &mut Vec<Range<usize>>) {
        let lines = self.lines();
        while let Some(text) = lines.0.get(gap.clone())
            && let Some(found) = memchr::memchr(b'#', text)
        {
            let start = gap.start + found;
            comments.push(start..self.parent.tree.text.comment_end(start));
            gap.start = lines.end(start);
        }
    }
}
