//! The Helm charts among the inputs. Only Helm knows which pods they make.

use std::collections::HashSet;
use std::path::Path;

use super::Account;
use super::unreached::{AccountItem, Remedy, UnreachedCause, UnreachedSort};
use crate::diagnostic::Source;

/// A chart counts once, by its `Chart.yaml`, or else by the first of its templates that was named.
pub fn record(sources: &[Source], account: &mut Account) {
    let mut described_folders = HashSet::new();
    for source in sources {
        if let Some(folder) = folder_described_by(source) {
            described_folders.insert(folder);
            let shown_folder = Path::new(&source.name).parent().unwrap_or(Path::new(""));
            record_chart(source, &shown_folder.to_string_lossy(), account);
        }
    }

    let mut seen = HashSet::new();
    for source in sources {
        let Some(chart) = &source.chart else {
            continue;
        };
        let mut folders_above = source.location().into_iter().flat_map(Path::ancestors);
        if !folders_above.any(|folder| described_folders.contains(folder)) && seen.insert(chart) {
            record_chart(source, chart, account);
            // The report names the chart, and not one of its templates.
            if let Some(entry) = account.unreached.last_mut() {
                entry.input.clone_from(chart);
            }
        }
    }
}

fn folder_described_by(source: &Source) -> Option<&Path> {
    if !source.name.ends_with("Chart.yaml") {
        return None;
    }
    source
        .location()
        .filter(|path| path.ends_with("Chart.yaml"))?
        .parent()
}

fn record_chart(source: &Source, folder: &str, account: &mut Account) {
    let mut cause = UnreachedCause::new(
        UnreachedSort::Chart,
        "it is part of a Helm chart",
        Remedy::CHECK_THE_CHART,
    );
    if !matches!(folder, "" | ".") {
        cause.path_to_exclude = Some(folder.to_owned());
    }
    account.record(AccountItem::file(source), cause.into());
}
