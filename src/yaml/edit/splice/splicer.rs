//! Gathers the splices for one document.

use std::ops::Range;

use crate::yaml::edit::pieces::Splice;
use crate::yaml::lines::Lines;
use crate::yaml::tree::node::Node;
use crate::yaml::tree::text::Text;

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
    Changed,
    Gone,
}

pub struct Splicer<'d> {
    pub root: Node<'d>,
    pub text: &'d Text<'d>,
    pub lines: Lines<'d>,
    pub mode: SpliceMode,
    /// In the order in which they were made.
    pub splices: Vec<Splice>,
    /// By node. Kept only for a document with aliases.
    pub impacts: Vec<Impact>,
}

impl<'d> Splicer<'d> {
    pub fn new(root: Node<'d>, mode: SpliceMode) -> Self {
        let (text, slots) = (&root.tree.text, &root.tree.slots);
        let impacts = vec![
            Impact::Untouched;
            if slots.has_aliases {
                slots.all().len()
            } else {
                0
            }
        ];
        Self {
            root,
            text,
            lines: text.lines(),
            mode,
            splices: Vec::new(),
            impacts,
        }
    }

    pub fn record(&mut self, nodes: Range<usize>, impact: Impact) {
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
                text = text
                    .split(|&byte| byte == b'\n')
                    .collect::<Vec<_>>()
                    .join(line_break.as_bytes());
            }
        }
        self.splices.push(Splice { range, text });
    }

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
