//! Tells which of the files that a walk found are not manifests, and so are passed by.

use indexmap::IndexMap;

use super::documents::{Bystander, Entry, Release};
use crate::diagnostic::{Diagnostic, Topic};
use crate::k8s::{KUSTOMIZE_GROUP, group_of};
use crate::release::parallel;
use crate::yaml::{Node, Problem};

impl Bystander {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NoResource => "it holds no resource",
            Self::ChartTemplate => "it is a chart's template",
        }
    }
}

/// A values file may have a `kind` too.
fn is_resource(root: Node<'_>) -> bool {
    let api_version = root.find_text(&["apiVersion"]);
    root.find_text(&["kind"]).is_some()
        && api_version.map_or(root.get("metadata").is_some(), |version| group_of(version) != KUSTOMIZE_GROUP)
}

/// Whether a document that does not parse has a resource's keys.
fn looks_like_resource(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes).replace(['"', '\'', '\u{feff}'], "");
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with(['#', '%']);
    let lines = || text.lines().map(|line| line.strip_prefix("---").unwrap_or(line)).filter(is_content);
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_key = |rest: &str| rest.trim_start().starts_with(':');
    let has = |key| text.split(key).skip(1).any(is_key);
    let first = lines().next().unwrap_or_default();
    let is_top_level_kind =
        |line: &str| indent(line) <= indent(first) && line.trim_start().strip_prefix("kind").is_some_and(is_key);
    let has_kind = if first.trim_start().starts_with('{') { has("kind") } else { lines().any(is_top_level_kind) };
    has_kind && (has("apiVersion") || has("metadata"))
}

fn may_be_resource(entry: &Entry<'_>) -> bool {
    match entry.plain_type() {
        Some((group, _)) => group != KUSTOMIZE_GROUP,
        None => match entry.document() {
            Ok(document) => document.root().is_some_and(is_resource),
            Err(_) => looks_like_resource(entry.bytes()),
        },
    }
}

impl Release<'_> {
    /// From now on, the found files that are no manifests are not taken for part of the release.
    pub fn set_bystanders_aside(&mut self) {
        if !self.sources.iter().any(|source| source.is_found) {
            return;
        }
        let inputs: Vec<_> = self.sources[..self.targets].iter().enumerate().collect();
        self.bystanders = parallel::map(&inputs, self.size(), |&(input, source)| {
            let entries = self.entries_of(input);
            if !source.is_found {
                None
            } else if source.chart.is_some() && entries.iter().any(|entry| entry.document().is_err()) {
                Some(Bystander::ChartTemplate)
            } else {
                (!entries.iter().any(may_be_resource)).then_some(Bystander::NoResource)
            }
        });
    }

    /// One for each chart whose templates are passed by.
    pub fn chart_notes(&self) -> Vec<Diagnostic> {
        let mut counts = IndexMap::<_, usize>::new();
        for (input, _) in self.bystanders().filter(|(_, why)| *why == Bystander::ChartTemplate) {
            *counts.entry(&self.sources[input].chart).or_default() += 1;
        }
        let note = |(chart, count): (&Option<String>, usize)| {
            let files = if count == 1 { "1 file is".to_owned() } else { format!("{count} files are") };
            let problem =
                Problem::new(format!("in this chart's templates, {files} not YAML until rendered, and passed by"));
            let notice = Topic::ChartTemplates.note(problem.help("to stamp a chart, use `helm template | podstamp`"));
            Diagnostic::from(notice).in_input(chart.as_deref().unwrap_or_default())
        };
        counts.into_iter().map(note).collect()
    }
}
