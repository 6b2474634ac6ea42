//! Lists what makes pods that podstamp cannot see, and says so in one message.

mod charts;
mod entry;
mod resources;

use indexmap::IndexSet;

pub use self::entry::{Unreached, UnreachedSort};
use crate::config::Config;
use crate::diagnostic::{Notice, Topic, counted, one_line};
use crate::stream::{InputDocument, Release};
use crate::yaml::Problem;

/// How many kinds of one sort get a line of advice. The report has all.
const MOST_KINDS: usize = 3;

/// What the inputs themselves show. `documents` are those that hold whole resources.
pub fn find<'d, 'r: 'd>(
    config: &Config,
    release: &Release<'_>,
    documents: impl Iterator<Item = &'d InputDocument<'r>>,
) -> Vec<Unreached> {
    let mut unreached = resources::find(config, documents, is_gate(config));
    unreached.extend(charts::find(release));
    unreached
}

fn is_gate(config: &Config) -> bool {
    config
        .rules
        .iter()
        .any(|rule| !rule.requirements.is_empty())
}

/// Sorts `unreached`, and sums it up.
pub fn summary(config: &Config, unreached: &mut [Unreached]) -> Option<Notice> {
    if unreached.is_empty() {
        return None;
    }
    unreached.sort_by_key(|entry| entry.sort);
    let by_sort = unreached.chunk_by(|a, b| a.sort == b.sort);
    let (counts, remedies): (Vec<_>, IndexSet<_>) = by_sort.map(describe).unzip();
    let verb = if is_gate(config) { "check" } else { "reach" };
    let message = format!("cannot {verb} the pods of {}", counts.join(", "));
    let help = format!(
        "{}\n--report lists each one",
        Vec::from_iter(remedies).join("\n")
    );
    let problem = Problem::new(message).help(help);
    if is_gate(config) {
        Some(Topic::Unreached.warning(problem))
    } else {
        Some(Topic::Unreached.note(problem))
    }
}

/// The count of `all`, which are of one sort, and what to do about them.
fn describe(all: &[Unreached]) -> (String, String) {
    use UnreachedSort::*;
    const BUILD: &str =
        "for a kustomization's charts and remote bases, use `kustomize build | podstamp`";
    let each = || {
        let line = |one: &Unreached| {
            Some(format!(
                "for kind {:?}, {}",
                one.resource.as_ref()?.kind,
                one.detail.as_ref()?
            ))
        };
        let lines: IndexSet<_> = all.iter().filter_map(line).collect();
        Vec::from_iter(lines.iter().take(MOST_KINDS).map(|line| one_line(line))).join("\n")
    };
    let count = |noun: &str, rest: &str| counted(all.len(), noun) + rest;
    match all[0].sort {
        HelmRelease => {
            (count("HelmRelease", ""), "for a HelmRelease, set the keys in its values, or use the webhook".into())
        }
        Application => (
            count("Argo CD Application", " with a chart"),
            "for Argo CD, run podstamp as a plugin, or use the webhook".into(),
        ),
        KustomizeChart => (count("chart", " in helmCharts"), BUILD.into()),
        RemoteBase => (count("remote base", ""), BUILD.into()),
        OutsidePaths => (
            count("workload", " outside the named paths"),
            "for a base, name its folder or its file too; a file that a generator reads is never edited".into(),
        ),
        Chart => (count("local chart", ""), "for a local chart, use `helm template | podstamp`".into()),
        NoTemplate => (count("resource", " with no pod template"), each()),
        UnknownKind => (count("resource", " of an unknown kind"), each()),
        MisspeltKind => (count("resource", " with a misspelt kind"), each()),
    }
}
