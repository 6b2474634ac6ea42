//! What became of each workload, for `-v` and `--check`.

use indexmap::IndexMap;

use crate::diagnostic::{Source, counted, one_line};
use crate::k8s::{Cause, Covered};
use crate::run::{KeyChange, ResourceOutcome, Run};
use crate::stamp::Skip;

/// `-v` shortens a longer value.
const MOST_CHARACTERS: usize = 64;

/// For `-v`: a line for each workload, and under it one for each key.
pub fn of_workloads(run: &Run, sources: &[Source]) -> impl Iterator<Item = String> {
    let passed = run.skipped_inputs.iter().map(|skipped| {
        format!(
            "{}: skipped: {}",
            sources[skipped.input].name, skipped.reason
        )
    });
    let workloads = run
        .outcomes
        .iter()
        .filter(|outcome| outcome.skip != Some(Skip::NotAWorkload))
        .flat_map(|outcome| {
            let verdict = match outcome.skip {
                Some(skip) => format!("skipped: {}", skip.reason()),
                None => if outcome.changes.is_empty() {
                    "unchanged"
                } else {
                    "changed"
                }
                .to_owned(),
            };
            let keys = outcome
                .changes
                .iter()
                .map(explain)
                .chain(skipped_keys(outcome))
                .map(|line| format!("  {line}"));
            std::iter::once(headed(outcome, sources, &verdict)).chain(keys)
        });
    passed
        .chain(workloads)
        .chain(created(run, sources))
        .map(|line| one_line(&line).into_owned())
}

/// For `--check`: a line for each resource that changes.
pub fn of_changes(run: &Run, sources: &[Source]) -> impl Iterator<Item = String> {
    let changed = run
        .outcomes
        .iter()
        .filter(|outcome| !outcome.changes.is_empty());
    let lines = changed
        .map(|outcome| headed(outcome, sources, &summarise(outcome)))
        .chain(created(run, sources));
    lines.map(|line| one_line(&line).into_owned())
}

/// For `--check`: a line for each requirement that fails.
pub fn of_failures(run: &Run) -> impl Iterator<Item = String> {
    run.failures
        .iter()
        .map(|failure| failure.diagnostic.to_string().replace("\n  help:", ";"))
}

/// For `-i`, which has rewritten so many `files`.
pub fn count(run: &Run, files: usize) -> String {
    let workloads = run
        .outcomes
        .iter()
        .filter(|outcome| !outcome.changes.is_empty())
        .count();
    format!(
        "changed {} in {}",
        counted(workloads, "workload"),
        counted(files, "file")
    )
}

fn headed(outcome: &ResourceOutcome, sources: &[Source], text: &str) -> String {
    let source = &sources[outcome.input];
    format!(
        "{}:{}: {}: {text}",
        source.name,
        source.line(outcome.offset),
        outcome.id
    )
}

fn created(run: &Run, sources: &[Source]) -> impl Iterator<Item = String> {
    run.created
        .iter()
        .map(|created| format!("{}: {}: created", sources[created.input].name, created.id))
}

fn skipped_keys(outcome: &ResourceOutcome) -> impl Iterator<Item = String> {
    outcome
        .skipped_keys
        .iter()
        .map(|skipped| format!("skipped {}: {}", skipped.key, skipped.reason))
}

fn summarise(outcome: &ResourceOutcome) -> String {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for change in &outcome.changes {
        groups
            .entry((change.action.verb(), &change.map))
            .or_default()
            .push(change.key.as_str());
    }
    let parts = groups
        .iter()
        .map(|((verb, map), keys)| format!("{verb} {} in {map}", keys.join(", ")));
    parts
        .chain(skipped_keys(outcome))
        .collect::<Vec<_>>()
        .join("; ")
}

fn shortened(value: &str) -> String {
    match value.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{:?}...", &value[..end]),
        None => format!("{value:?}"),
    }
}

/// One change, with its values and its origin.
pub fn explain(
    KeyChange {
        action,
        cause,
        map,
        key,
        old,
        value,
        by,
        covered,
        ..
    }: &KeyChange,
) -> String {
    let values: Vec<_> = [old, value]
        .into_iter()
        .flatten()
        .map(|text| shortened(text))
        .collect();
    let source = if *cause == Cause::Live {
        ", from the running object"
    } else {
        ""
    };
    let mut line = format!(
        "{} {key} in {map}: {} (by {by}{source}",
        action.verb(),
        values.join(" -> ")
    );
    for Covered { covers, absent } in covered.iter() {
        let lists = [("covers", covers), ("absent:", absent)]
            .into_iter()
            .filter(|(_, names)| !names.is_empty());
        lists.for_each(|(heading, names)| line += &format!("; {heading} {}", names.join(", ")));
    }
    line + ")"
}
