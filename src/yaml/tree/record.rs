//! What is stored for one node: its span in the text, and how it is written.

use std::ops::Range;

use crate::yaml::scalar::ScalarType;

/// The position of a node in its `NodeTable`.
pub type NodeId = usize;

/// What only few nodes have is kept in the `NodeTable`, so that a record stays at 16 bytes.
#[derive(Clone, Copy)]
pub struct NodeRecord {
    pub start: u32,
    /// The end of the last token, never past a line break.
    pub end: u32,
    /// For a map or list, the number of nodes in the subtree, itself included. For an alias, the id
    /// of its target. For a scalar, the index of its decoded value plus one, or zero if it has none.
    pub(super) link: u32,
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

/// Whether a scalar's source text can be copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// The source text would mean the same in another place.
    Reusable,
    /// Only kubectl reads it so, as with `"it\'s"`, or it is `!!binary`.
    Irregular,
    InvalidUtf8,
}

impl NodeRecord {
    #[inline]
    pub(super) fn new(shape: Shape, span: Range<usize>, link: usize) -> Self {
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

    /// A map or list that has no members until `NodeTable::close`.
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
        match self.shape {
            Shape::Map(_) | Shape::List(_) => self.link as usize,
            Shape::Scalar(_) | Shape::Alias => 1,
        }
    }

    /// `None` unless it is a scalar.
    #[inline]
    pub fn style(&self) -> Option<Style> {
        match self.shape {
            Shape::Scalar(scalar) => Some(scalar.style),
            _ => None,
        }
    }

    /// Whether it is a scalar whose value is its span, less any quotes.
    #[inline]
    pub fn is_verbatim(&self) -> bool {
        matches!(self.shape, Shape::Scalar(_)) && self.link == 0
    }

    /// `false` only for a verbatim scalar whose value, with or without quotes, has another length.
    #[inline]
    pub fn may_have_length(&self, length: usize) -> bool {
        let written = (self.end - self.start) as usize;
        written == length || written == length + 2 || self.link != 0
    }

    /// Whether it is a map or list in brackets.
    pub fn is_flow(&self) -> bool {
        matches!(
            self.shape,
            Shape::Map(Layout::Flow) | Shape::List(Layout::Flow)
        )
    }

    pub fn is_merge_key(&self, text: &str) -> bool {
        let Shape::Scalar(scalar) = self.shape else {
            return false;
        };
        match scalar.tag {
            Some(tag) => tag == Tag::Merge,
            None => scalar.style == Style::Plain && &text.as_bytes()[self.span()] == b"<<",
        }
    }
}

impl Scalar {
    pub const PLAIN: Self = Self::untagged(Style::Plain);

    pub const fn untagged(style: Style) -> Self {
        Self {
            style,
            tag: None,
            spelling: Spelling::Reusable,
        }
    }
}
