//! Gathers the splices for one document.

use std::ops::Range;

use crate::yaml::edit::pieces::Splice;
use crate::yaml::lines::Lines;
use crate::yaml::tree::node::{Node, Tree};
use crate::yaml::tree::record::NodeId;
use crate::yaml::tree::text::DocumentText;

pub struct Splicer<'d> {
    pub root: Node<'d>,
    pub text: &'d DocumentText<'d>,
    pub lines: Lines<'d>,
    pub mode: SpliceMode,
    /// In the order in which they were made.
    pub splices: Vec<Splice>,
    /// One for each node. It is empty unless the document has aliases.
    pub impacts: Vec<Impact>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SpliceMode {
    Normal,
    /// For when a removal has brought blank lines or comments up against a block scalar:
    /// writes no block scalars, and takes the blank lines after a removed entry with it.
    Cautious,
}

/// What the edits do to a node as it is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Impact {
    Untouched,
    /// The node is a map or list with an edit in it.
    Changed,
    /// The node is removed or replaced.
    Gone,
}

impl<'d> Splicer<'d> {
    pub fn new(root: Node<'d>, mode: SpliceMode) -> Self {
        let Tree { text, nodes, .. } = root.tree;
        let mut impacts = Vec::new();
        if nodes.has_aliases {
            impacts.resize(nodes.records().len(), Impact::Untouched);
        }
        Self {
            root,
            text,
            lines: text.lines(),
            mode,
            splices: Vec::new(),
            impacts,
        }
    }

    pub fn record(&mut self, nodes: Range<NodeId>, impact: Impact) {
        if let Some(impacts) = self.impacts.get_mut(nodes) {
            impacts.fill(impact);
        }
    }

    /// Replaces `range` by `text`, whose lines are given the document's line break.
    pub fn splice(&mut self, range: Range<usize>, text: impl Into<Vec<u8>>) {
        let mut text = text.into();
        if text.contains(&b'\n') {
            let line_break = Lines(self.text.bytes()).line_break(range.start);
            if line_break != "\n" {
                let lines: Vec<_> = text.split(|&byte| byte == b'\n').collect();
                text = lines.join(line_break.as_bytes());
            }
        }
        self.splices.push(Splice { range, text });
    }

    pub fn insert(&mut self, at: usize, text: impl Into<Vec<u8>>) {
        self.splice(at..at, text);
    }

    /// A space if a comment starts at `at`, since the `#` would otherwise join new text before it.
    pub fn space_before_comment(&self, at: usize) -> &'static str {
        if self.lines.byte(at) == Some(b'#') {
            " "
        } else {
            ""
        }
    }

    /// Where two splices overlap, the later one is cut to start at the end of the earlier one.
    pub fn into_sorted_splices(self) -> Vec<Splice> {
        // The sort is stable: what was added to an inner map stays before what follows that map.
        let mut splices = self.splices;
        splices.sort_by_key(|splice| (splice.range.start, !splice.range.is_empty()));
        let mut reached = 0;
        for splice in &mut splices {
            splice.range = splice.range.start.max(reached)..splice.range.end.max(reached);
            reached = splice.range.end;
        }
        splices
    }
}
