//! How a deploy changes a running workload, apart from its annotations and labels.

use indexmap::IndexMap;

use super::comparison::{Comparison, Differences, FieldPair, Merge};
use super::provenance::Additions;
use super::running_workload::RunningWorkload;
use super::tool::{Apply, Handling};
use crate::diagnostic::Fault;
use crate::k8s::update::{self, Update, UpdateEffect};
use crate::k8s::{MetadataPath, Workload};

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
        let running = &live.workload.resource;
        let mut refused = Vec::new();
        for field in &self.of_pods {
            if reaction == UpdateEffect::Refused || live.update.refuses_field(running, field) {
                refused.push(field.clone());
            }
        }
        refused.extend_from_slice(&self.fixed);
        refused
    }
}

impl RunningWorkload<'_> {
    pub fn field_changes(&self, new: &Workload<'_>) -> Result<FieldChanges, Fault> {
        let mut changes = FieldChanges::default();
        let of_pods = self.pod_spec_changes(new, self.apply)?;
        changes.of_pods.extend(of_pods.changed);
        changes.conflicts.extend(of_pods.conflicts);
        if new.is_bare_pod() {
            return Ok(changes);
        }

        let specs = FieldPair {
            parent: "",
            name: "spec",
            new: new.resource.node.find(&["spec"]),
            running: self.workload.resource.node.find(&["spec"]),
            tracked: self.provenance()?.at(&["spec"]),
            merge: Merge::By(self.apply),
        };
        for fixed in [
            self.selector_changes(new, specs),
            self.fixed_field_changes(new, specs),
        ] {
            changes.fixed.extend(fixed.changed);
            changes.conflicts.extend(fixed.conflicts);
        }

        let builds_pods = self.operator_builds_pods(new);
        let is_plain_patch = self.apply == Apply::ClientSide && self.handling == Handling::Updated;
        if builds_pods || !is_plain_patch {
            let others = self.other_spec_changes(new, specs);
            changes.conflicts.extend(others.conflicts);
            for name in others.changed {
                if builds_pods && !name.ends_with("replicas") {
                    changes.of_pods.push(name);
                } else {
                    changes.others.push(name);
                }
            }
        }
        Ok(changes)
    }

    /// The fields and keys that only the running pods have, if nothing says whether the next release removes them.
    pub fn in_doubt(&self, new: &Workload<'_>) -> Result<Vec<String>, Fault> {
        if self.provenance()?.is_known() || self.apply == Apply::Whole {
            return Ok(Vec::new());
        }
        let mut doubtful = Vec::from_iter(self.pod_spec_changes(new, Apply::Whole)?.changed);
        if self.record()?.is_none() {
            doubtful.extend(self.keys_only_running(new).iter().map(ToString::to_string));
        }
        Ok(doubtful)
    }

    fn pod_spec_changes(&self, new: &Workload<'_>, apply: Apply) -> Result<Differences, Fault> {
        let provenance = self.provenance()?;
        let additions = if new.is_bare_pod() {
            Additions::Unowned
        } else {
            Additions::Known
        };
        let comparison = Comparison {
            tool: self.tool(),
            additions,
            is_skipped: &|_, _| false,
        };
        let mut unmatched = IndexMap::new();
        for running in self.workload.pods() {
            unmatched.insert(&running.site.identity, &running.site);
        }

        let mut all = Differences::default();
        for pod in new.pods() {
            if pod.site.pod_spec().is_none() {
                continue;
            }
            let Some(running) = unmatched.swap_remove(&pod.site.identity) else {
                all.changed.insert(template_name(&pod.site));
                continue;
            };
            let found = comparison.run(FieldPair {
                parent: "",
                name: "spec",
                new: pod.site.pod_spec(),
                running: running.pod_spec(),
                tracked: provenance.template_at(running).child("spec"),
                merge: Merge::By(apply),
            });
            all.changed.extend(found.changed);
            all.conflicts.extend(found.conflicts);
        }
        for running in unmatched.into_values() {
            let template = provenance.template_at(running);
            if running.pod_spec().is_some() && template.is_removed(apply, additions) {
                all.changed.insert(template_name(running));
            }
        }
        Ok(all)
    }

    /// A selector that the manifest states is taken whole, and one that it lacks is the API server's.
    fn selector_changes(&self, new: &Workload<'_>, specs: FieldPair<'_>) -> Differences {
        let running = &self.workload.resource;
        let selector = ["spec", "selector"];
        if !update::is_fixed(running, "selector")
            || new.resource.node.find(&selector).is_none()
            || running.node.find(&selector).is_none()
        {
            return Differences::default();
        }
        let comparison = Comparison {
            tool: self.tool(),
            additions: Additions::Known,
            is_skipped: &|parent, name| match parent {
                "" => name != "selector",
                _ => self.is_added_label(new, parent, name),
            },
        };
        comparison.run(FieldPair {
            merge: Merge::Replace,
            ..specs
        })
    }

    /// The fields that can never change, apart from the selector.
    fn fixed_field_changes(&self, new: &Workload<'_>, specs: FieldPair<'_>) -> Differences {
        let comparison = Comparison {
            tool: self.tool(),
            additions: Additions::Known,
            is_skipped: &|parent, name| match parent {
                "" => name == "selector" || !update::is_fixed(&self.workload.resource, name),
                _ => self.is_added_label(new, parent, name),
            },
        };
        comparison.run(specs)
    }

    /// Whether a field is a label that kapp or the API server adds to a selector or a claim template.
    fn is_added_label(&self, new: &Workload<'_>, parent: &str, name: &str) -> bool {
        matches!(parent, "labels" | "matchLabels")
            && (self.is_kapps_label(name, new) || name.ends_with("controller-uid"))
    }

    /// What the other comparisons leave of the workload's spec.
    fn other_spec_changes(&self, new: &Workload<'_>, specs: FieldPair<'_>) -> Differences {
        let builds_pods = self.operator_builds_pods(new);
        let is_skipped = |parent: &str, name: &str| match name {
            "annotations" | "labels" | "podAnnotations" | "selector" => true,
            _ if parent.is_empty() => update::is_fixed(&self.workload.resource, name),
            "spec" => !builds_pods && (parent == "template" || parent.ends_with("Template")),
            _ => false,
        };
        let comparison = Comparison {
            tool: self.tool(),
            additions: Additions::Unknown,
            is_skipped: &is_skipped,
        };
        comparison.run(specs)
    }

    /// Whether an operator makes the pods' spec from the workload's own fields, as Prometheus's does.
    fn operator_builds_pods(&self, new: &Workload<'_>) -> bool {
        self.update == Update::Operator
            && !new.pods().is_empty()
            && new.pods().iter().all(|pod| pod.site.pod_spec().is_none())
    }
}

/// Such as `spec.workerGroupSpecs[name=gpu].template`.
fn template_name(metadata: &MetadataPath<'_>) -> String {
    metadata.identity.trim_end_matches(".metadata").to_owned()
}
