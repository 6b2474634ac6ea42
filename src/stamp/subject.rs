//! One workload on its way through the steps.

use std::collections::BTreeSet;

use serde::Serialize;

use super::app::App;
use super::built::Standpoint;
use super::markers::Markers;
use crate::config::Rule;
use crate::diagnostic::{Fault, Notice};
use crate::k8s::{Field, Requester, Store, Workload};
use crate::live::MetadataKey;
use crate::repository::kustomize::Blame;
use crate::stream::Address;
use crate::yaml::Problem;

#[derive(Clone)]
pub struct Subject<'d> {
    pub workload: Workload<'d>,
    /// Where its file has it.
    pub address: Address,
    pub standpoint: Standpoint<'d>,
    pub markers: Markers,
    /// `--skip` names it.
    pub is_skipped: bool,
    /// The rules that select it, each with its place in the config.
    pub rules: Vec<(usize, &'d Rule)>,
    /// The places of a rule and of a pod, for each pod that fails the condition of one of `rules`.
    pub passed_over: BTreeSet<(usize, usize)>,
    pub notices: Vec<Notice>,
    pub unmet: Vec<Unmet>,
    pub skipped_keys: Vec<SkippedKey>,
    pub config_use: ConfigUse<'d>,
    /// Its Keptn app, if a rule asks for that.
    pub app: Option<App>,
    /// The keys that are left as the running workload has them.
    pub held: BTreeSet<MetadataKey>,
}

/// What a workload's checksums rest on.
#[derive(Clone, Default)]
pub struct ConfigUse<'d> {
    /// The site of each pod that is to get one, who asks, and why the pod may get other data than the files have.
    pub asked: Vec<(String, Requester<'d>, Vec<Blame>)>,
    /// The ConfigMaps and Secrets that count, whether or not the release holds them.
    pub names: Vec<(Store, String)>,
    pub covered: Vec<Address>,
}

/// A requirement that a pod fails.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Unmet {
    pub field: Field,
    pub problem: Problem,
}

/// A key that was asked for and not written.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct SkippedKey {
    pub key: String,
    pub reason: &'static str,
}

impl SkippedKey {
    pub fn new(key: &str, reason: &'static str) -> Self {
        Self {
            key: key.to_owned(),
            reason,
        }
    }
}

impl<'d> Subject<'d> {
    pub fn new(
        workload: Workload<'d>,
        address: Address,
        markers: Markers,
        notices: Vec<Notice>,
    ) -> Self {
        let (
            is_skipped,
            rules,
            passed_over,
            unmet,
            skipped_keys,
            config_use,
            app,
            standpoint,
            held,
        ) = Default::default();
        Self {
            workload,
            address,
            markers,
            is_skipped,
            rules,
            passed_over,
            notices,
            unmet,
            skipped_keys,
            config_use,
            app,
            standpoint,
            held,
        }
    }

    /// The index of its input.
    pub fn input(&self) -> usize {
        self.address.input
    }

    pub fn is_left_alone(&self) -> bool {
        self.is_skipped || self.markers.skip
    }

    /// The rules that apply to the pod at this place.
    pub fn rules_of_pod(&self, pod: usize) -> impl Iterator<Item = &'d Rule> {
        self.rules
            .iter()
            .filter(move |(rule, _)| !self.passed_over.contains(&(*rule, pod)))
            .map(|(_, rule)| *rule)
    }

    /// Calls `apply` with each rule and its place in the config, while just the pods of that rule are chosen.
    pub fn for_each_rule(
        &mut self,
        mut apply: impl FnMut(&mut Self, usize, &'d Rule) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        for at in 0..self.rules.len() {
            let (index, rule) = self.rules[at];
            for (place, pod) in self.workload.pods_mut().iter_mut().enumerate() {
                pod.is_chosen = !self.passed_over.contains(&(index, place));
            }
            apply(self, index, rule)?;
        }
        self.workload
            .pods_mut()
            .iter_mut()
            .for_each(|pod| pod.is_chosen = true);
        Ok(())
    }

    /// Obeys the markers that rules have set or removed.
    pub fn read_new_markers(&mut self) -> Result<(), Problem> {
        if let Some(markers) = Markers::as_changed(&self.workload, &mut self.notices)? {
            self.markers = markers;
        }
        Ok(())
    }

    /// It as a second run would find it.
    pub fn for_next_round(&self) -> Self {
        let mut next = Self::new(
            self.workload.clone(),
            self.address,
            self.markers.clone(),
            Vec::new(),
        );
        next.standpoint = self.standpoint;
        for template in next.workload.everywhere_mut() {
            Field::BOTH
                .into_iter()
                .for_each(|field| template.draft_mut(field).settle());
        }
        next
    }

    /// Takes on what another round has done. Returns whether that changed any value.
    pub fn take_round(&mut self, next: Self) -> bool {
        let mut pairs = self.workload.everywhere().zip(next.workload.everywhere());
        let differs = pairs.any(|(old, new)| {
            Field::BOTH
                .iter()
                .any(|&field| !old.draft(field).equals(new.draft(field)))
        });
        drop(pairs);
        let is_new = |index: &usize| self.rules.iter().all(|(known, _)| known != index);
        self.passed_over.extend(
            next.passed_over
                .into_iter()
                .filter(|(index, _)| is_new(index)),
        );
        let new_rules: Vec<_> = next
            .rules
            .into_iter()
            .filter(|(index, _)| is_new(index))
            .collect();
        if differs || !new_rules.is_empty() {
            self.notices.extend(next.notices);
        }
        self.rules.extend(new_rules);
        self.rules.sort_by_key(|(index, _)| *index);
        if differs {
            self.app = next.app.or(self.app.take());
            (self.workload, self.markers) = (next.workload, next.markers);
            self.config_use = if !next.config_use.asked.is_empty() {
                next.config_use
            } else {
                std::mem::take(&mut self.config_use)
            };
        }
        differs
    }
}
