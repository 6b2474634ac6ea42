//! Holds the fast reader to the general one. The result check uses the same readers as the edit,
//! so it could not notice a misreading. Debug builds, the tests and the fuzzer call this.

use super::general;
use super::split::Chunk;
use crate::yaml::tree::node::Tree;

/// Panics unless both readers give one tree for each document of `input` that the fast reader takes,
/// and for all of it as one document. Returns whether the fast reader took every document.
#[cfg(any(test, fuzzing))]
pub fn assert_readers_agree(input: &[u8]) -> bool {
    assert_json_ends_agree(input);
    both_trees(Chunk::whole(input, crate::yaml::dialect::Dialect::Yaml));
    super::split::split(input)
        .filter(|&chunk| both_trees(chunk).is_none())
        .count()
        == 0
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

    let [ours, theirs] = [fast, &general].map(|Tree { text, slots, .. }| {
        let flags = [slots.has_aliases, slots.has_anchors, slots.has_merge_keys];
        (
            slots.all().len(),
            flags,
            slots.ignored_from,
            &text.readable,
            &text.unmasked,
            &text.separators,
            &text.range,
        )
    });
    assert_eq!(ours, theirs, "in {shown:?}");
    for id in 0..fast.slots.all().len() {
        let [ours, theirs] = [fast.node(id), general.node(id)].map(|node| {
            (
                node.shape(),
                [node.lead(), node.start(), node.end()],
                node.subtree(),
                node.raw_text(),
                node.block_indent(),
            )
        });
        assert_eq!(ours, theirs, "in {shown:?}");
    }
    general
}

#[cfg(any(test, fuzzing))]
fn assert_json_ends_agree(input: &[u8]) {
    if input.starts_with(b"{") {
        let mut values =
            serde_json::Deserializer::from_slice(input).into_iter::<serde::de::IgnoredAny>();
        let expected = values
            .next()
            .and_then(Result::ok)
            .map(|_| values.byte_offset());
        assert_eq!(
            super::json_end::json_end(input, 0),
            expected,
            "in {:?}",
            String::from_utf8_lossy(input)
        );
    }
}
