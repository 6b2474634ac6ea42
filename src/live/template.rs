//! How a deploy changes a running workload, apart from its annotations and labels.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::fields::{Comparison, Pair};
use super::provenance::Additions;
use super::running_workload::{MetadataKey, RunningWorkload};
use super::tools::{Apply, Handling};
use crate::diagnostic::Fault;
use crate::k8s::update::{self, States, Update, UpdateEffect};
use crate::k8s::{Field, MetadataPath, Selector, Workload, keys};
use crate::yaml::Node;

/// The names of the fields that a deploy changes.
#[derive(Default)]
pub struct FieldChanges {
    /// In the pods' spec. For an operator that builds its pods, in the workload's.
    pub of_pods: Vec<String>,
    /// Those of the workload's spec that can never change.
    pub fixed: Vec<String>,
    /// The rest of that spec, if the tool's way of applying makes it matter.
    pub others: Vec<String>,
    /// Those on which server-side apply fails.
    pub conflicts: Vec<String>,
}

impl FieldChanges {
    /// Those that the API server refuses. `reaction` is what a change to the pods' metadata does.
    pub fn refused(&self, live: &RunningWorkload<'_>, reaction: UpdateEffect) -> Vec<String> {
        let is_refused = |field: &&String| {
            reaction == UpdateEffect::Refused
                || live.update.refuses_field(&live.workload.resource, field)
        };
        self.of_pods
            .iter()
            .filter(is_refused)
            .chain(&self.fixed)
            .cloned()
            .collect()
    }
}

impl RunningWorkload<'_> {
    /// What it does when `new` changes its pods' metadata, and how many pods that reaches.
    pub fn reaction(&self, new: &Workload<'_>) -> Result<(UpdateEffect, Option<u64>), Fault> {
        let (root, before) = (self.provenance()?.root(), self.workload.resource.node);
        let after = |path: &[&str]| {
            let stays = |_: &Node<'_>| {
                !path
                    .iter()
                    .fold(root, |place, key| place.child(key))
                    .is_removed(self.apply, Additions::Known)
            };
            new.resource
                .node
                .find(path)
                .or_else(|| before.find(path).filter(stays))
        };
        let states = States {
            before,
            after: &after,
        };
        Ok((self.update.effect(states), states.replicas_reached()))
    }

    /// Whether its tool sends it whole, without the fixed fields that the API server has added, which always fails.
    pub fn refuses_whole_object(&self, new: &Workload<'_>) -> bool {
        let running = &self.workload.resource;
        let has_own_selector =
            || new.resource.node.find_text(&["spec", "manualSelector"]) == Some("true");
        self.apply == Apply::Whole
            && !self.is_being_updated()
            && (running.is("", "Pod") || running.is("batch", "Job") && !has_own_selector())
    }

    /// Whether a tool that sends the whole object would do so for `podstamp/declared`.
    pub fn is_record_changed(&self, new: &Workload<'_>) -> bool {
        self.apply == Apply::Whole
            && self.workload.own.annotations.text(keys::DECLARED)
                != new.own.annotations.text(keys::DECLARED)
    }

    /// Those of `changed` that take the pods out of a running selector which the manifest leaves in place.
    pub fn leaving_selector(
        &self,
        new: &Workload<'_>,
        changed: &BTreeSet<MetadataKey>,
    ) -> Vec<MetadataKey> {
        let pods = new
            .pods()
            .iter()
            .filter(|pod| self.apply != Apply::Whole && pod.site.selector().is_none());
        let selectors = pods.filter_map(|pod| {
            Some((
                pod,
                Selector::from_node(self.matching(pod)?.site.selector()?),
            ))
        });
        let failing = selectors.flat_map(|(pod, selector)| {
            Vec::from_iter(
                selector
                    .failing_keys(|key| pod.labels.text(key))
                    .map(|key| MetadataKey::new(Field::Labels, key)),
            )
        });
        failing.filter(|key| changed.contains(key)).collect()
    }

    pub fn field_changes(&self, new: &Workload<'_>) -> Result<FieldChanges, Fault> {
        let mut conflicts = Vec::new();
        let mut of_pods = self.pod_spec_changes(new, self.apply, &mut conflicts)?;
        if new.is_bare_pod() {
            return Ok(FieldChanges {
                of_pods,
                conflicts,
                ..FieldChanges::default()
            });
        }
        let (running, root) = (&self.workload.resource, self.provenance()?.root());
        let specs = [&new.resource, running].map(|resource| resource.node.find(&["spec"]));
        let mut compare = |apply, additions, skips: &dyn Fn(&str, &str) -> bool| {
            self.compare(
                Pair::of_specs(specs, root, apply),
                additions,
                skips,
                &mut conflicts,
            )
        };
        // A selector that the manifest states is taken whole, and one that it lacks is the API server's.
        let has_selectors = specs
            .iter()
            .all(|spec| spec.and_then(|spec| spec.find(&["selector"])).is_some());
        let mut fixed = Vec::new();
        for is_selector in [true, false]
            .into_iter()
            .filter(|is_selector| has_selectors || !is_selector)
        {
            fixed.extend(compare(
                (!is_selector).then_some(self.apply),
                Additions::Known,
                &|parent, name| match parent {
                    "" => (name == "selector") != is_selector || !update::is_fixed(running, name),
                    "labels" | "matchLabels" => {
                        self.is_tools_label(name, new) || name.ends_with("controller-uid")
                    }
                    _ => false,
                },
            ));
        }

        let builds_pods = self.update == Update::Operator
            && !new.pods().is_empty()
            && with_spec(new).next().is_none();
        let mut others = Vec::new();
        if builds_pods || self.apply != Apply::ClientSide || self.handling != Handling::Updated {
            others = compare(Some(self.apply), Additions::Unknown, &|parent, name| {
                matches!(
                    name,
                    "annotations" | "labels" | "podAnnotations" | "selector"
                ) || parent.is_empty() && update::is_fixed(running, name)
                    || !builds_pods
                        && name == "spec"
                        && (parent == "template" || parent.ends_with("Template"))
            });
        }
        of_pods.extend(others.extract_if(.., |name| builds_pods && !name.ends_with("replicas")));
        Ok(FieldChanges {
            of_pods,
            fixed,
            others,
            conflicts,
        })
    }

    /// What only its pods have, if nothing says whether the next release will remove that.
    pub fn in_doubt(&self, new: &Workload<'_>) -> Result<Vec<String>, Fault> {
        if self.provenance()?.is_known() || self.apply == Apply::Whole {
            return Ok(Vec::new());
        }
        let mut doubtful = self.pod_spec_changes(new, Apply::Whole, &mut Vec::new())?;
        let has_record = self.record()?.is_some();
        for (pod, field) in new
            .pods()
            .iter()
            .flat_map(|pod| Field::BOTH.map(|field| (pod, field)))
            .filter(|_| !has_record)
        {
            let running = self
                .matching(pod)
                .into_iter()
                .flat_map(|own| own.draft(field).keys());
            let extra = running
                .filter(|key| !pod.draft(field).will_hold(key) && !keys::is_added_by_cluster(key));
            doubtful.extend(extra.map(|key| MetadataKey::new(field, key).to_string()));
        }
        Ok(doubtful)
    }

    fn pod_spec_changes(
        &self,
        new: &Workload<'_>,
        apply: Apply,
        conflicts: &mut Vec<String>,
    ) -> Result<Vec<String>, Fault> {
        let (provenance, mut changed) = (self.provenance()?, IndexSet::new());
        let additions = if new.is_bare_pod() {
            Additions::Unowned
        } else {
            Additions::Known
        };
        let name = |site: &MetadataPath<'_>| site.identity.trim_end_matches(".metadata").to_owned();
        let mut running: IndexMap<_, _> = self
            .workload
            .pods()
            .iter()
            .map(|own| (&own.site.identity, &own.site))
            .collect();
        for site in with_spec(new) {
            let Some(own) = running.swap_remove(&site.identity) else {
                changed.insert(name(site));
                continue;
            };
            let specs = Pair::of_specs(
                [site.pod_spec(), own.pod_spec()],
                provenance.above(own, 1),
                Some(apply),
            );
            changed.extend(self.compare(specs, additions, &|_, _| false, conflicts));
        }
        let is_removed = |own: &&MetadataPath<'_>| {
            own.pod_spec().is_some() && provenance.above(own, 1).is_removed(apply, additions)
        };
        changed.extend(running.into_values().filter(is_removed).map(name));
        Ok(Vec::from_iter(changed))
    }

    fn compare(
        &self,
        specs: Pair<'_>,
        additions: Additions,
        skips: &dyn Fn(&str, &str) -> bool,
        conflicts: &mut Vec<String>,
    ) -> Vec<String> {
        let mut comparison = Comparison::new(additions, skips, self.tool().edits_pods);
        comparison.maps(specs);
        conflicts.extend(comparison.conflicts);
        Vec::from_iter(comparison.changed)
    }
}

fn with_spec<'w, 'd>(workload: &'w Workload<'d>) -> impl Iterator<Item = &'w MetadataPath<'d>> {
    workload
        .pods()
        .iter()
        .map(|pod| &pod.site)
        .filter(|site| site.pod_spec().is_some())
}
