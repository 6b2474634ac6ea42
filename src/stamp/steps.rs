//! The steps that ask for keys, in their order.

use super::app::KeptnApp;
use super::assign::{Assigner, NAMING_LABELS};
use super::checksum::{ChecksumBasis, Checksums};
use super::copy::Copier;
use super::rule_selector::RuleSelector;
use super::subject::Subject;
use super::surroundings::Surroundings;
use super::{image_tags, keptn, mirror};
use crate::config::Config;
use crate::diagnostic::{Fault, Notice};
use crate::yaml::Problem;

/// Rules that change what selects them get this many rounds to come to rest.
const MOST_ROUNDS: usize = 8;

/// The steps that keep something for the whole run, such as compiled patterns or hashes.
pub struct Steps<'r> {
    config: &'r Config,
    assigner: Assigner<'r>,
    copier: Copier<'r>,
    checksums: Checksums,
}

/// What the steps found, besides the keys that they asked for.
#[derive(Default)]
pub struct StepResults<'d> {
    /// One for each pod template that is to get a checksum.
    pub checksums: Vec<ChecksumBasis<'d>>,
    pub app: Option<KeptnApp>,
}

impl<'r> Steps<'r> {
    pub fn new(config: &'r Config) -> Self {
        Self {
            config,
            assigner: Assigner::new(config),
            copier: Copier::new(config),
            checksums: Checksums::default(),
        }
    }

    fn run_once<'d>(
        &'d self,
        subject: &mut Subject<'d>,
        selector: &'d RuleSelector<'_>,
        surroundings: &Surroundings<'_>,
    ) -> Result<StepResults<'d>, Fault> {
        self.select_rules(subject, selector, surroundings)?;
        if subject.is_left_alone() {
            return Ok(StepResults::default());
        }

        // The workload's own metadata comes first, since markers and copies read it.
        subject.for_each_rule(|subject, _, rule| {
            self.assigner.on_workload(subject, rule, surroundings)
        })?;
        subject.read_new_markers()?;
        if subject.is_left_alone() {
            return Ok(StepResults::default());
        }

        self.copier.by_markers(subject)?;
        image_tags::by_marker(subject)?;
        subject.for_each_rule(|subject, index, rule| {
            self.copier.by_rule(subject, index, rule)?;
            image_tags::by_rule(subject, rule)?;
            if let (Some(values), Some(location)) =
                (surroundings.helm_values, surroundings.location)
            {
                values.by_rule(subject, location.address, index, rule);
            }
            self.assigner.on_pods(subject, rule, surroundings)
        })?;
        self.copier.refuse_conflicts(subject)?;

        // These derive from the combined result.
        let checksums = self.checksums.stamp(subject, surroundings.config_objects)?;
        let app = keptn::stamp(subject, surroundings.form)?;
        mirror::follow(self.config, subject)?;
        Ok(StepResults { checksums, app })
    }

    /// Runs the steps on their own result until nothing changes, so that a second run will change nothing either.
    pub fn run_until_at_rest<'d>(
        &'d self,
        subject: &mut Subject<'d>,
        selector: &'d RuleSelector<'_>,
        surroundings: &Surroundings<'_>,
    ) -> Result<StepResults<'d>, Fault> {
        let mut results = self.run_once(subject, selector, surroundings)?;
        if !may_read_its_own_result(subject) {
            return Ok(results);
        }
        for _ in 1..MOST_ROUNDS {
            let mut next = subject.for_next_round();
            let next_results = self.run_once(&mut next, selector, surroundings)?;
            let has_changed = subject.take_round(next);
            if !has_changed {
                return Ok(results);
            }
            results.update(next_results);
        }
        let message = "the rules keep changing the labels or markers by which they select it";
        let help = "do not let two rules undo each other with `target: workload`";
        Err(Problem::new(message).help(help).into())
    }

    pub fn select_rules<'d>(
        &'d self,
        subject: &mut Subject<'d>,
        selector: &'d RuleSelector<'_>,
        surroundings: &Surroundings<'_>,
    ) -> Result<(), Fault> {
        selector.select(subject, surroundings, |rule, subject| {
            self.assigner.pods_that_meet(rule, subject, surroundings)
        })
    }

    /// The warnings on patterns to copy that matched no key in the whole run.
    pub fn unmatched_patterns(&self) -> Vec<Notice> {
        self.copier.unmatched_patterns()
    }
}

impl StepResults<'_> {
    /// Takes on what a later round has found.
    fn update(&mut self, later: Self) {
        if !later.checksums.is_empty() {
            self.checksums = later.checksums;
        }
        if later.app.is_some() {
            self.app = later.app;
        }
    }
}

/// Selections, markers and copies read the workload's own metadata. Moves, Keptn and the choice of the main
/// container also depend on what the pods hold.
fn may_read_its_own_result(subject: &Subject<'_>) -> bool {
    let workload = &subject.workload;
    let mut changed_pod_labels = workload
        .pods()
        .iter()
        .flat_map(|pod| pod.labels.changed_keys());
    let mut rules = subject.rules.iter();
    workload.own.annotations.is_changed()
        || workload.own.labels.is_changed()
        || changed_pod_labels.any(|key| NAMING_LABELS.contains(&key))
        || subject.markers.moves_anything()
        || rules.any(|(_, rule)| rule.keptn || !rule.moves.is_empty())
}
