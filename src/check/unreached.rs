//! Lists what makes pods that podstamp cannot see, and says so in one message.

mod charts;
mod resources;

use indexmap::IndexSet;

use crate::diagnostic::{Topic, counted, one_line};
use crate::stamp::{Context, Findings, Unreached, UnreachedSort};
use crate::yaml::Problem;

/// How many kinds of one sort get a line of advice. The report has all.
const MOST_KINDS: usize = 3;

/// It runs at the end of a run in which flags or rules act. `findings` already has what the kustomizations bring.
pub fn report(
    Context {
        config, release, ..
    }: Context<'_>,
    findings: &mut Findings,
) {
    let is_gate = config
        .rules
        .iter()
        .any(|rule| !rule.requirements.is_empty());
    findings.unreached.extend(
        resources::find(config, release, is_gate)
            .into_iter()
            .chain(charts::find(release)),
    );
    findings.unreached.sort_by_key(|one| one.sort);
    if findings.unreached.is_empty() {
        return;
    }
    let (counts, remedies): (Vec<_>, IndexSet<_>) = findings
        .unreached
        .chunk_by(|a, b| a.sort == b.sort)
        .map(describe)
        .unzip();
    let verb = if is_gate { "check" } else { "reach" };
    let problem =
        Problem::new(format!("cannot {verb} the pods of {}", counts.join(", "))).help(format!(
            "{}\n--report lists each one",
            Vec::from_iter(remedies).join("\n")
        ));
    findings.messages.push(
        if is_gate {
            Topic::Unreached.warning(problem)
        } else {
            Topic::Unreached.note(problem)
        }
        .into(),
    );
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
