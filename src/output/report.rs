//! `--report`: the outcomes and messages of a run as JSON.

use serde::Serialize;

use crate::diagnostic::{Details, Diagnostic, ResourceId, Source};
use crate::k8s::ChangeKind;
use crate::live::{EarlierWorkload, UpdateEffect};
use crate::run::account::Unreached;
use crate::run::{KeyChange, ResourceOutcome, Run};
use crate::stamp::{KeptKey, Skip, SkippedKey};

const VERSION: u32 = 1;

pub fn of_run(run: &Run, messages: &[Diagnostic], sources: &[Source]) -> String {
    let mut report = Report::empty();
    for outcome in &run.outcomes {
        let source = &sources[outcome.input];
        report.resources.push(Entry::of_outcome(outcome, source));
    }
    for created in &run.created {
        let source = &sources[created.input];
        let entry = Entry::new(source, &created.id, Verdict::Created);
        report.resources.push(entry);
    }
    for message in messages {
        if message.is_note() {
            report.notes.push(&message.0);
        } else {
            report.warnings.push(&message.0);
        }
    }
    for failure in &run.failures {
        report.errors.push(&failure.diagnostic.0);
    }
    report.unreached = &run.account.unreached;
    report.gone = &run.gone;
    if run.is_gate {
        report.gate = Some(GateCounts {
            checked: run.account.checked,
            exempted: run.account.exempted,
        });
    }
    report.to_text()
}

pub fn of_failure(errors: &[Diagnostic]) -> String {
    let mut report = Report::empty();
    for error in errors {
        report.errors.push(&error.0);
    }
    report.to_text()
}

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    resources: Vec<Entry<'a>>,
    warnings: Vec<&'a Details>,
    notes: Vec<&'a Details>,
    errors: Vec<&'a Details>,
    unreached: &'a [Unreached],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    gone: &'a [EarlierWorkload],
    #[serde(skip_serializing_if = "Option::is_none")]
    gate: Option<GateCounts>,
}

#[derive(Serialize)]
struct GateCounts {
    checked: usize,
    exempted: usize,
}

impl Report<'_> {
    fn empty() -> Self {
        Self {
            version: VERSION,
            resources: Vec::new(),
            warnings: Vec::new(),
            notes: Vec::new(),
            errors: Vec::new(),
            unreached: &[],
            gone: &[],
            gate: None,
        }
    }

    fn to_text(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }
}

/// What the report says about one resource.
#[derive(Serialize)]
struct Entry<'a> {
    input: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(flatten)]
    id: &'a ResourceId,
    outcome: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    effect: Option<UpdateEffect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<&'static str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    fields: &'a [String],
    added: Vec<&'a KeyChange>,
    changed: Vec<&'a KeyChange>,
    removed: Vec<&'a KeyChange>,
    kept: &'a [KeptKey],
    skipped: &'a [SkippedKey],
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Changed,
    Unchanged,
    Skipped,
    Created,
}

impl<'a> Entry<'a> {
    fn new(source: &'a Source, id: &'a ResourceId, verdict: Verdict) -> Self {
        Self {
            input: &source.name,
            line: None,
            id,
            outcome: verdict,
            reason: None,
            effect: None,
            tool: None,
            fields: &[],
            added: Vec::new(),
            changed: Vec::new(),
            removed: Vec::new(),
            kept: &[],
            skipped: &[],
        }
    }

    fn of_outcome(outcome: &'a ResourceOutcome, source: &'a Source) -> Self {
        let verdict = match outcome.skip {
            Some(_) => Verdict::Skipped,
            None if outcome.changes.is_empty() => Verdict::Unchanged,
            None => Verdict::Changed,
        };
        let mut entry = Self::new(source, &outcome.id, verdict);
        entry.line = Some(source.line(outcome.offset));
        entry.reason = outcome.skip.map(Skip::reason);
        entry.kept = &outcome.kept_keys;
        entry.skipped = &outcome.skipped_keys;
        if let Some(forecast) = &outcome.forecast {
            entry.effect = Some(forecast.effect);
            entry.tool = forecast.tool;
            entry.fields = &forecast.fields;
        }
        for change in &outcome.changes {
            match change.action {
                ChangeKind::Added => entry.added.push(change),
                ChangeKind::Changed => entry.changed.push(change),
                ChangeKind::Removed => entry.removed.push(change),
            }
        }
        entry
    }
}
