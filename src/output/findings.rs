//! `--check --format github` and `sarif`: each change and each failed requirement, at its place in
//! a file.

mod github;
mod sarif;

use std::collections::HashMap;

use super::outcomes::explain;
use crate::diagnostic::{Diagnostic, Position, Source, one_line};
use crate::k8s::Field;
use crate::run::{FailureKind, Run};

/// Workflow commands, which GitHub Actions turns into annotations.
pub fn github(run: &Run, sources: &[Source]) -> String {
    findings(run, sources).iter().map(github::command).collect()
}

/// A SARIF 2.1.0 log.
pub fn sarif(run: &Run, sources: &[Source]) -> String {
    format!("{:#}\n", sarif::log(&RULES, &findings(run, sources)))
}

/// A sort of finding. SARIF's consumers track alerts by the id, so it never changes.
struct Rule {
    id: &'static str,
    title: &'static str,
    help: &'static str,
}

const RULES: [Rule; 4] = [OUT_OF_DATE, REQUIRED_LABEL, REQUIRED_ANNOTATION, UNREACHED];

const OUT_OF_DATE: Rule = Rule {
    id: "out-of-date",
    title: "The manifest is out of date",
    help: "Run the same podstamp command with --in-place instead of --check and --format, and \
           commit the result.",
};
const REQUIRED_LABEL: Rule = Rule {
    id: "required-label",
    title: "A pod lacks a required label",
    help: "Put the label on the pod template, with a value that the requirement accepts.",
};
const REQUIRED_ANNOTATION: Rule = Rule {
    id: "required-annotation",
    title: "A pod lacks a required annotation",
    help: "Put the annotation on the pod template, with a value that the requirement accepts.",
};

const UNREACHED: Rule = Rule {
    id: "unreached",
    title: "Some pods cannot be checked",
    help: "Mend the cause, or check the pods another way and exempt them with --skip or --exclude.",
};

struct Finding {
    rule: Rule,
    file: String,
    position: Position,
    text: String,
}

fn findings(run: &Run, sources: &[Source]) -> Vec<Finding> {
    let mut findings = Findings::new(sources);
    for outcome in &run.outcomes {
        let source = &sources[outcome.input];
        for change in &outcome.changes {
            let text = format!("{}: a run would have {}", outcome.id, explain(change));
            let position = source.position(change.offset);
            findings.add(OUT_OF_DATE, &source.name, position, &text);
        }
    }
    for created in &run.created {
        let source = &sources[created.input];
        let last_line = source.line(source.bytes.len().saturating_sub(1));
        let text = format!("{}: a run would have created it", created.id);
        findings.add(OUT_OF_DATE, &source.name, start_of(last_line), &text);
    }
    for failure in &run.failures {
        let rule = match failure.kind {
            FailureKind::Requirement(Field::Labels) => REQUIRED_LABEL,
            FailureKind::Requirement(Field::Annotations) => REQUIRED_ANNOTATION,
            FailureKind::Unreached => UNREACHED,
        };
        findings.add_diagnostic(rule, &failure.diagnostic);
    }
    findings.list
}

fn start_of(line: usize) -> Position {
    Position { line, column: 1 }
}

struct Findings<'s> {
    /// GitHub wants a path from the root of the repository, wherever the command ran.
    files_by_input_name: HashMap<&'s str, String>,
    list: Vec<Finding>,
}

impl<'s> Findings<'s> {
    fn new(sources: &'s [Source]) -> Self {
        let mut files_by_input_name = HashMap::new();
        for source in sources {
            if let Some(file) = source.file() {
                files_by_input_name.insert(source.name.as_str(), file);
            }
        }
        Self {
            files_by_input_name,
            list: Vec::new(),
        }
    }

    fn add_diagnostic(&mut self, rule: Rule, diagnostic: &Diagnostic) {
        let details = &diagnostic.0;
        let input_name = details.input.as_deref().unwrap_or_default();
        let position = details.position.unwrap_or(start_of(1));
        let text = match &details.resource {
            Some(resource) => format!("{resource}: {}", diagnostic.summary()),
            None => diagnostic.summary(),
        };
        self.add(rule, input_name, position, &text);
    }

    fn add(&mut self, rule: Rule, input_name: &str, position: Position, text: &str) {
        let file = match self.files_by_input_name.get(input_name) {
            Some(file) => file.clone(),
            None => input_name.to_owned(),
        };
        self.list.push(Finding {
            rule,
            file,
            position,
            text: one_line(text).into_owned(),
        });
    }
}
