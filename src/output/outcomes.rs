//! What became of each workload, for `-v` and `--check`.

use indexmap::IndexMap;

use crate::diagnostic::{Source, counted, one_line};
use crate::k8s::{Cause, Covered};
use crate::run::{Created, KeyChange, ResourceOutcome, Run};
use crate::stamp::{KeptKey, Skip, SkippedKey};

/// `-v` shortens a longer value.
const MOST_CHARACTERS: usize = 64;

/// For `-v`: a line for each workload, and under it one for each key.
pub fn of_workloads(run: &Run, sources: &[Source]) -> impl Iterator<Item = String> {
    let mut lines = of_skipped_inputs(run, sources);
    for outcome in &run.outcomes {
        if outcome.skip == Some(Skip::NotAWorkload) {
            continue;
        }
        lines.push(about_resource(outcome, sources, &verdict(outcome)));
        for change in &outcome.changes {
            lines.push(format!("  {}", explain(change)));
        }
        for kept in &outcome.kept_keys {
            lines.push(format!("  {}", explain_kept(kept)));
        }
        for skipped in &outcome.skipped_keys {
            lines.push(format!("  {}", explain_skipped(skipped)));
        }
    }
    for created in &run.created {
        lines.push(about_created(created, sources));
    }
    lines.into_iter().map(escape_breaks)
}

/// A line for each reason, since a repository may have hundreds of files that are no manifests.
fn of_skipped_inputs(run: &Run, sources: &[Source]) -> Vec<String> {
    let mut names_by_reason: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for skipped in &run.skipped_inputs {
        let names = names_by_reason.entry(skipped.reason).or_default();
        names.push(&sources[skipped.input].name);
    }
    let mut lines = Vec::new();
    for (reason, names) in names_by_reason {
        lines.push(match names[..] {
            [name] => format!("skipped 1 file, {name}, because {reason}"),
            _ => format!("skipped {} files, each because {reason}", names.len()),
        });
    }
    lines
}

/// For `--check`: a line for each resource that changes.
pub fn of_changes(run: &Run, sources: &[Source]) -> impl Iterator<Item = String> {
    let changed =
        changed_resources(run).map(|outcome| about_resource(outcome, sources, &summarise(outcome)));
    let created = run
        .created
        .iter()
        .map(|created| about_created(created, sources));
    changed.chain(created).map(escape_breaks)
}

/// For `--check`: a line for each requirement that fails.
pub fn of_failures(run: &Run) -> impl Iterator<Item = String> {
    run.failures
        .iter()
        .map(|failure| failure.diagnostic.to_string().replace("\n  help:", ";"))
}

/// For a gate that passes, such as "checked 12 workloads; 2 exempted".
pub fn of_gate(run: &Run) -> String {
    let account = &run.account;
    let checked = format!("checked {}", counted(account.checked, "workload"));
    // What is unreached fails a gate, unless --allow accepts it.
    match account.exempted + account.unreached.len() {
        0 => checked,
        exempted => format!("{checked}; {exempted} exempted"),
    }
}

/// For `-i`, such as "changed 3 workloads in 2 files".
pub fn count(run: &Run, rewritten_files: usize) -> String {
    let workloads = counted(changed_resources(run).count(), "workload");
    let files = counted(rewritten_files, "file");
    format!("changed {workloads} in {files}")
}

/// One change, with its values and its origin.
pub fn explain(change: &KeyChange) -> String {
    let KeyChange { map, key, .. } = change;
    let verb = change.action.verb();
    let values = match (&change.old, &change.value) {
        (Some(old), Some(new)) => format!("{} -> {}", quote(old), quote(new)),
        (Some(value), None) | (None, Some(value)) => quote(value),
        (None, None) => String::new(),
    };
    let origin = origin(&change.by, change.cause, change.covered.as_ref());
    format!("{verb} {key} in {map}: {values} ({origin})")
}

fn explain_kept(kept: &KeptKey) -> String {
    let KeptKey { map, key, .. } = kept;
    let mut by = kept.by.clone();
    if let Some(build) = &kept.build {
        by += &format!(", in the build of {build}");
    }
    let origin = origin(&by, kept.cause, kept.covered.as_ref());
    format!("kept {key} in {map}: {} ({origin})", quote(&kept.value))
}

/// Who asked for a key and, for a checksum, what it covers.
fn origin(by: &str, cause: Cause, covered: Option<&Covered>) -> String {
    let mut text = format!("by {by}");
    if cause == Cause::Live {
        text += ", from the running object";
    }
    if let Some(covered) = covered {
        if !covered.covers.is_empty() {
            text += &format!("; covers {}", covered.covers.join(", "));
        }
        if !covered.absent.is_empty() {
            text += &format!("; absent: {}", covered.absent.join(", "));
        }
    }
    text
}

fn explain_skipped(skipped: &SkippedKey) -> String {
    format!("skipped {}: {}", skipped.key, skipped.reason)
}

fn changed_resources(run: &Run) -> impl Iterator<Item = &ResourceOutcome> {
    let outcomes = run.outcomes.iter();
    outcomes.filter(|outcome| !outcome.changes.is_empty())
}

fn verdict(outcome: &ResourceOutcome) -> String {
    match outcome.skip {
        Some(skip) => format!("skipped: {}", skip.reason()),
        None if outcome.changes.is_empty() => "unchanged".to_owned(),
        None => "changed".to_owned(),
    }
}

/// Names the keys without their values, as in "added a, b in metadata.labels".
fn summarise(outcome: &ResourceOutcome) -> String {
    let mut keys_by_verb_and_map: IndexMap<_, Vec<&str>> = IndexMap::new();
    for change in &outcome.changes {
        let group = (change.action.verb(), &change.map);
        let keys = keys_by_verb_and_map.entry(group).or_default();
        keys.push(&change.key);
    }
    let mut parts = Vec::new();
    for ((verb, map), keys) in keys_by_verb_and_map {
        parts.push(format!("{verb} {} in {map}", keys.join(", ")));
    }
    parts.extend(outcome.skipped_keys.iter().map(explain_skipped));
    parts.join("; ")
}

fn about_resource(outcome: &ResourceOutcome, sources: &[Source], text: &str) -> String {
    let source = &sources[outcome.input];
    let line = source.line(outcome.offset);
    format!("{}:{line}: {}: {text}", source.name, outcome.id)
}

fn about_created(created: &Created, sources: &[Source]) -> String {
    format!("{}: {}: created", sources[created.input].name, created.id)
}

/// Quotes `value`, and cuts it short if it is long.
fn quote(value: &str) -> String {
    match value.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{:?}...", &value[..end]),
        None => format!("{value:?}"),
    }
}

fn escape_breaks(line: String) -> String {
    one_line(&line).into_owned()
}
