//! The one note on what is unreached, for a run that has no requirement.

use indexmap::IndexSet;

use super::unreached::{Unreached, UnreachedSort};
use crate::diagnostic::{Notice, Topic, counted, one_line};
use crate::yaml::Problem;

/// How many lines of advice one sort gets. The report has all.
const MOST_LINES_OF_ONE_SORT: usize = 3;

/// `unreached` is in the order of the sorts.
pub fn note(unreached: &[Unreached]) -> Option<Notice> {
    if unreached.is_empty() {
        return None;
    }
    let mut counts = Vec::new();
    let mut advice = IndexSet::new();
    for entries in unreached.chunk_by(|a, b| a.sort == b.sort) {
        let wording = wording(entries[0].sort);
        counts.push(counted(entries.len(), wording.noun) + wording.qualifier);
        match wording.advice {
            Some(line) => advice.extend([line.to_owned()]),
            None => advice.extend(advice_of_each(entries)),
        }
    }
    advice.insert("--report lists each one".to_owned());
    let problem = Problem::new(format!("cannot reach the pods of {}", counts.join(", ")));
    Some(Topic::Unreached.note(problem.help(Vec::from_iter(advice).join("\n"))))
}

fn advice_of_each(entries: &[Unreached]) -> Vec<String> {
    let mut lines = IndexSet::new();
    for entry in entries {
        let Some(detail) = &entry.detail else {
            continue;
        };
        lines.insert(match &entry.resource {
            Some(resource) => format!("for kind {:?}, {detail}", resource.kind),
            None => format!("for {}, {detail}", entry.input),
        });
    }
    let shown = lines.iter().take(MOST_LINES_OF_ONE_SORT);
    shown.map(|line| one_line(line).into_owned()).collect()
}

struct Wording {
    noun: &'static str,
    qualifier: &'static str,
    /// `None` if each entry has its own, in its `detail`.
    advice: Option<&'static str>,
}

fn wording(sort: UnreachedSort) -> Wording {
    const BUILD: &str =
        "for a kustomization's charts and remote bases, use `kustomize build | podstamp`";
    const WEBHOOK: &str = "for the pods of a deployer or an operator, use the webhook";
    let (noun, qualifier, advice) = match sort {
        UnreachedSort::HelmRelease => (
            "HelmRelease",
            "",
            Some("for a HelmRelease, set the keys in its values, or use the webhook"),
        ),
        UnreachedSort::Application => (
            "Argo CD Application",
            " with a chart",
            Some("for Argo CD, run podstamp as a plugin, or use the webhook"),
        ),
        UnreachedSort::Deployer => ("deployer", " of manifests from elsewhere", Some(WEBHOOK)),
        UnreachedSort::KustomizeChart => ("chart", " in helmCharts", Some(BUILD)),
        UnreachedSort::RemoteBase => ("remote base", "", Some(BUILD)),
        UnreachedSort::Reference => ("reference", " that cannot be followed", None),
        UnreachedSort::OutsidePaths => (
            "workload",
            " outside the named paths",
            Some(
                "for a base, name its folder or its file too; a file that a generator reads is never edited",
            ),
        ),
        UnreachedSort::LinkedFolder => {
            ("linked folder", "", Some("name a linked folder as a path"))
        }
        UnreachedSort::Submodule => (
            "empty submodule",
            "",
            Some("for a submodule, run `git submodule update --init`"),
        ),
        UnreachedSort::Chart => (
            "local chart",
            "",
            Some("for a local chart, use `helm template | podstamp`"),
        ),
        UnreachedSort::YttTemplate => (
            "ytt template",
            "",
            Some("for ytt's templates, use `ytt -f … | podstamp`"),
        ),
        UnreachedSort::Template => (
            "template",
            "",
            Some("for a template, render it and pipe the result to podstamp"),
        ),
        UnreachedSort::Operator => ("resource", " of an operator", Some(WEBHOOK)),
        UnreachedSort::NoTemplate => ("resource", " with a pod template missing", None),
        UnreachedSort::UnknownKind => ("resource", " of an unknown kind", None),
        UnreachedSort::MisspeltKind => ("resource", " with a misspelt kind", None),
        UnreachedSort::Unchecked => ("workload", " that cannot be checked", None),
    };
    Wording {
        noun,
        qualifier,
        advice,
    }
}
