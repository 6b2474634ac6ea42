//! Finds the rules that select a workload, and notices selections that match nothing.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use super::identity::WorkloadIdentity;
use crate::config::{self, Config, Reach, Rule, RuleSource, WorkloadPattern};
use crate::diagnostic::{Fault, Notice, Topic};
use crate::k8s::{Cause, Field, Requester, Resource};
use crate::stamp::{Built, Standpoint, Subject};
use crate::stream::{InputDocument, Release};
use crate::yaml::Problem;

/// A rule, and the index of one of its `only` patterns if it has any.
type Candidate = (usize, Option<usize>);

/// A fleet's config may have a rule for each workload, so rules are indexed by what they require.
#[derive(Default)]
struct Candidates<'r> {
    by_name: HashMap<&'r str, Vec<Candidate>>,
    by_namespace: HashMap<&'r str, Vec<Candidate>>,
    /// By key, then by value.
    by_label: HashMap<&'r str, HashMap<&'r str, Vec<Candidate>>>,
    others: Vec<Candidate>,
}

struct RuleState {
    /// What the rule changes in the workloads that it selects, if anything.
    reach: Option<Reach>,
    has_selected: AtomicBool,
    /// For each `only` pattern.
    has_matched: Vec<AtomicBool>,
}

pub struct RuleSelector<'r> {
    config: &'r Config,
    candidates: Candidates<'r>,
    states: Vec<RuleState>,
    /// Whether any rule changes the workloads that it selects.
    pub any_acts: bool,
    has_seen_workload: AtomicBool,
    /// For each `skip` pattern.
    has_skipped: Vec<AtomicBool>,
}

/// Loading first keeps threads from fighting over a flag that is long set.
fn raise(flag: &AtomicBool) {
    if !flag.load(Ordering::Relaxed) {
        flag.store(true, Ordering::Relaxed);
    }
}

impl<'r> RuleSelector<'r> {
    pub fn new(config: &'r Config) -> Self {
        let (mut candidates, mut states) = (Candidates::default(), Vec::new());
        for (index, rule) in config.rules.iter().enumerate() {
            let selection = &rule.selection;
            for (at, pattern) in selection.only.iter().enumerate() {
                let list = match pattern.literals() {
                    (_, Some(name)) => candidates.by_name.entry(name).or_default(),
                    (Some(namespace), None) => {
                        candidates.by_namespace.entry(namespace).or_default()
                    }
                    (None, None) => &mut candidates.others,
                };
                list.push((index, Some(at)));
            }
            if selection.only.is_empty() {
                let list = match selection
                    .selector
                    .iter()
                    .find_map(|selector| selector.required_label())
                {
                    Some((key, value)) => candidates
                        .by_label
                        .entry(key)
                        .or_default()
                        .entry(value)
                        .or_default(),
                    None => &mut candidates.others,
                };
                list.push((index, None));
            }
            states.push(RuleState {
                reach: config::needs(rule)
                    .map(|(.., reach)| reach)
                    .filter(|&reach| reach != Reach::AllWorkloads)
                    .max(),
                has_selected: false.into(),
                has_matched: selection.only.iter().map(|_| false.into()).collect(),
            });
        }
        Self {
            config,
            candidates,
            any_acts: states.iter().any(|state| state.reach.is_some()),
            states,
            has_seen_workload: false.into(),
            has_skipped: config.skip.iter().map(|_| false.into()).collect(),
        }
    }

    /// Whether `skip` leaves out `resource` as it is written.
    pub fn skips(&self, resource: &Resource<'_>) -> bool {
        self.is_skipped(&WorkloadIdentity::of(
            resource,
            Standpoint::File,
            self.config,
        ))
    }

    fn is_skipped(&self, identity: &WorkloadIdentity<'_>) -> bool {
        let patterns = self.config.skip.iter().zip(&self.has_skipped);
        patterns
            .filter(|(pattern, _)| identity.is_excepted_by(pattern))
            .map(|(_, flag)| raise(flag))
            .count()
            > 0
    }

    /// The rules that select `resource` as it is written, if their conditions hold.
    pub fn rules_for(&self, resource: &Resource<'_>) -> Vec<(usize, &'r Rule)> {
        self.matching(
            &WorkloadIdentity::of(resource, Standpoint::File, self.config),
            &|key| resource.label(key),
        )
    }

    /// Gives `subject` the rules that select it, with the labels that it has by now.
    /// `pods_that_meet` says for each pod, and at least once, whether the condition of a rule holds.
    pub fn select<'d>(
        &'d self,
        subject: &mut Subject<'d>,
        pods_that_meet: impl Fn(&'d Rule, &mut Subject<'d>) -> Result<Vec<bool>, Fault>,
    ) -> Result<(), Fault> {
        let (resource, labels) = (&subject.workload.resource, &subject.workload.own.labels);
        let identity = WorkloadIdentity::of(resource, subject.standpoint, self.config);
        let built = if let Standpoint::Build(built) = subject.standpoint {
            Some(built)
        } else {
            None
        };
        subject.is_skipped = self.is_skipped(&identity);
        if subject.is_skipped
            || !self
                .config
                .kinds
                .is_workload(resource.group(), resource.kind)
        {
            return Ok(());
        }
        subject.rules = self.matching(&identity, &|key| labels.text(key));
        let conditional: Vec<_> = subject
            .rules
            .iter()
            .copied()
            .filter(|(_, rule)| rule.selection.when.is_some())
            .collect();
        for (index, rule) in conditional {
            let mut verdicts = pods_that_meet(rule, subject)?;
            let is_unsure = |built: &Built<'_>| {
                rule.selection
                    .when
                    .iter()
                    .any(|when| when.facts().overlap(built.unsure.facts))
            };
            built
                .filter(is_unsure)
                .into_iter()
                .for_each(|built| verdicts.fill(built.selects_in_doubt));
            if verdicts.contains(&true) {
                raise(&self.states[index].has_selected);
                subject.passed_over.extend(
                    (0..verdicts.len())
                        .filter(|&pod| !verdicts[pod])
                        .map(|pod| (index, pod)),
                );
            } else {
                subject.rules.retain(|(selected, _)| *selected != index);
            }
        }
        Ok(())
    }

    /// In order, with their indexes.
    fn matching<'l>(
        &self,
        identity: &WorkloadIdentity<'_>,
        label: &dyn Fn(&str) -> Option<&'l str>,
    ) -> Vec<(usize, &'r Rule)> {
        raise(&self.has_seen_workload);
        let Candidates {
            by_name,
            by_namespace,
            by_label,
            others,
        } = &self.candidates;
        let mut lists = vec![others];
        for (index, text) in identity
            .names
            .iter()
            .map(|name| (by_name, name))
            .chain([(by_namespace, &identity.namespace)])
        {
            match text {
                Some(text) => lists.extend(index.get(text)),
                None => lists.extend(index.values()),
            }
        }
        for (key, by_value) in by_label {
            match identity.is_unsure_of_label(key) {
                true => lists.extend(by_value.values()),
                false => lists.extend(label(key).and_then(|value| by_value.get(value))),
            }
        }

        let mut selected = Vec::new();
        for &(index, pattern) in lists.into_iter().flatten() {
            let (rule, state) = (&self.config.rules[index], &self.states[index]);
            let selection = &rule.selection;
            if let Some(pattern) = pattern {
                if !identity.is_named_by(&selection.only[pattern]) {
                    continue;
                }
                raise(&state.has_matched[pattern]);
            }
            if !selection
                .except
                .iter()
                .any(|one| identity.is_excepted_by(one))
                && selection
                    .selector
                    .iter()
                    .all(|one| identity.meets(one, label))
            {
                if selection.when.is_none() {
                    raise(&state.has_selected);
                }
                selected.push((index, rule));
            }
        }
        selected.sort_by_key(|(index, _)| *index);
        selected.dedup_by_key(|(index, _)| *index);
        selected
    }

    /// `--except` limits only the flags, which surprises those who meant to leave the workload alone.
    pub fn note_if_excepted(
        &self,
        Subject {
            workload, notices, ..
        }: &mut Subject<'_>,
    ) {
        let Some(flags) = self
            .config
            .rules
            .last()
            .filter(|rule| rule.source == RuleSource::Flags)
        else {
            return;
        };
        let identity = WorkloadIdentity::of(&workload.resource, Standpoint::File, self.config);
        let Some(pattern) = flags
            .selection
            .except
            .iter()
            .find(|pattern| identity.is_excepted_by(pattern))
        else {
            return;
        };
        let drafts = workload
            .everywhere()
            .flat_map(|template| Field::BOTH.map(|field| template.draft(field)));
        let changer = drafts
            .flat_map(|draft| draft.differences())
            .map(|(.., request)| request)
            .find(|request| {
                matches!(request.by, Requester::Marker(_) | Requester::Line(..))
                    && !matches!(request.cause, Cause::Live | Cause::Record)
            });
        notices.extend(changer.map(|request| {
            let problem = Problem::new(format!(
                "--except {} limits only the flags, and {} changes it",
                pattern.text, request.by
            ));
            Topic::NotSkipped.note(problem.help(format!(
                "to leave it out of the whole run, use --skip {}",
                pattern.text
            )))
        }));
    }

    pub fn has_seen_workload(&self) -> bool {
        self.has_seen_workload.load(Ordering::Relaxed)
    }

    /// The most that `rules` change in a workload that they select.
    pub fn reach(&self, rules: &[(usize, &Rule)]) -> Option<Reach> {
        rules
            .iter()
            .filter_map(|(index, _)| self.states[*index].reach)
            .max()
    }

    /// The warnings that are due once the whole input has been seen.
    pub fn complaints(&self, release: &Release<'_>) -> Vec<Notice> {
        let mut notices = Vec::new();
        let names_a_kind = |pattern: &WorkloadPattern| {
            self.config
                .kinds
                .all()
                .any(|(group, kind)| pattern.matches_kind(group, kind))
        };
        for (pattern, has_skipped) in self.config.skip.iter().zip(&self.has_skipped) {
            // It may also name what podstamp does not reach, such as a HelmRelease.
            let is_in_input = || {
                release
                    .entries()
                    .iter()
                    .filter_map(InputDocument::plain_type)
                    .any(|(group, kind)| pattern.matches_kind(group, kind))
            };
            if !(has_skipped.load(Ordering::Relaxed) || names_a_kind(pattern) || is_in_input()) {
                let message = format!(
                    "skip {} names no kind of workload; write KIND or KIND/NAME",
                    pattern.text
                );
                notices.push(Topic::UnknownKind.warning(Problem::new(message)));
            }
        }
        for (rule, state) in self
            .config
            .rules
            .iter()
            .zip(&self.states)
            .filter(|(rule, _)| !rule.selection.is_everything())
        {
            let mut warn =
                |topic: Topic, message| notices.push(topic.warning(rule.source.problem(message)));
            let option = |key| rule.source.option(key);
            if state.has_selected.load(Ordering::Relaxed) {
                let patterns = rule.selection.only.iter().zip(&state.has_matched);
                for (pattern, _) in
                    patterns.filter(|(_, has_matched)| !has_matched.load(Ordering::Relaxed))
                {
                    warn(
                        Topic::NoMatch,
                        format!("{} {} matches no workload", option("only"), pattern.text),
                    );
                }
            } else {
                warn(
                    Topic::NoMatch,
                    format!("{} selects no workload", rule.describe_selection()),
                );
            }
            // An exception need not match in one input, but it must be able to match in some input.
            for pattern in &rule.selection.except {
                if !names_a_kind(pattern) {
                    let (option, text) = (option("except"), &pattern.text);
                    warn(
                        Topic::UnknownKind,
                        format!(
                            "{option} {text} names no kind of workload; write KIND or KIND/NAME"
                        ),
                    );
                }
            }
            if state.reach.is_none() && rule.on_conflict.is_none() && self.any_acts {
                let selection = rule.describe_selection();
                warn(
                    Topic::IdleSelection,
                    format!(
                        "{selection} limits nothing, since a selection holds for its own rule only"
                    ),
                );
            }
        }
        notices
    }
}
