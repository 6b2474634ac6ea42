//! Makes the text that the result check parses: the edited document, less what cannot have changed.
//!
//! Consecutive entries that no splice touches or borders read as they did, provided that the first
//! key is still a key of their map, in the same column. So all that follows that key's colon is
//! replaced by a placeholder, and the check demands the placeholder under that key. For example, the
//! lines from `containers:` to the end of `volumes` in a pod's spec become `containers: ""`.

use std::ops::Range;

use crate::yaml::edit::edits::{Edit, Edits};
use crate::yaml::edit::pieces::Splice;
use crate::yaml::tree::node::Node;
use crate::yaml::tree::record::{Layout, NodeId};

/// Less text than this costs less to parse than to leave out.
const MIN_OMITTED_BYTES: usize = 24;
/// Quoted, so that it is JSON too and cannot run into a comment that follows with no space.
pub const PLACEHOLDER: &str = "\"\"";

pub fn abridge(root: Node<'_>, edits: &Edits<'_>, splices: &[Splice]) -> Abridged {
    let bytes = root.tree.text.bytes();
    let added_bytes: usize = splices.iter().map(|splice| splice.text.len()).sum();
    let result = Abridged {
        text: Vec::with_capacity(512 + added_bytes),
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
    if !root.tree.nodes.has_anchors && root.tree.nodes.ignored_from.is_none() {
        abridger.visit(root, Some(edits));
    }
    abridger.apply_splices(bytes.len());
    abridger.copy(bytes.len());
    abridger.result
}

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
    /// The splices that are not yet in the result.
    splices: &'a [Splice],
    /// How much of `bytes` is in the result.
    copied: usize,
    result: Abridged,
}

/// Consecutive entries of one map that no splice touches.
#[derive(Clone, Copy)]
struct UntouchedEntries<'d> {
    first_key: Node<'d>,
    last_value: Node<'d>,
}

impl Abridger<'_> {
    fn copy(&mut self, end: usize) {
        self.result
            .text
            .extend_from_slice(&self.bytes[self.copied..end]);
    }

    /// Applies the splices that end at `limit` or before it.
    fn apply_splices(&mut self, limit: usize) {
        while let [splice, rest @ ..] = self.splices
            && splice.range.end <= limit
        {
            self.copy(splice.range.start);
            self.result.text.extend_from_slice(&splice.text);
            self.copied = splice.range.end;
            self.splices = rest;
        }
    }

    /// Applies the splices before `range`, and tells whether the next lies within it or at its end.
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
        let lines = map.tree.text.lines();
        let is_block = map.layout() == Some(Layout::Block);
        let mut untouched: Option<UntouchedEntries<'_>> = None;
        let mut pairs = map.pairs();
        while let Some((key, value)) = pairs.next() {
            if let Some(edit) = edits.and_then(|edits| edits.written_key(key)) {
                self.omit(untouched.take());
                // Of duplicate keys only the last is compared, so only the last can hold placeholders.
                let name = key.key_text();
                if let Edit::Within(inner) = edit
                    && !pairs.clone().any(|(later, _)| later.is_key(name))
                {
                    self.visit(value, Some(inner));
                }
                continue;
            }
            // A block value runs until the next token, so a splice anywhere before that borders it.
            let end = if is_block {
                lines.next_token(value.end())
            } else {
                value.end()
            };
            if let Some(entries) = &mut untouched
                && !self.is_touched(entries.first_key.outer_start()..end)
            {
                entries.last_value = value;
                continue;
            }
            self.omit(untouched.take());
            // A missing key stands at the end of the token before it, whose colon is not its own.
            let has_colon = key.start() < key.end() && lines.byte(key.end()) == Some(b':');
            if has_colon && !self.is_touched(key.outer_start()..end) {
                untouched = Some(UntouchedEntries {
                    first_key: key,
                    last_value: value,
                });
            } else {
                self.visit(value, None);
            }
        }
        self.omit(untouched);
    }

    fn omit(&mut self, entries: Option<UntouchedEntries<'_>>) {
        let Some(UntouchedEntries {
            first_key,
            last_value,
        }) = entries
        else {
            return;
        };
        if last_value.end() <= first_key.end() + MIN_OMITTED_BYTES {
            return;
        }
        self.copy(first_key.end() + 1);
        self.result.text.push(b' ');
        let placeholder = self.result.text.len();
        self.result.omissions.push(Omission {
            first_key: first_key.id,
            last_value: last_value.id,
            placeholder,
        });
        self.result.text.extend_from_slice(PLACEHOLDER.as_bytes());
        self.copied = last_value.end();
    }
}
