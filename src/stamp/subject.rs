//! One workload on its way through the steps.

use std::collections::BTreeSet;

use super::markers::Markers;
use super::stamped::{Skip, SkippedKey};
use crate::config::Rule;
use crate::diagnostic::{Fault, Notice};
use crate::k8s::{Field, Workload};
use crate::yaml::Problem;

#[derive(Clone)]
pub struct Subject<'d> {
    pub workload: Workload<'d>,
    pub markers: Markers,
    /// The rules that select it, each with its index in the config.
    pub rules: Vec<(usize, &'d Rule)>,
    pub notices: Vec<Notice>,
    pub skipped_keys: Vec<SkippedKey>,
    /// The reason to give if it ends up unchanged.
    pub(super) skip: Option<Skip>,
    /// `--skip` or a config's `skip` names it.
    pub(super) is_named_by_skip: bool,
    pub(super) failed_conditions: BTreeSet<FailedCondition>,
}

/// A pod template for which the `when` of a rule is false, though it is true for another of the same workload.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FailedCondition {
    pub rule: usize,
    pub pod: usize,
}

impl<'d> Subject<'d> {
    pub fn new(workload: Workload<'d>, markers: Markers) -> Self {
        Self {
            workload,
            markers,
            rules: Vec::new(),
            notices: Vec::new(),
            skipped_keys: Vec::new(),
            skip: None,
            is_named_by_skip: false,
            failed_conditions: BTreeSet::new(),
        }
    }

    pub fn is_left_alone(&self) -> bool {
        self.is_named_by_skip || self.markers.skip
    }

    /// The rules that apply to the pod template with this index.
    pub fn rules_of_pod(&self, pod: usize) -> impl Iterator<Item = &'d Rule> {
        let applies = move |rule: usize| {
            !self
                .failed_conditions
                .contains(&FailedCondition { rule, pod })
        };
        self.rules
            .iter()
            .filter(move |(index, _)| applies(*index))
            .map(|(_, rule)| *rule)
    }

    /// Calls `apply` with each rule and its index in the config, while just the pods of that rule are chosen.
    pub fn for_each_rule(
        &mut self,
        mut apply: impl FnMut(&mut Self, usize, &'d Rule) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        for position in 0..self.rules.len() {
            let (rule_index, rule) = self.rules[position];
            for (pod_index, pod) in self.workload.pods_mut().iter_mut().enumerate() {
                let failure = FailedCondition {
                    rule: rule_index,
                    pod: pod_index,
                };
                pod.is_chosen = !self.failed_conditions.contains(&failure);
            }
            apply(self, rule_index, rule)?;
        }
        for pod in self.workload.pods_mut() {
            pod.is_chosen = true;
        }
        Ok(())
    }

    /// Obeys the markers that rules have set or removed.
    pub fn read_new_markers(&mut self) -> Result<(), Problem> {
        if let Some(markers) = Markers::as_changed(&self.workload, &mut self.notices)? {
            self.markers = markers;
        }
        Ok(())
    }

    /// The workload with this round's changes applied.
    pub fn for_next_round(&self) -> Self {
        let mut next = Self::new(self.workload.clone(), self.markers.clone());
        for metadata in next.workload.own_and_templates_mut() {
            for field in Field::BOTH {
                metadata.draft_mut(field).start_later_round();
            }
        }
        next
    }

    /// Takes on what another round has done. Returns whether that changed any value.
    pub fn take_round(&mut self, next: Self) -> bool {
        let has_changed = !has_same_keys(&self.workload, &next.workload);

        let is_new = |rule: usize| self.rules.iter().all(|(known, _)| *known != rule);
        let new_failures = next
            .failed_conditions
            .into_iter()
            .filter(|failure| is_new(failure.rule));
        self.failed_conditions.extend(new_failures);
        let mut new_rules = next.rules;
        new_rules.retain(|(index, _)| is_new(*index));

        if has_changed || !new_rules.is_empty() {
            self.notices.extend(next.notices);
        }
        self.rules.extend(new_rules);
        self.rules.sort_by_key(|(index, _)| *index);
        if has_changed {
            self.workload = next.workload;
            self.markers = next.markers;
        }
        has_changed
    }
}

/// Compares two states of one workload.
fn has_same_keys<'d>(earlier: &Workload<'d>, later: &Workload<'d>) -> bool {
    for (old, new) in earlier.own_and_templates().zip(later.own_and_templates()) {
        for field in Field::BOTH {
            if !old.draft(field).equals(new.draft(field)) {
                return false;
            }
        }
    }
    true
}
