//! The nodes of a document, stored in the order of the text with parents first.

use std::ops::Range;

use crate::yaml::scalar::ScalarType;

/// An index into the slots.
pub type NodeId = usize;

/// One node. What few nodes have is kept elsewhere, so that this stays at 16 bytes.
#[derive(Clone, Copy)]
pub struct Slot {
    pub start: u32,
    /// The end of the last token, never past a line break.
    pub end: u32,
    /// For a map or list, the number of nodes in the subtree, itself included. For an alias, its
    /// target. For a scalar, the number of its `Decoded` from one, or zero if it has none.
    link: u32,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Shape {
    Scalar(Scalar),
    Alias,
    Map(Layout),
    List(Layout),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Block,
    Flow,
    /// The map in `[key: value]`, which has no braces.
    Pair,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub style: Style,
    pub tag: Option<Tag>,
    pub spelling: Spelling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Core(ScalarType),
    Merge,
    /// Any other tag. kubectl reads the scalar as text.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// The span would mean the same in another place.
    Reusable,
    Irregular,
    InvalidUtf8,
}

/// The value of a scalar that is not simply its span, less any quotes.
#[derive(Clone)]
struct Decoded {
    /// In `Slots::values`. The value starts where the one before it ends.
    end: usize,
    /// Of a block scalar's lines.
    indent: u32,
}

#[derive(Clone, Default)]
pub struct Slots {
    all: Vec<Slot>,
    decoded: Vec<Decoded>,
    /// The decoded values, one after another. A reader writes one here and then calls `decoded_scalar`.
    pub values: String,
    /// Where the anchor or tag starts, for each node that has one, in order.
    leads: Vec<(NodeId, u32)>,
    pub has_aliases: bool,
    pub has_anchors: bool,
    pub has_merge_keys: bool,
    /// Where text follows the document's one value.
    pub ignored_from: Option<usize>,
}

impl Scalar {
    pub const fn untagged(style: Style) -> Self {
        Self {
            style,
            tag: None,
            spelling: Spelling::Reusable,
        }
    }
}

impl Slot {
    #[inline]
    fn new(shape: Shape, span: Range<usize>, link: usize) -> Self {
        Self {
            start: span.start as u32,
            end: span.end as u32,
            link: link as u32,
            shape,
        }
    }

    /// A scalar whose value is its span, less any quotes.
    #[inline]
    pub fn verbatim(scalar: Scalar, span: Range<usize>) -> Self {
        Self::new(Shape::Scalar(scalar), span, 0)
    }

    /// A map or list that has no members until `Slots::close`.
    #[inline]
    pub fn collection(shape: Shape, span: Range<usize>) -> Self {
        Self::new(shape, span, 1)
    }

    pub fn alias(target: NodeId, span: Range<usize>) -> Self {
        Self::new(Shape::Alias, span, target)
    }

    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The number of nodes in the subtree, this one included.
    #[inline]
    pub fn size(&self) -> usize {
        if matches!(self.shape, Shape::Map(_) | Shape::List(_)) {
            self.link as usize
        } else {
            1
        }
    }

    #[inline]
    pub fn is_verbatim(&self) -> bool {
        matches!(self.shape, Shape::Scalar(_)) && self.link == 0
    }

    pub fn is_merge_key(&self, text: &str) -> bool {
        match self.shape {
            Shape::Scalar(Scalar {
                tag: None,
                style: Style::Plain,
                ..
            }) => &text.as_bytes()[self.span()] == b"<<",
            Shape::Scalar(scalar) => scalar.tag == Some(Tag::Merge),
            _ => false,
        }
    }
}

impl Slots {
    pub fn for_text(text: &str) -> Self {
        // Manifests have about one node in every 14 bytes.
        Self {
            all: Vec::with_capacity(text.len() / 12 + 16),
            ..Self::default()
        }
    }

    #[inline]
    pub fn all(&self) -> &[Slot] {
        &self.all
    }

    #[inline]
    pub fn push(&mut self, slot: Slot) -> NodeId {
        self.all.push(slot);
        self.all.len() - 1
    }

    /// Ends a map or list, which holds all the nodes after it.
    #[inline]
    pub fn close(&mut self, id: NodeId, end: usize) {
        let size = self.all.len() - id;
        let slot = &mut self.all[id];
        (slot.end, slot.link) = (end as u32, size as u32);
    }

    /// A scalar whose value is what has been added to `values` since the last call.
    pub fn decoded_scalar(&mut self, scalar: Scalar, span: Range<usize>, indent: usize) -> Slot {
        self.decoded.push(Decoded {
            end: self.values.len(),
            indent: indent as u32,
        });
        Slot::new(Shape::Scalar(scalar), span, self.decoded.len())
    }

    /// Widens the newest node to take in its anchor or tag.
    pub fn add_property(&mut self, property: Range<usize>) {
        let id = self.all.len().saturating_sub(1);
        let Some(slot) = self.all.last_mut() else {
            return;
        };
        let (start, end) = (property.start as u32, property.end as u32);
        match self.leads.last_mut().filter(|(last, _)| *last == id) {
            Some((_, lead)) => *lead = start.min(*lead),
            None => self.leads.push((id, start)),
        }
        // An empty scalar stands right after its properties.
        if end > slot.end {
            (slot.start, slot.end) = (end, end);
        }
    }

    /// Moves every offset, for a tree that was built from a shortened copy of its text.
    pub fn move_offsets(&mut self, moved: impl Fn(usize) -> usize) {
        let spans = self
            .all
            .iter_mut()
            .flat_map(|slot| [&mut slot.start, &mut slot.end]);
        for offset in spans.chain(self.leads.iter_mut().map(|(_, lead)| lead)) {
            *offset = moved(*offset as usize) as u32;
        }
        self.ignored_from = self.ignored_from.map(moved);
    }

    /// Where the anchor or tag starts, or else the node.
    pub fn lead(&self, id: NodeId) -> usize {
        let found = self.leads.binary_search_by_key(&id, |&(id, _)| id);
        found.map_or(self.all[id].start, |index| self.leads[index].1) as usize
    }

    /// The target of an alias. Any other node stands for itself.
    #[inline]
    pub fn resolve(&self, id: NodeId) -> NodeId {
        let slot = &self.all[id];
        if matches!(slot.shape, Shape::Alias) {
            slot.link as usize
        } else {
            id
        }
    }

    /// `None` unless `slot` is a scalar.
    #[inline]
    pub fn value<'s>(&'s self, slot: &Slot, text: &'s str) -> Option<&'s str> {
        let Shape::Scalar(scalar) = slot.shape else {
            return None;
        };
        Some(match (slot.link as usize).checked_sub(1) {
            None => {
                let quote = usize::from(scalar.style != Style::Plain);
                &text[slot.start as usize + quote..slot.end as usize - quote]
            }
            Some(index) => {
                let start = self.decoded[..index]
                    .last()
                    .map_or(0, |previous| previous.end);
                &self.values[start..self.decoded[index].end]
            }
        })
    }

    /// The indentation of a block scalar's lines. `None` for any other node.
    pub fn block_indent(&self, slot: &Slot) -> Option<usize> {
        matches!(
            slot.shape,
            Shape::Scalar(Scalar {
                style: Style::Block,
                ..
            })
        )
        .then(|| self.decoded[slot.link as usize - 1].indent as usize)
    }

    #[inline]
    pub fn children(&self, parent: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        let (mut next, end) = (parent + 1, parent + self.all[parent].size());
        std::iter::from_fn(move || {
            let id = Some(next).filter(|&id| id < end)?;
            next += self.all[id].size();
            Some(id)
        })
    }
}
