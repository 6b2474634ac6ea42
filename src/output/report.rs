//! `--report`: the outcomes and messages of a run as JSON.

use serde::Serialize;

use crate::diagnostic::{Details, Diagnostic, ResourceId, Source};
use crate::k8s::ChangeKind;
use crate::live::UpdateEffect;
use crate::run::unreached::Unreached;
use crate::run::{KeyChange, ResourceOutcome, Run};
use crate::stamp::{Skip, SkippedKey};

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    resources: Vec<Entry<'a>>,
    warnings: Vec<&'a Details>,
    notes: Vec<&'a Details>,
    errors: Vec<&'a Details>,
    unreached: &'a [Unreached],
}

#[derive(Default, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Changed,
    Unchanged,
    Skipped,
    #[default]
    Created,
}

#[derive(Default, Serialize)]
struct Entry<'a> {
    input: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(flatten)]
    id: ResourceId,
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
    skipped: &'a [SkippedKey],
}

impl<'a> Entry<'a> {
    fn new(outcome: &'a ResourceOutcome, source: &'a Source) -> Self {
        let keys = |action| {
            outcome
                .changes
                .iter()
                .filter(|change| change.action == action)
                .collect()
        };
        Self {
            input: &source.name,
            line: Some(source.line(outcome.offset)),
            id: outcome.id.clone(),
            outcome: match outcome.skip {
                Some(_) => Verdict::Skipped,
                None if outcome.changes.is_empty() => Verdict::Unchanged,
                None => Verdict::Changed,
            },
            reason: outcome.skip.map(Skip::reason),
            effect: outcome.forecast.as_ref().map(|forecast| forecast.effect),
            tool: outcome.forecast.as_ref().and_then(|forecast| forecast.tool),
            fields: outcome
                .forecast
                .as_ref()
                .map_or(&[], |forecast| &forecast.fields),
            added: keys(ChangeKind::Added),
            changed: keys(ChangeKind::Changed),
            removed: keys(ChangeKind::Removed),
            skipped: &outcome.skipped_keys,
        }
    }
}

pub fn of_run(run: &Run, messages: &[Diagnostic], sources: &[Source]) -> String {
    let existing = run
        .outcomes
        .iter()
        .map(|outcome| Entry::new(outcome, &sources[outcome.input]));
    let created = run.created.iter().map(|created| Entry {
        input: &sources[created.input].name,
        id: created.id.clone(),
        ..Entry::default()
    });
    let messages = |notes| {
        messages
            .iter()
            .filter(|message| message.is_note() == notes)
            .map(|message| &*message.0)
            .collect()
    };
    Report {
        resources: existing.chain(created).collect(),
        warnings: messages(false),
        notes: messages(true),
        errors: run
            .failures
            .iter()
            .map(|failure| &*failure.diagnostic.0)
            .collect(),
        unreached: &run.unreached,
        ..Report::new()
    }
    .to_text()
}

pub fn of_failure(errors: &[Diagnostic]) -> String {
    Report {
        errors: errors.iter().map(|error| &*error.0).collect(),
        ..Report::new()
    }
    .to_text()
}

impl Report<'_> {
    fn new() -> Self {
        Self {
            version: 1,
            resources: Vec::new(),
            warnings: Vec::new(),
            notes: Vec::new(),
            errors: Vec::new(),
            unreached: &[],
        }
    }

    fn to_text(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }
}
