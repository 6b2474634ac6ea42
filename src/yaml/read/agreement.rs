//! Holds the fast reader to the general one. The result check uses the same readers as the edit,
//! so it could not notice a misreading. Debug builds, the tests and the fuzzer call this.

use std::fmt::Debug;

use super::general;
use super::split::Chunk;
use crate::yaml::tree::node::{Node, Tree};

/// Panics unless both readers give one tree for each document of `input` that the fast reader takes,
/// and for all of it as one document. Returns whether the fast reader took every document.
#[cfg(any(test, fuzzing))]
pub fn assert_readers_agree(input: &[u8]) -> bool {
    assert_json_ends_agree(input);
    both_trees(Chunk::whole(input, crate::yaml::dialect::Dialect::Yaml));
    let mut takes_all = true;
    for chunk in super::split::split(input) {
        takes_all &= both_trees(chunk).is_some();
    }
    takes_all
}

/// The trees of the fast and the general reader, which have been found equal. `None` if the fast one declines.
#[cfg(any(test, fuzzing))]
pub fn both_trees(chunk: Chunk<'_>) -> Option<[Tree<'_>; 2]> {
    let fast = super::fast::read(chunk)?;
    let general = matching_general_tree(chunk, &fast);
    Some([fast, general])
}

/// The general reader's tree for `chunk`. Panics unless it equals `fast`.
pub fn matching_general_tree<'t>(chunk: Chunk<'t>, fast: &Tree<'t>) -> Tree<'t> {
    let shown = String::from_utf8_lossy(chunk.bytes);
    let general = general::read(chunk)
        .unwrap_or_else(|problem| panic!("only one reader finds {problem:?} in {shown:?}"));

    assert_eq!(facts_of_tree(fast), facts_of_tree(&general), "in {shown:?}");
    for id in 0..fast.nodes.records().len() {
        assert_eq!(
            facts_of_node(fast.node(id)),
            facts_of_node(general.node(id)),
            "in {shown:?}"
        );
    }
    general
}

/// Everything in a tree but its nodes.
fn facts_of_tree<'t>(tree: &'t Tree<'t>) -> impl PartialEq + Debug {
    let Tree { text, nodes, .. } = tree;
    let flags = [nodes.has_aliases, nodes.has_anchors, nodes.has_merge_keys];
    let of_nodes = (nodes.records().len(), flags, nodes.ignored_from);
    let of_text = (
        &text.readable,
        &text.unmasked,
        &text.separators,
        &text.range,
    );
    (of_nodes, of_text)
}

fn facts_of_node(node: Node<'_>) -> impl PartialEq + Debug {
    let offsets = [node.outer_start(), node.start(), node.end()];
    (
        node.shape(),
        offsets,
        node.subtree(),
        node.raw_text(),
        node.block_indent(),
    )
}

#[cfg(any(test, fuzzing))]
fn assert_json_ends_agree(input: &[u8]) {
    if !input.starts_with(b"{") {
        return;
    }
    let mut values =
        serde_json::Deserializer::from_slice(input).into_iter::<serde::de::IgnoredAny>();
    let expected = match values.next() {
        Some(Ok(_)) => Some(values.byte_offset()),
        _ => None,
    };
    let shown = String::from_utf8_lossy(input);
    assert_eq!(
        super::json_end::json_end(input, 0),
        expected,
        "in {shown:?}"
    );
}
