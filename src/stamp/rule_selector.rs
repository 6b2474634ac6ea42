//! Finds the rules that select a workload, and notices selections that match nothing.

use std::sync::atomic::{AtomicBool, Ordering};

use super::identity::WorkloadIdentity;
use super::rule_index::RuleIndex;
use super::subject::{FailedCondition, Subject};
use super::surroundings::Surroundings;
use crate::config::{self, Config, Reach, Rule, RuleSource, WorkloadPattern};
use crate::diagnostic::{Fault, Notice, Topic};
use crate::k8s::{Cause, Difference, Field, Requester, Resource, Workload};
use crate::yaml::Problem;

pub struct RuleSelector<'r> {
    config: &'r Config,
    index: RuleIndex<'r>,
    /// For each rule.
    states: Vec<RuleState>,
    /// Whether any rule changes or checks the workloads that it selects.
    pub any_acts: bool,
    has_seen_workload: Latch,
    /// For each `skip` pattern.
    has_skipped: Vec<Latch>,
}

struct RuleState {
    /// What the rule changes in the workloads that it selects, if anything.
    reach: Option<Reach>,
    has_selected: Latch,
    /// Whether `except` has left out a workload that the patterns and selectors match.
    has_excepted: Latch,
    /// Whether `when` has left out a workload.
    has_failed_condition: Latch,
    /// For each `only` pattern.
    has_matched: Vec<Latch>,
}

/// A flag that any thread may set, and that stays set.
#[derive(Default)]
struct Latch(AtomicBool);

impl Latch {
    fn many(count: usize) -> Vec<Self> {
        std::iter::repeat_with(Self::default).take(count).collect()
    }

    /// Reading first keeps threads from fighting over a flag that is long set.
    fn set(&self) {
        if !self.is_set() {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl RuleState {
    fn new(rule: &Rule) -> Self {
        let reaches = config::used_options(rule).map(|option| option.reach);
        Self {
            reach: reaches.filter(|&reach| reach != Reach::AllWorkloads).max(),
            has_selected: Latch::default(),
            has_excepted: Latch::default(),
            has_failed_condition: Latch::default(),
            has_matched: Latch::many(rule.selection.only.len()),
        }
    }

    /// Whether the rule's selection is likely to be a mistake. It is none if the exceptions take
    /// all that there is, as `--except job` does for an application that has only a Job.
    fn has_found_nothing(&self, rule: &Rule) -> bool {
        if self.has_selected.is_set() || rule.selection.has_only_exceptions() {
            return false;
        }
        self.has_failed_condition.is_set() || !self.has_excepted.is_set()
    }
}

impl<'r> RuleSelector<'r> {
    pub fn new(config: &'r Config) -> Self {
        let states: Vec<_> = config.rules.iter().map(RuleState::new).collect();
        Self {
            config,
            index: RuleIndex::new(config),
            any_acts: states.iter().any(|state| state.reach.is_some()),
            states,
            has_seen_workload: Latch::default(),
            has_skipped: Latch::many(config.skip.len()),
        }
    }

    /// Gives `subject` the rules that select it, with the labels that it has by now.
    /// `pods_that_meet` says for each pod, and at least once, whether the condition of a rule holds.
    pub fn select<'d>(
        &'d self,
        subject: &mut Subject<'d>,
        surroundings: &Surroundings<'_>,
        pods_that_meet: impl Fn(&'d Rule, &mut Subject<'d>) -> Result<Vec<bool>, Fault>,
    ) -> Result<(), Fault> {
        let resource = &subject.workload.resource;
        let identity = WorkloadIdentity::of(resource, self.config, surroundings);
        subject.is_named_by_skip = self.is_named_by_skip(&identity);
        if subject.is_named_by_skip
            || !self
                .config
                .kinds
                .is_workload(resource.group(), resource.kind)
        {
            return Ok(());
        }
        let labels = &subject.workload.own.labels;
        subject.rules = self.matching(&identity, &|key| labels.text(key));

        let mut conditional = subject.rules.clone();
        conditional.retain(|(_, rule)| rule.selection.when.is_some());
        for (rule_index, rule) in conditional {
            let mut verdicts = pods_that_meet(rule, subject)?;
            if let (Some(condition), Some(unknown)) = (&rule.selection.when, surroundings.unknown)
                && condition.facts().overlap(unknown.facts)
            {
                verdicts.fill(unknown.selects_in_doubt);
            }
            if !verdicts.contains(&true) {
                self.states[rule_index].has_failed_condition.set();
                subject
                    .rules
                    .retain(|(selected, _)| *selected != rule_index);
                continue;
            }
            self.states[rule_index].has_selected.set();
            for (pod, holds) in verdicts.into_iter().enumerate() {
                if !holds {
                    subject.failed_conditions.insert(FailedCondition {
                        rule: rule_index,
                        pod,
                    });
                }
            }
        }
        Ok(())
    }

    /// Whether `skip` leaves out `resource` as it is written.
    pub fn skips(&self, resource: &Resource<'_>) -> bool {
        !self.config.skip.is_empty()
            && self.is_named_by_skip(&WorkloadIdentity::as_written(resource, self.config))
    }

    fn is_named_by_skip(&self, identity: &WorkloadIdentity<'_>) -> bool {
        let mut is_named = false;
        for (pattern, has_skipped) in self.config.skip.iter().zip(&self.has_skipped) {
            if identity.is_excepted_by(pattern) {
                has_skipped.set();
                is_named = true;
            }
        }
        is_named
    }

    /// The rules that select `resource` as it is written, provided that their conditions hold.
    pub fn rules_for(&self, resource: &Resource<'_>) -> Vec<(usize, &'r Rule)> {
        let identity = WorkloadIdentity::as_written(resource, self.config);
        self.matching(&identity, &|key| resource.label(key))
    }

    /// The rules whose patterns and selectors match, in order, with their indexes.
    fn matching<'l>(
        &self,
        identity: &WorkloadIdentity<'_>,
        label: &dyn Fn(&str) -> Option<&'l str>,
    ) -> Vec<(usize, &'r Rule)> {
        self.has_seen_workload.set();
        let mut selected = Vec::new();
        for candidate in self.index.candidates(identity, label) {
            let rule = &self.config.rules[candidate.rule];
            let state = &self.states[candidate.rule];
            let selection = &rule.selection;
            if let Some(pattern) = candidate.pattern {
                if !identity.is_named_by(&selection.only[pattern]) {
                    continue;
                }
                state.has_matched[pattern].set();
            }
            if !selection
                .selector
                .iter()
                .all(|selector| identity.meets(selector, label))
            {
                continue;
            }
            if selection
                .except
                .iter()
                .any(|pattern| identity.is_excepted_by(pattern))
            {
                state.has_excepted.set();
                continue;
            }
            if selection.when.is_none() {
                state.has_selected.set();
            }
            selected.push((candidate.rule, rule));
        }
        selected.sort_by_key(|(index, _)| *index);
        selected.dedup_by_key(|(index, _)| *index);
        selected
    }

    /// `--except` limits only the flags, which surprises those who meant to leave the workload alone.
    pub fn note_if_excepted(&self, subject: &mut Subject<'_>) {
        let Some(flags) = self.config.rules.last() else {
            return;
        };
        if flags.source != RuleSource::Flags || flags.selection.except.is_empty() {
            return;
        }
        let identity = WorkloadIdentity::as_written(&subject.workload.resource, self.config);
        let mut exceptions = flags.selection.except.iter();
        let Some(pattern) = exceptions.find(|pattern| identity.is_excepted_by(pattern)) else {
            return;
        };
        let Some(changer) = marker_or_rule_that_changes(&subject.workload) else {
            return;
        };
        let pattern = &pattern.text;
        let message = format!("--except {pattern} limits only the flags, and {changer} changes it");
        let help = format!("to leave it out of the whole run, use --skip {pattern}");
        subject
            .notices
            .push(Topic::NotSkipped.note(Problem::new(message).help(help)));
    }

    pub fn has_seen_workload(&self) -> bool {
        self.has_seen_workload.is_set()
    }

    /// The most that `rules` change in a workload that they select.
    pub fn reach(&self, rules: &[(usize, &Rule)]) -> Option<Reach> {
        rules
            .iter()
            .filter_map(|(index, _)| self.states[*index].reach)
            .max()
    }

    /// The warnings that are due once the whole input has been seen.
    pub fn complaints<'t>(
        &self,
        input_types: impl Iterator<Item = (&'t str, &'t str)> + Clone,
    ) -> Vec<Notice> {
        let mut notices = Vec::new();
        for (pattern, has_skipped) in self.config.skip.iter().zip(&self.has_skipped) {
            if has_skipped.is_set() || self.names_a_kind_of_workload(pattern) {
                continue;
            }
            // It may also name what podstamp does not reach, such as a HelmRelease.
            if input_types
                .clone()
                .any(|(group, kind)| pattern.matches_kind(group, kind))
            {
                continue;
            }
            let message = format!(
                "skip {} names no kind of workload; write KIND or KIND/NAME",
                pattern.text
            );
            notices.push(Topic::UnknownKind.warning(Problem::new(message)));
        }
        for (rule, state) in self.config.rules.iter().zip(&self.states) {
            if !rule.selection.is_everything() {
                self.complain_of_selection(rule, state, &mut notices);
            }
        }
        notices
    }

    fn complain_of_selection(&self, rule: &Rule, state: &RuleState, notices: &mut Vec<Notice>) {
        let mut warn = |topic: Topic, message: String| {
            notices.push(topic.warning(rule.source.problem(message)));
        };
        if state.has_found_nothing(rule) {
            let selection = rule.describe_selection();
            warn(Topic::NoMatch, format!("{selection} selects no workload"));
        } else {
            for (pattern, has_matched) in rule.selection.only.iter().zip(&state.has_matched) {
                if !has_matched.is_set() {
                    let option = rule.source.option("only");
                    let message = format!("{option} {} matches no workload", pattern.text);
                    warn(Topic::NoMatch, message);
                }
            }
        }

        // An exception need not match in one input, but it must be able to match in some input.
        for pattern in &rule.selection.except {
            if !self.names_a_kind_of_workload(pattern) {
                let option = rule.source.option("except");
                let message = format!(
                    "{option} {} names no kind of workload; write KIND or KIND/NAME",
                    pattern.text
                );
                warn(Topic::UnknownKind, message);
            }
        }

        if state.reach.is_none() && rule.on_conflict.is_none() && self.any_acts {
            let selection = rule.describe_selection();
            let message = format!(
                "{selection} limits nothing, since a selection holds for its own rule only"
            );
            warn(Topic::IdleSelection, message);
        }
    }

    fn names_a_kind_of_workload(&self, pattern: &WorkloadPattern) -> bool {
        let mut kinds = self.config.kinds.all();
        kinds.any(|(group, kind)| pattern.matches_kind(group, kind))
    }
}

/// The first marker or rule of a config file that changes a key of `workload`.
fn marker_or_rule_that_changes<'d>(workload: &Workload<'d>) -> Option<Requester<'d>> {
    for metadata in workload.own_and_templates() {
        for field in Field::BOTH {
            for Difference { request, .. } in metadata.draft(field).differences() {
                let is_marker_or_rule =
                    matches!(request.by, Requester::Marker(_) | Requester::Line(..));
                if is_marker_or_rule && !matches!(request.cause, Cause::Live | Cause::Record) {
                    return Some(request.by);
                }
            }
        }
    }
    None
}
