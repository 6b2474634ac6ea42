//! A node as it is written, for the layer's own use. `meaning.rs` has what other layers see.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::slots::{Layout, NodeId, Scalar, Shape, Slot, Slots, Style};
use super::text::Text;

pub struct Tree<'t> {
    pub text: Text<'t>,
    pub slots: Slots,
    /// A copy that owns its text, once a node has been shared.
    pub shared: OnceLock<Arc<Tree<'static>>>,
}

#[derive(Clone, Copy)]
pub struct Node<'d> {
    pub(in crate::yaml) tree: &'d Tree<'d>,
    pub(in crate::yaml) id: NodeId,
}

impl Tree<'_> {
    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { tree: self, id }
    }
}

impl<'d> Node<'d> {
    #[inline]
    fn slot(self) -> &'d Slot {
        &self.tree.slots.all()[self.id]
    }

    #[inline]
    pub(in crate::yaml) fn shape(self) -> Shape {
        self.slot().shape
    }

    #[inline]
    pub(in crate::yaml) fn layout(self) -> Option<Layout> {
        match self.shape() {
            Shape::Map(layout) | Shape::List(layout) => Some(layout),
            _ => None,
        }
    }

    /// Where the anchor or tag starts; `start` if there is neither.
    pub(in crate::yaml) fn lead(self) -> usize {
        self.tree.slots.lead(self.id)
    }

    #[inline]
    pub(in crate::yaml) fn start(self) -> usize {
        self.slot().start as usize
    }

    #[inline]
    pub(in crate::yaml) fn end(self) -> usize {
        self.slot().end as usize
    }

    #[inline]
    pub(in crate::yaml) fn subtree(self) -> Range<NodeId> {
        self.id..self.id + self.slot().size()
    }

    #[inline]
    pub(in crate::yaml) fn resolved(self) -> Self {
        self.tree.node(self.tree.slots.resolve(self.id))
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
        self.tree.slots.block_indent(self.slot())
    }

    pub(in crate::yaml) fn is_block_scalar(self) -> bool {
        self.block_indent().is_some()
    }

    /// The source text, without anchor and tag.
    pub(in crate::yaml) fn spelling(self) -> &'d str {
        &self.tree.text.readable[self.slot().span()]
    }

    /// A scalar's text, in which a null keeps its spelling.
    #[inline]
    pub(in crate::yaml) fn raw_text(self) -> Option<&'d str> {
        self.tree
            .slots
            .value(self.resolved().slot(), &self.tree.text.readable)
    }

    #[inline]
    pub(in crate::yaml) fn key_text(self) -> &'d str {
        self.raw_text().unwrap_or_default()
    }

    /// Compares `key_text` with `key`. The length alone rules out most keys, without a look at the text.
    #[inline]
    pub(in crate::yaml) fn is_key(self, key: &str) -> bool {
        let slot = self.slot();
        let quotes = if matches!(
            slot.shape,
            Shape::Scalar(Scalar {
                style: Style::Plain,
                ..
            })
        ) {
            0
        } else {
            2
        };
        (!slot.is_verbatim() || (slot.end - slot.start) as usize == key.len() + quotes)
            && self.key_text() == key
    }

    #[inline]
    pub(in crate::yaml) fn is_merge_key(self) -> bool {
        self.tree.slots.has_merge_keys && self.slot().is_merge_key(&self.tree.text.readable)
    }

    pub(in crate::yaml) fn has_merge_key(self) -> bool {
        self.tree.slots.has_merge_keys && self.pairs().any(|(key, _)| key.is_merge_key())
    }

    #[inline]
    pub(in crate::yaml) fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.tree
            .slots
            .children(self.id)
            .map(move |id| self.tree.node(id))
    }

    /// A map's keys and values as written, duplicates and `<<` included.
    #[inline]
    pub(in crate::yaml) fn pairs(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let slots = self.tree.slots.all();
        let mut key = self.id + 1;
        let end = if matches!(self.shape(), Shape::Map(_)) {
            self.subtree().end
        } else {
            key
        };
        // Both readers refuse a key that is a map or a list, so a key is always one node.
        std::iter::from_fn(move || {
            let pair = (key < end).then(|| (self.tree.node(key), self.tree.node(key + 1)))?;
            key += 1 + slots[key + 1].size();
            Some(pair)
        })
    }
}
