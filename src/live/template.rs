//! How a deploy changes a running workload, apart from its annotations and labels.

use std::collections::BTreeSet;

use super::counterpart::{Counterpart, Key};
use super::fields::{Comparison, Pair};
use super::provenance::{Additions, Place};
use super::tools::{Apply, Handling};
use crate::diagnostic::Fault;
use crate::k8s::update::{self, Effect, States};
use crate::k8s::{Field, Selector, Workload, keys};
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
    pub fn refused(&self, live: &Counterpart<'_>, reaction: Effect) -> Vec<String> {
        let is_refused =
            |field: &&String| reaction == Effect::Refused || live.update.refuses_field(&live.workload.resource, field);
        self.of_pods.iter().filter(is_refused).chain(&self.fixed).cloned().collect()
    }
}

impl Counterpart<'_> {
    /// What it does when `new` changes its pods' metadata, and how many pods that reaches.
    pub fn reaction(&self, new: &Workload<'_>) -> Result<(Effect, Option<u64>), Fault> {
        let (root, before) = (self.provenance()?.root(), self.workload.resource.node);
        let after = |path: &[&str]| {
            let stays = |_: &Node<'_>| {
                !path.iter().fold(root, |place, key| place.child(key)).is_removed(self.apply, Additions::Known)
            };
            new.resource.node.find(path).or_else(|| before.find(path).filter(stays))
        };
        let states = States { before, after: &after };
        Ok((self.update.effect(states), states.replicas_reached()))
    }

    /// Whether its tool sends it whole, without the fixed fields that the API server has added, which always fails.
    pub fn refuses_whole_object(&self, new: &Workload<'_>) -> bool {
        let running = &self.workload.resource;
        let has_own_selector = || new.resource.node.find_text(&["spec", "manualSelector"]) == Some("true");
        self.apply == Apply::Whole
            && !self.is_being_updated()
            && (running.is("", "Pod") || running.is("batch", "Job") && !has_own_selector())
    }

    /// Whether a tool that sends the whole object would do so for `podstamp/declared`.
    pub fn is_record_changed(&self, new: &Workload<'_>) -> bool {
        self.apply == Apply::Whole
            && self.workload.own.annotations.text(keys::DECLARED) != new.own.annotations.text(keys::DECLARED)
    }

    /// Those of `changed` that take the pods out of a running selector which the manifest leaves in place.
    pub fn leaving_selector(&self, new: &Workload<'_>, changed: &BTreeSet<Key>) -> Vec<Key> {
        let pods = new.pods().iter().filter(|pod| self.apply != Apply::Whole && pod.site.selector().is_none());
        let selectors = pods.filter_map(|pod| Some((pod, Selector::from_node(self.matching(pod)?.site.selector()?))));
        let failing = selectors.flat_map(|(pod, selector)| {
            Vec::from_iter(selector.failing_keys(|key| pod.labels.text(key)).map(|key| Key::new(Field::Labels, key)))
        });
        failing.filter(|key| changed.contains(key)).collect()
    }

    pub fn field_changes(&self, new: &Workload<'_>) -> Result<FieldChanges, Fault> {
        let (provenance, running, mut found) = (self.provenance()?, &self.workload.resource, FieldChanges::default());
        let mut conflicts = Vec::new();
        let mut compare = |[new, running]: [Option<Node<'_>>; 2],
                           place: Place<'_>,
                           apply,
                           additions,
                           skips: &dyn Fn(&str, &str) -> bool| {
            let mut comparison = Comparison::new(additions, skips, self.tool().edits_pods);
            comparison.maps(Pair { parent: "", name: "spec", new, running, place: place.child("spec"), apply });
            conflicts.extend(comparison.conflicts);
            Vec::from_iter(comparison.changed)
        };
        let apply = Some(self.apply);

        let additions = if new.is_bare_pod() { Additions::Unowned } else { Additions::Known };
        let with_spec = || new.pods().iter().filter(|pod| pod.site.pod_spec().is_some());
        for pod in with_spec() {
            let Some(own) = self.matching(pod) else {
                found.of_pods.push(pod.site.identity.trim_end_matches(".metadata").to_owned());
                continue;
            };
            let specs = [pod.site.pod_spec(), own.site.pod_spec()];
            found.of_pods.extend(compare(specs, provenance.above(&own.site, 1), apply, additions, &|_, _| false));
        }
        let kept: BTreeSet<_> = with_spec().map(|pod| &pod.site.identity).collect();
        for own in self
            .workload
            .pods()
            .iter()
            .filter(|own| own.site.pod_spec().is_some() && !kept.contains(&own.site.identity))
        {
            let is_removed = provenance.above(&own.site, 1).is_removed(self.apply, Additions::Known);
            found.of_pods.extend(is_removed.then(|| own.site.identity.trim_end_matches(".metadata").to_owned()));
        }

        if !new.is_bare_pod() {
            let (specs, root) = ([new.resource.node, running.node].map(|node| node.find(&["spec"])), provenance.root());
            let is_fixed = |name: &str| update::is_fixed(running, name);
            let only = |wanted: &dyn Fn(&str) -> bool| {
                let names = specs.into_iter().flatten().flat_map(|spec| spec.entries().into_keys());
                names.filter(|name| !wanted(name)).collect::<BTreeSet<_>>()
            };
            // A selector that the manifest states is taken whole, and one that it lacks is the API server's.
            if is_fixed("selector") && specs.iter().all(|spec| spec.and_then(|spec| spec.find(&["selector"])).is_some())
            {
                let others = only(&|name| name == "selector");
                let skips = |parent: &str, name: &str| match parent {
                    "matchLabels" => self.is_tools_label(name, new) || name.ends_with("controller-uid"),
                    _ => parent.is_empty() && others.contains(name),
                };
                found.fixed = compare(specs, root, None, Additions::Known, &skips);
            }
            let others = only(&|name| is_fixed(name) && name != "selector");
            let skips = |parent: &str, name: &str| parent.is_empty() && others.contains(name);
            found.fixed.extend(compare(specs, root, apply, Additions::Known, &skips));

            let builds_pods = !new.pods().is_empty() && kept.is_empty();
            if builds_pods || self.apply != Apply::ClientSide || self.handling != Handling::Updated {
                let skips = |parent: &str, name: &str| {
                    matches!(name, "annotations" | "labels" | "podAnnotations" | "selector")
                        || parent.is_empty() && is_fixed(name)
                        || !builds_pods && parent.to_ascii_lowercase().ends_with("template") && name == "spec"
                };
                found.others = compare(specs, root, apply, Additions::Unknown, &skips);
            }
            if builds_pods && self.update == update::Update::Operator {
                found.of_pods.extend(found.others.extract_if(.., |name| !name.ends_with("replicas")));
            }
        }
        found.conflicts = conflicts;
        Ok(found)
    }
}
