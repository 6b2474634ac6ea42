//! The nodes of a document, stored in the order of the text with parents first.

use std::ops::Range;

use super::record::{NodeId, NodeRecord, Scalar, Shape, Style};

#[derive(Clone, Default)]
pub struct NodeTable {
    records: Vec<NodeRecord>,
    decoded: Vec<DecodedValue>,
    /// The decoded values, one after another. A reader writes one here and then calls `decoded_scalar`.
    pub values: String,
    /// One for each node that has an anchor or a tag, in order.
    properties: Vec<Properties>,
    pub has_aliases: bool,
    pub has_anchors: bool,
    pub has_merge_keys: bool,
    /// Where text follows the document's one value.
    pub ignored_from: Option<usize>,
}

/// The value of a scalar that differs from its source text, as that of `"a\nb"` does.
#[derive(Clone)]
struct DecodedValue {
    /// An offset in `NodeTable::values`. The value starts where the one before it ends.
    end: usize,
    /// The indentation of the lines, if it is a block scalar.
    indent: u32,
}

/// The anchor and the tag of a node, as in `&name !!str`.
#[derive(Clone)]
struct Properties {
    node: NodeId,
    start: u32,
}

impl NodeTable {
    pub fn for_text(text: &str) -> Self {
        // Manifests have about one node in every 14 bytes.
        Self {
            records: Vec::with_capacity(text.len() / 12 + 16),
            ..Self::default()
        }
    }

    #[inline]
    pub fn records(&self) -> &[NodeRecord] {
        &self.records
    }

    #[inline]
    pub fn push(&mut self, record: NodeRecord) -> NodeId {
        let id = self.records.len();
        self.records.push(record);
        id
    }

    /// Ends a map or list, which holds all the nodes after it.
    #[inline]
    pub fn close(&mut self, id: NodeId, end: usize) {
        let size = self.records.len() - id;
        let record = &mut self.records[id];
        record.end = end as u32;
        record.link = size as u32;
    }

    /// A scalar whose value is what has been added to `values` since the last call.
    pub fn decoded_scalar(
        &mut self,
        scalar: Scalar,
        span: Range<usize>,
        indent: usize,
    ) -> NodeRecord {
        self.decoded.push(DecodedValue {
            end: self.values.len(),
            indent: indent as u32,
        });
        NodeRecord::new(Shape::Scalar(scalar), span, self.decoded.len())
    }

    /// Notes that the anchor or tag at `span` belongs to the newest node.
    pub fn add_property(&mut self, span: Range<usize>) {
        let Some(node) = self.records.len().checked_sub(1) else {
            return;
        };
        let start = span.start as u32;
        match self.properties.last_mut() {
            Some(last) if last.node == node => last.start = last.start.min(start),
            _ => self.properties.push(Properties { node, start }),
        }
        // An empty scalar stands right after its properties.
        let end = span.end as u32;
        let record = &mut self.records[node];
        if end > record.end {
            record.start = end;
            record.end = end;
        }
    }

    /// Moves every offset, for a tree that was built from a shortened copy of its text.
    pub fn move_offsets(&mut self, moved: impl Fn(usize) -> usize) {
        for record in &mut self.records {
            record.start = moved(record.start as usize) as u32;
            record.end = moved(record.end as usize) as u32;
        }
        for properties in &mut self.properties {
            properties.start = moved(properties.start as usize) as u32;
        }
        self.ignored_from = self.ignored_from.map(moved);
    }

    /// Where the node's anchor or tag starts, or else the node itself.
    pub fn outer_start(&self, id: NodeId) -> usize {
        match self
            .properties
            .binary_search_by_key(&id, |properties| properties.node)
        {
            Ok(index) => self.properties[index].start as usize,
            Err(_) => self.records[id].start as usize,
        }
    }

    /// The target of an alias. Any other node stands for itself.
    #[inline]
    pub fn resolve(&self, id: NodeId) -> NodeId {
        let record = &self.records[id];
        match record.shape {
            Shape::Alias => record.link as usize,
            _ => id,
        }
    }

    /// `None` unless `record` is a scalar.
    #[inline]
    pub fn value<'s>(&'s self, record: &NodeRecord, text: &'s str) -> Option<&'s str> {
        let style = record.style()?;
        if !record.is_verbatim() {
            return Some(self.decoded_value(record.link as usize - 1));
        }
        let quote = usize::from(style != Style::Plain);
        let span = record.span();
        Some(&text[span.start + quote..span.end - quote])
    }

    fn decoded_value(&self, index: usize) -> &str {
        let start = match index {
            0 => 0,
            _ => self.decoded[index - 1].end,
        };
        &self.values[start..self.decoded[index].end]
    }

    /// The indentation of a block scalar's lines. `None` for any other node.
    pub fn block_indent(&self, record: &NodeRecord) -> Option<usize> {
        if record.style() != Some(Style::Block) {
            return None;
        }
        Some(self.decoded[record.link as usize - 1].indent as usize)
    }

    #[inline]
    pub fn children(&self, parent: NodeId) -> Children<'_> {
        let end = parent + self.records[parent].size();
        Children {
            records: &self.records[..end],
            next: parent + 1,
        }
    }
}

/// The ids of a list's items, or of a map's keys and values in turn. The default has none.
#[derive(Clone, Default)]
pub struct Children<'t> {
    /// The table, up to the end of the parent's subtree.
    records: &'t [NodeRecord],
    next: NodeId,
}

impl Iterator for Children<'_> {
    type Item = NodeId;

    #[inline]
    fn next(&mut self) -> Option<NodeId> {
        let id = self.next;
        self.next += self.records.get(id)?.size();
        Some(id)
    }
}
