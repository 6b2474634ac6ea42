//! Where the entries of a map, or the items of a list, are written.

use std::ops::Range;

use crate::yaml::tree::node::Node;
use crate::yaml::tree::slots::{Layout, NodeId, Shape};

/// One entry or item.
pub struct CollectionMember<'d> {
    pub parent: Node<'d>,
    pub key: Option<Node<'d>>,
    pub value: Node<'d>,
    /// The end of the token before this member.
    pub floor: usize,
    /// The first byte, be it a `-`, a `?` or a key's anchor.
    pub start: usize,
}

impl<'d> CollectionMember<'d> {
    pub fn all(parent: Node<'d>) -> Vec<Self> {
        let lines = parent.tree.text.lines();
        let is_map = matches!(parent.shape(), Shape::Map(_));
        let mut floor = parent.start() + usize::from(parent.layout() == Some(Layout::Flow));
        let (mut members, mut children) = (Vec::with_capacity(8), parent.children());
        while let Some(first) = children.next() {
            let (key, value) = if is_map {
                (Some(first), children.next().unwrap_or(first))
            } else {
                (None, first)
            };
            let member = Self {
                parent,
                key,
                value,
                floor,
                start: lines.next_token(floor),
            };
            floor = member.comma().map_or(value.end(), |comma| comma + 1);
            members.push(member);
        }
        members
    }

    pub fn end(&self) -> usize {
        self.value.end()
    }

    pub fn nodes(&self) -> Range<NodeId> {
        self.key.unwrap_or(self.value).id..self.value.subtree().end
    }

    /// The comma after a member of a flow collection.
    pub fn comma(&self) -> Option<usize> {
        let lines = self.parent.tree.text.lines();
        let next =
            (self.parent.layout() == Some(Layout::Flow)).then(|| lines.next_token(self.end()))?;
        (lines.byte(next) == Some(b',')).then_some(next)
    }

    /// Just past the `:` or `-`. `None` for a key with no colon, and for an item in brackets.
    pub fn after_indicator(&self) -> Option<usize> {
        let Some(key) = self.key else {
            return (self.parent.layout() == Some(Layout::Block)).then_some(self.start + 1);
        };
        let colon = self.parent.tree.text.lines().next_token(key.end());
        (colon < self.end()).then_some(colon + 1)
    }

    /// The comments within `range`, which holds no tokens but this member's.
    pub fn comments(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let tree = self.parent.tree;
        let lines = tree.text.lines();
        let mut comments = Vec::new();
        let mut scan = |mut from: usize, to: usize| {
            while let Some(found) = lines
                .0
                .get(from..to)
                .and_then(|gap| memchr::memchr(b'#', gap))
            {
                comments.push(from + found..tree.text.comment_end(from + found));
                from = lines.end(from + found);
            }
        };
        let mut at = range.start;
        let leaves = self
            .nodes()
            .map(|id| tree.node(id))
            .filter(|node| node.layout().is_none());
        for leaf in leaves.filter(|leaf| leaf.start() >= range.start) {
            // The header of a block scalar can carry a comment.
            let text_start = if leaf.is_block_scalar() {
                lines.end(leaf.start()).min(leaf.end())
            } else {
                leaf.start()
            };
            scan(at, text_start);
            at = leaf.end();
        }
        scan(at, range.end);
        comments
    }
}
