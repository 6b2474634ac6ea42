//! Finds the text that must never be shown.

use std::ops::Range;

use super::documents::Entry;
use crate::diagnostic::excerpt::may_be_secret;
use crate::k8s::{self, Found};
use crate::yaml::{Document, Problem};

/// The parts of `entry` that are a Secret or may be one, in order. `parsed` is what came of parsing it.
pub fn secret_ranges(entry: &Entry<'_>, parsed: Result<&Document<'_>, &Problem>) -> Vec<Range<usize>> {
    let Ok(document) = parsed else { return vec![entry.range()] };
    let is_suspect = |range: &Range<usize>| may_be_secret(&entry.source.bytes[range.clone()]);
    let mut ranges = Vec::new();
    for found in document.root().into_iter().flat_map(k8s::find_resources) {
        match found {
            Found::Resource(resource) if resource.kind.eq_ignore_ascii_case("Secret") => ranges.push(resource.extent()),
            // With a `---` missing, a Secret's keys join those of the next resource.
            Found::Resource(resource) if resource.node.get("stringData").is_some() => ranges.push(resource.extent()),
            Found::Resource(_) => {}
            Found::Kindless(_) if is_suspect(&entry.range()) => return vec![entry.range()],
            Found::Kindless(_) => {}
        }
    }
    ranges.extend(document.ignored_text().map(|mark| mark.offset()..entry.range().end));
    ranges
}
