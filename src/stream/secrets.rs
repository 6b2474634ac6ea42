//! Finds the text that must never be shown.

use std::ops::Range;

use super::document::InputDocument;
use crate::diagnostic::excerpt::{may_be_secret, states};
use crate::k8s::{self, Found, Resource};
use crate::yaml::{Document, Node, Problem};

/// The parts of `entry` that may be a Secret, or are the value of an `env` entry or of a config's `vars`.
/// They may overlap. `parsed` is what came of parsing it.
pub fn secret_ranges(
    entry: &InputDocument<'_>,
    parsed: Result<&Document<'_>, &Problem>,
) -> Vec<Range<usize>> {
    let Ok(document) = parsed else {
        return vec![entry.range()];
    };
    let mut ranges = Vec::new();
    for found in document.root().into_iter().flat_map(k8s::find_resources) {
        match found {
            Found::Resource(resource) if holds_secret(&resource) => {
                add_all(resource.node, &mut ranges)
            }
            Found::Kindless(_) if may_be_secret(entry.bytes()) => return vec![entry.range()],
            _ => {}
        }
    }
    document
        .root()
        .into_iter()
        .for_each(|root| search(root, &mut ranges));
    ranges.extend(
        document
            .ignored_text()
            .map(|mark| mark.offset()..entry.range().end),
    );
    ranges
}

/// With a `---` missing, a Secret's keys join those of the next resource.
fn holds_secret(Resource { kind, node, .. }: &Resource<'_>) -> bool {
    kind.eq_ignore_ascii_case("Secret")
        || node.get("stringData").is_some()
        || *kind != "ConfigMap" && node.get("data").is_some()
}

fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.items()
        .chain(node.written_pairs().into_iter().map(|(_, value)| value))
}

/// Aliases may lead out of the node's own text.
fn add_all(node: Node<'_>, ranges: &mut Vec<Range<usize>>) {
    ranges.push(node.written_range());
    children(node).for_each(|child| add_all(child, ranges));
}

/// Looks at any depth, and under keys that a later duplicate hides.
fn search(node: Node<'_>, ranges: &mut Vec<Range<usize>>) {
    if let Some(text) = node.text().map(str::as_bytes) {
        // kubectl and kapp keep a copy of the whole object in an annotation.
        let is_copy =
            text.starts_with(b"{") && (states(text, "env", "[") || states(text, "kind", "Secret"));
        return ranges.extend(is_copy.then(|| node.written_range()));
    }
    let pairs = node.written_pairs();
    let has = |key, text| {
        pairs
            .iter()
            .any(|(name, value)| *name == key && value.text() == Some(text))
    };
    // A reference to a Secret has its kind too, but no data.
    if has("kind", "Secret")
        && pairs
            .iter()
            .any(|(key, _)| ["data", "stringData"].contains(key))
    {
        return add_all(node, ranges);
    }
    for &(key, value) in &pairs {
        match key {
            "vars" if has("apiVersion", "podstamp/v1") => add_all(value, ranges),
            "env" => children(value)
                .flat_map(values_of_variable)
                .for_each(|value| add_all(value, ranges)),
            _ => {}
        }
        search(value, ranges);
    }
    node.items().for_each(|item| search(item, ranges));
}

/// Some custom resources write `env` as a map, or as a list of `NAME=VALUE`.
fn values_of_variable(entry: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let stated = entry
        .written_pairs()
        .into_iter()
        .filter(|(key, _)| *key == "value")
        .map(|(_, value)| value);
    stated.chain(entry.text().map(|_| entry))
}
