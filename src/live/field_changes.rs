//! How a deploy changes a running workload, apart from its annotations and labels.

use indexmap::IndexMap;

use super::comparison::{Comparison, Differences, Evidence, FieldPair, Merge};
use super::provenance::Additions;
use super::running_workload::RunningWorkload;
use super::tool::{Apply, Handling};
use super::{completions, mutable_fields};
use crate::diagnostic::Fault;
use crate::k8s::update::{self, Update, UpdateEffect};
use crate::k8s::{MetadataPath, Workload};

/// The names of the fields that a deploy changes.
#[derive(Default)]
pub struct FieldChanges {
    /// In the pod templates. For an operator that builds its pods, in the workload's spec.
    pub of_pods: Vec<String>,
    /// Those of the workload's spec that can never change.
    pub fixed: Vec<String>,
    /// The rest of that spec, if the tool's way of applying makes it matter.
    pub others: Vec<String>,
    /// Those on which server-side apply fails.
    pub conflicts: Vec<String>,
}

impl RunningWorkload<'_> {
    /// Those of `changes` that the API server refuses. `reaction` is what a change to the pods' metadata does.
    pub fn refused_fields(
        &self,
        new: &Workload<'_>,
        changes: &FieldChanges,
        reaction: UpdateEffect,
    ) -> Result<Vec<String>, Fault> {
        let tracked = self.provenance()?.at(&["spec"]);
        let mut refused = Vec::new();
        for field in &changes.of_pods {
            if reaction == UpdateEffect::Refused
                || mutable_fields::refuses_change(self, new, tracked, field)
            {
                refused.push(field.clone());
            }
        }
        refused.extend_from_slice(&changes.fixed);
        Ok(refused)
    }

    pub fn field_changes(
        &self,
        new: &Workload<'_>,
        evidence: Evidence,
    ) -> Result<FieldChanges, Fault> {
        let mut changes = FieldChanges::default();
        let of_pods = self.template_changes(new, self.apply, evidence)?;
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
            self.fixed_field_changes(new, specs, evidence),
        ] {
            changes.fixed.extend(fixed.changed);
            changes.conflicts.extend(fixed.conflicts);
        }

        let refuses_completions = self.refuses_completions(specs);
        if refuses_completions {
            changes.fixed.push("completions".to_owned());
        }

        let builds_pods = self.operator_builds_pods(new);
        let is_plain_patch = self.apply == Apply::ClientSide && self.handling == Handling::Updated;
        if builds_pods || !is_plain_patch {
            let mut others = self.other_spec_changes(new, specs, evidence);
            if refuses_completions {
                others.changed.shift_remove("completions");
            }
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
        let if_sent_whole = self.template_changes(new, Apply::Whole, Evidence::Likely)?;
        let mut doubtful = Vec::from_iter(if_sent_whole.changed);
        if self.record()?.is_none() {
            doubtful.extend(self.keys_only_running(new).iter().map(ToString::to_string));
        }
        Ok(doubtful)
    }

    /// The changes in the pod templates, apart from annotations and labels.
    fn template_changes(
        &self,
        new: &Workload<'_>,
        apply: Apply,
        evidence: Evidence,
    ) -> Result<Differences, Fault> {
        let provenance = self.provenance()?;
        let additions = if new.is_bare_pod() {
            Additions::Unowned
        } else {
            Additions::Known
        };
        let resource = &self.workload.resource;
        let of_specs = Comparison {
            tool: self.tool(),
            additions,
            evidence,
            compares_notation: resource.is("apps", "StatefulSet")
                || resource.is("apps", "DaemonSet"),
            is_skipped: &|_, _| false,
        };
        let of_metadata = Comparison {
            is_skipped: &|parent, name| {
                parent.is_empty() && matches!(name, "annotations" | "labels")
            },
            ..of_specs
        };
        let mut unmatched = IndexMap::new();
        for running in self.workload.pods() {
            unmatched.insert(&running.location.identity, &running.location);
        }

        let mut all = Differences::default();
        for pod in new.pods() {
            if pod.location.pod_spec().is_none() {
                continue;
            }
            let Some(running) = unmatched.swap_remove(&pod.location.identity) else {
                all.changed.insert(template_name(&pod.location));
                continue;
            };
            let found = of_specs.run(FieldPair {
                parent: "",
                name: "spec",
                new: pod.location.pod_spec(),
                running: running.pod_spec(),
                tracked: provenance.template_at(running).child("spec"),
                merge: Merge::By(apply),
            });
            all.changed.extend(found.changed);
            all.conflicts.extend(found.conflicts);
            if new.is_bare_pod() {
                continue;
            }

            let found = of_metadata.run(FieldPair {
                parent: "",
                name: "metadata",
                new: pod.location.holder(),
                running: running.holder(),
                tracked: provenance.metadata_at(running),
                merge: Merge::By(apply),
            });
            let in_metadata = |name| format!("metadata.{name}");
            all.changed
                .extend(found.changed.into_iter().map(in_metadata));
            all.conflicts
                .extend(found.conflicts.into_iter().map(in_metadata));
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
            evidence: Evidence::Likely,
            compares_notation: false,
            is_skipped: &|parent, name| match parent {
                "" => name != "selector",
                _ => self.is_added_label(new, parent, name),
            },
        };
        comparison.run(FieldPair {
            merge: Merge::Overwrite,
            ..specs
        })
    }

    /// The fields that can never change, apart from the selector.
    fn fixed_field_changes(
        &self,
        new: &Workload<'_>,
        specs: FieldPair<'_>,
        evidence: Evidence,
    ) -> Differences {
        let comparison = Comparison {
            tool: self.tool(),
            additions: Additions::Known,
            evidence,
            compares_notation: false,
            is_skipped: &|parent, name| match parent {
                "" => name == "selector" || !update::is_fixed(&self.workload.resource, name),
                _ => self.is_added_label(new, parent, name),
            },
        };
        comparison.run(specs)
    }

    fn refuses_completions(&self, specs: FieldPair<'_>) -> bool {
        match (specs.new, specs.running) {
            (Some(new), Some(running)) if self.workload.resource.is("batch", "Job") => {
                completions::is_refused(new, running, specs.tracked, self.apply)
            }
            _ => false,
        }
    }

    /// Whether a field is a label that kapp or the API server adds to a selector or a claim template.
    fn is_added_label(&self, new: &Workload<'_>, parent: &str, name: &str) -> bool {
        matches!(parent, "labels" | "matchLabels")
            && (self.is_kapps_label(name, new) || name.ends_with("controller-uid"))
    }

    /// What the other comparisons leave of the workload's spec.
    fn other_spec_changes(
        &self,
        new: &Workload<'_>,
        specs: FieldPair<'_>,
        evidence: Evidence,
    ) -> Differences {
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
            evidence,
            compares_notation: false,
            is_skipped: &is_skipped,
        };
        comparison.run(specs)
    }

    /// Whether an operator makes the pods' spec from the workload's own fields, as Prometheus's does.
    fn operator_builds_pods(&self, new: &Workload<'_>) -> bool {
        self.update == Update::Operator
            && !new.pods().is_empty()
            && new
                .pods()
                .iter()
                .all(|pod| pod.location.pod_spec().is_none())
    }
}

/// Such as `spec.workerGroupSpecs[name=gpu].template`.
fn template_name(metadata: &MetadataPath<'_>) -> String {
    metadata.identity.trim_end_matches(".metadata").to_owned()
}
