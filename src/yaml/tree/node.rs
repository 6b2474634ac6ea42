//! A node as it is written, for the layer's own use. `meaning.rs` has what other layers see.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::record::{Layout, NodeId, NodeRecord, Scalar, Shape, Style};
use super::table::NodeTable;
use super::text::DocumentText;

#[derive(Clone, Copy)]
pub struct Node<'d> {
    pub(in crate::yaml) tree: &'d Tree<'d>,
    pub(in crate::yaml) id: NodeId,
}

pub struct Tree<'t> {
    pub text: DocumentText<'t>,
    pub nodes: NodeTable,
    /// A copy that owns its text, once a node has been shared.
    pub(super) shared: OnceLock<Arc<Tree<'static>>>,
}

impl<'t> Tree<'t> {
    pub fn new(text: DocumentText<'t>, nodes: NodeTable) -> Self {
        Self {
            text,
            nodes,
            shared: OnceLock::new(),
        }
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { tree: self, id }
    }
}

impl<'d> Node<'d> {
    #[inline]
    fn record(self) -> &'d NodeRecord {
        &self.tree.nodes.records()[self.id]
    }

    #[inline]
    pub(in crate::yaml) fn shape(self) -> Shape {
        self.record().shape
    }

    /// `None` for a scalar or an alias.
    #[inline]
    pub(in crate::yaml) fn layout(self) -> Option<Layout> {
        match self.shape() {
            Shape::Map(layout) | Shape::List(layout) => Some(layout),
            _ => None,
        }
    }

    /// Where the anchor or tag starts. It equals `start` if there is neither.
    pub(in crate::yaml) fn outer_start(self) -> usize {
        self.tree.nodes.outer_start(self.id)
    }

    #[inline]
    pub(in crate::yaml) fn start(self) -> usize {
        self.record().start as usize
    }

    #[inline]
    pub(in crate::yaml) fn end(self) -> usize {
        self.record().end as usize
    }

    #[inline]
    pub(in crate::yaml) fn subtree(self) -> Range<NodeId> {
        self.id..self.id + self.record().size()
    }

    /// The target of an alias. Any other node stands for itself.
    #[inline]
    pub(in crate::yaml) fn resolved(self) -> Self {
        self.tree.node(self.tree.nodes.resolve(self.id))
    }

    #[inline]
    pub(in crate::yaml) fn scalar(self) -> Option<Scalar> {
        match self.resolved().shape() {
            Shape::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    /// The indentation of a block scalar's lines. `None` for any other node.
    pub(in crate::yaml) fn block_indent(self) -> Option<usize> {
        self.tree.nodes.block_indent(self.record())
    }

    pub(in crate::yaml) fn is_block_scalar(self) -> bool {
        self.block_indent().is_some()
    }

    /// The source text, without anchor and tag.
    pub(in crate::yaml) fn spelling(self) -> &'d str {
        &self.tree.text.readable[self.record().span()]
    }

    /// A scalar's text, in which a null keeps its spelling.
    #[inline]
    pub(in crate::yaml) fn raw_text(self) -> Option<&'d str> {
        let record = self.resolved().record();
        self.tree.nodes.value(record, &self.tree.text.readable)
    }

    #[inline]
    pub(in crate::yaml) fn key_text(self) -> &'d str {
        self.raw_text().unwrap_or_default()
    }

    /// Compares `key_text` with `key`. The length alone rules out most keys, without a look at the text.
    #[inline(always)]
    pub(in crate::yaml) fn is_key(self, key: &str) -> bool {
        let record = self.record();
        if !record.may_have_length(key.len()) {
            return false;
        }
        if record.is_verbatim() && record.style() == Some(Style::Plain) {
            return self.tree.text.readable.as_bytes()[record.span()] == *key.as_bytes();
        }
        self.key_text() == key
    }

    #[inline]
    pub(in crate::yaml) fn is_merge_key(self) -> bool {
        self.tree.nodes.has_merge_keys && self.record().is_merge_key(&self.tree.text.readable)
    }

    pub(in crate::yaml) fn has_merge_key(self) -> bool {
        self.tree.nodes.has_merge_keys && self.pairs().any(|(key, _)| key.is_merge_key())
    }

    /// A list's items, or a map's keys and values in turn, as written.
    #[inline]
    pub(in crate::yaml) fn children(self) -> impl Iterator<Item = Self> + Clone {
        let ids = self.tree.nodes.children(self.id);
        ids.map(move |id| self.tree.node(id))
    }

    /// A map's keys and values as written, duplicates and `<<` included. Anything else has none.
    #[inline]
    pub(in crate::yaml) fn pairs(self) -> Pairs<'d> {
        let end = match self.shape() {
            Shape::Map(_) => self.subtree().end,
            _ => 0,
        };
        Pairs {
            tree: self.tree,
            records: &self.tree.nodes.records()[..end],
            next_key: self.id + 1,
        }
    }
}

/// The keys of a map, each with its value.
#[derive(Clone)]
pub struct Pairs<'d> {
    tree: &'d Tree<'d>,
    /// The table, up to the end of the map's subtree.
    records: &'d [NodeRecord],
    next_key: NodeId,
}

impl<'d> Iterator for Pairs<'d> {
    type Item = (Node<'d>, Node<'d>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        // Both readers refuse a key that is a map or a list, so a key is always one node.
        let key = self.next_key;
        let value = key + 1;
        self.next_key = value + self.records.get(value)?.size();
        Some((self.tree.node(key), self.tree.node(value)))
    }
}
