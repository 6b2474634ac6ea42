//! The Helm charts among the inputs.

use std::collections::HashSet;
use std::path::Path;

use super::entry::{Unreached, UnreachedSort};
use crate::diagnostic::Source;
use crate::stream::Release;

fn chart_folder(source: &Source) -> Option<&Path> {
    source
        .location()
        .filter(|path| path.ends_with("Chart.yaml"))?
        .parent()
}

/// A chart counts once, by its `Chart.yaml`, or else by a template of it that was named.
pub fn find(release: &Release<'_>) -> Vec<Unreached> {
    let targets = release.sources;
    let described = targets
        .iter()
        .filter(|source| source.name.ends_with("Chart.yaml") && chart_folder(source).is_some());
    let folders: HashSet<_> = described
        .clone()
        .filter_map(|source| chart_folder(source))
        .collect();
    let is_described = |source: &Source| {
        source
            .location()
            .is_some_and(|path| path.ancestors().any(|up| folders.contains(up)))
    };
    let mut seen = HashSet::new();
    let others = targets
        .iter()
        .filter_map(|source| source.chart.as_ref().filter(|_| !is_described(source)));
    let names = described
        .map(|source| &source.name)
        .chain(others.filter(|chart| seen.insert(*chart)));
    let chart = |name: &String| Unreached {
        sort: UnreachedSort::Chart,
        input: name.clone(),
        line: None,
        resource: None,
        detail: None,
    };
    names.map(chart).collect()
}
