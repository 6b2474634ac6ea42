//! Makes the text that the result check parses: the edited document, less what cannot have changed.
//!
//! Consecutive entries that no splice touches or borders read as they did, provided that the first
//! key is still a key of their map, in the same column. So all that follows that key's colon is
//! replaced by a placeholder, and the check demands the placeholder under that key.

use std::ops::Range;

use crate::yaml::edit::edits::{Edit, Edits};
use crate::yaml::edit::pieces::Splice;
use crate::yaml::tree::node::Node;
use crate::yaml::tree::slots::{Layout, NodeId};

/// Less text than this costs less to parse than to leave out.
const MIN_OMITTED_BYTES: usize = 24;
/// Quoted, so that it is JSON too and cannot run into a comment that follows with no space.
pub const PLACEHOLDER: &str = "\"\"";

/// Consecutive entries of one map that were left out.
pub struct Omission {
    pub first_key: NodeId,
    pub last_value: NodeId,
    /// Where the placeholder is in the abridged text.
    pub placeholder: usize,
}

#[derive(Default)]
pub struct Abridged {
    pub text: Vec<u8>,
    /// In the order of the text.
    pub omissions: Vec<Omission>,
}

struct Abridger<'a> {
    bytes: &'a [u8],
    /// Those that are not yet in the result.
    splices: &'a [Splice],
    /// How much of `bytes` is in the result.
    copied: usize,
    result: Abridged,
}

pub fn abridge(root: Node<'_>, edits: &Edits<'_>, splices: &[Splice]) -> Abridged {
    let bytes = root.tree.text.bytes();
    let result = Abridged {
        text: Vec::with_capacity(512),
        omissions: Vec::new(),
    };
    let mut abridger = Abridger {
        bytes,
        splices,
        copied: 0,
        result,
    };
    // An anchor lets one part of the text change the meaning of another.
    // And how far the parser looks into ignored text depends on the length and the lines of what precedes it.
    if !root.tree.slots.has_anchors && root.tree.slots.ignored_from.is_none() {
        abridger.visit(root, Some(edits));
    }
    abridger.apply_splices(bytes.len());
    abridger.copy(bytes.len());
    abridger.result
}

impl Abridger<'_> {
    fn copy(&mut self, end: usize) {
        self.result
            .text
            .extend_from_slice(&self.bytes[self.copied..end]);
    }

    /// Applies the splices that end at `limit` or before it.
    fn apply_splices(&mut self, limit: usize) {
        while let Some((splice, rest)) = self
            .splices
            .split_first()
            .filter(|(splice, _)| splice.range.end <= limit)
        {
            self.copy(splice.range.start);
            self.result.text.extend_from_slice(&splice.text);
            (self.copied, self.splices) = (splice.range.end, rest);
        }
    }

    /// Whether a splice lies within `range` or at its end.
    fn is_touched(&mut self, range: Range<usize>) -> bool {
        self.apply_splices(range.start);
        self.splices
            .first()
            .is_some_and(|splice| splice.range.start <= range.end)
    }

    fn visit(&mut self, node: Node<'_>, edits: Option<&Edits<'_>>) {
        if node.end() - node.start() < MIN_OMITTED_BYTES {
            return;
        }
        if node.is_list() {
            for (index, item) in node.children().enumerate() {
                self.visit(item, edits.and_then(|edits| edits.item(index)));
            }
        } else if !node.has_merge_key() {
            self.visit_map(node, edits);
        }
    }

    fn visit_map(&mut self, map: Node<'_>, edits: Option<&Edits<'_>>) {
        let (lines, in_block) = (map.tree.text.lines(), map.layout() == Some(Layout::Block));
        // The first key and the last value of the entries that can be left out so far.
        let mut run: Option<(Node<'_>, Node<'_>)> = None;
        let mut pairs = map.pairs();
        while let Some((key, value)) = pairs.next() {
            let edit = edits.and_then(|edits| edits.key(key.key_text()));
            if edit.is_none() {
                // A block value runs until the next token, so a splice anywhere before that borders it.
                let end = if in_block {
                    lines.next_token(value.end())
                } else {
                    value.end()
                };
                if let Some((first, _)) =
                    run.filter(|(first, _)| !self.is_touched(first.lead()..end))
                {
                    run = Some((first, value));
                    continue;
                }
                self.omit(run.take());
                // A missing key stands at the end of the token before it, whose colon is not its own.
                let has_colon = key.start() < key.end() && lines.byte(key.end()) == Some(b':');
                if has_colon && !self.is_touched(key.lead()..end) {
                    run = Some((key, value));
                } else {
                    self.visit(value, None);
                }
                continue;
            }
            self.omit(run.take());
            // Of duplicate keys only the last is compared, so only the last can hold placeholders.
            if let Some(Edit::Within(inner)) = edit
                && !pairs.clone().any(|(later, _)| later.is_key(key.key_text()))
            {
                self.visit(value, Some(inner));
            }
        }
        self.omit(run);
    }

    fn omit(&mut self, run: Option<(Node<'_>, Node<'_>)>) {
        let Some((key, value)) =
            run.filter(|(key, value)| value.end() > key.end() + MIN_OMITTED_BYTES)
        else {
            return;
        };
        self.copy(key.end() + 1);
        self.result.text.push(b' ');
        let placeholder = self.result.text.len();
        self.result.omissions.push(Omission {
            first_key: key.id,
            last_value: value.id,
            placeholder,
        });
        self.result.text.extend_from_slice(PLACEHOLDER.as_bytes());
        self.copied = value.end();
    }
}
