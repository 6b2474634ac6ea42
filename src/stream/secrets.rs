//! Finds the text that must never be shown.

use std::ops::Range;

use super::document::InputDocument;
use crate::diagnostic::excerpt::{may_be_secret, states};
use crate::k8s::{self, Found, Resource};
use crate::yaml::{Document, Node, Problem};

/// The parts of a document that may be a Secret, or are the value of an `env` entry or of a
/// config's `vars`. They may overlap. `parsed` is what came of parsing `input_document`.
pub fn secret_ranges(
    input_document: &InputDocument<'_>,
    parsed: Result<&Document<'_>, &Problem>,
) -> Vec<Range<usize>> {
    let whole = input_document.range();
    let Ok(document) = parsed else {
        return vec![whole];
    };
    let mut ranges = Vec::new();
    if let Some(root) = document.root() {
        for found in k8s::find_resources(root) {
            match found {
                Found::Resource(resource) if holds_secret(&resource) => {
                    add_all(resource.node, &mut ranges);
                }
                Found::Kindless(_) if may_be_secret(input_document.bytes()) => return vec![whole],
                _ => {}
            }
        }
        search(root, &mut ranges);
    }
    if let Some(start) = document.ignored_text() {
        ranges.push(start.offset()..whole.end);
    }
    ranges
}

/// The keys count as well as the kind. If a `---` is missing after a Secret, its keys join those of
/// the next resource, whose kind wins.
fn holds_secret(resource: &Resource<'_>) -> bool {
    if resource.kind.eq_ignore_ascii_case("Secret") || resource.node.get("stringData").is_some() {
        return true;
    }
    resource.kind != "ConfigMap" && resource.node.get("data").is_some()
}

/// Looks at any depth, and also under keys that a later duplicate hides.
fn search(node: Node<'_>, ranges: &mut Vec<Range<usize>>) {
    if let Some(text) = node.text() {
        if is_copy_of_secret(text.as_bytes()) {
            ranges.push(node.written_range());
        }
        return;
    }
    let pairs = node.written_pairs();
    if is_secret_with_data(&pairs) {
        add_all(node, ranges);
        return;
    }
    for &(key, value) in &pairs {
        match key {
            "vars" if has_pair(&pairs, "apiVersion", "podstamp/v1") => add_all(value, ranges),
            "env" => add_env_values(value, ranges),
            _ => {}
        }
        search(value, ranges);
    }
    for item in node.items() {
        search(item, ranges);
    }
}

/// kubectl and kapp keep a copy of the whole object, as JSON, in an annotation.
fn is_copy_of_secret(text: &[u8]) -> bool {
    text.starts_with(b"{") && (states(text, "env", "[") || states(text, "kind", "Secret"))
}

/// A reference to a Secret has its kind too, but no data.
fn is_secret_with_data(pairs: &[(&str, Node<'_>)]) -> bool {
    let is_data = |key: &str| key == "data" || key == "stringData";
    has_pair(pairs, "kind", "Secret") && pairs.iter().any(|(key, _)| is_data(key))
}

fn has_pair(pairs: &[(&str, Node<'_>)], key: &str, text: &str) -> bool {
    pairs
        .iter()
        .any(|(name, value)| *name == key && value.text() == Some(text))
}

fn add_env_values(env: Node<'_>, ranges: &mut Vec<Range<usize>>) {
    for variable in children(env) {
        // Some custom resources write `env` as a map of texts, or as a list of `NAME=VALUE`.
        if variable.text().is_some() {
            ranges.push(variable.written_range());
        }
        for (key, value) in variable.written_pairs() {
            if key == "value" {
                add_all(value, ranges);
            }
        }
    }
}

/// Adds each node within `node` too, since an alias may lead out of its text.
fn add_all(node: Node<'_>, ranges: &mut Vec<Range<usize>>) {
    ranges.push(node.written_range());
    for child in children(node) {
        add_all(child, ranges);
    }
}

/// The items of a list, or the values of a map.
fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let values = node.written_pairs().into_iter().map(|(_, value)| value);
    node.items().chain(values)
}
