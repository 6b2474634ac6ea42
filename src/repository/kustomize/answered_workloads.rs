//! Finds the workloads that a named kustomization or patch answers for, in files that are not named.

use std::collections::{BTreeMap, HashMap};

use super::build::WorkloadInBuild;
use super::builds::Builds;
use super::built_resource::{AppliedStep, BuiltResource};
use super::editor::FieldEffect;
use super::ids::KustomizationId;
use super::kustomizations::{KustomizationUse, Kustomizations};
use super::named_builds::NamedTree;
use super::steps::{BuildAction, BuildStep};
use crate::input::InputId;
use crate::repository::files::RepositoryFiles;

pub struct AnsweredWorkload {
    pub workload: WorkloadInBuild,
    /// The target that builds or changes it.
    pub named_by: InputId,
}

/// The named files that change workloads without building them.
#[derive(Default)]
struct NamedSteps {
    kustomizations: Vec<KustomizationId>,
    /// The file of a JSON patch, by the kustomization's file that applies it.
    json_patches: HashMap<InputId, InputId>,
}

impl Builds<'_> {
    /// The resources of deployed builds that a target builds or changes, and whose base is in a file that `is_wanted`.
    pub fn answered_workloads(&self, is_wanted: impl Fn(InputId) -> bool) -> Vec<AnsweredWorkload> {
        let kustomizations = self.kustomizations;
        let files = self.files;
        if !kustomizations.used_inputs().any(&is_wanted) {
            return Vec::new();
        }
        let tree = NamedTree::new(kustomizations, files);
        let included_files = tree.included_files(kustomizations);
        let named_steps = NamedSteps::new(kustomizations, files);

        // Each root, with the target that builds a part of it, if any does.
        let mut roots = BTreeMap::new();
        for root in kustomizations.roots_above(&named_steps.kustomizations) {
            roots.insert(root, None);
        }
        for (id, named_by) in tree.outermost() {
            for root in kustomizations.roots_above(&[id]) {
                roots.insert(root, Some(named_by));
            }
        }

        let mut found = Vec::new();
        for (root, builder) in roots {
            let kustomization = &kustomizations.all[root];
            if kustomization.used_as != KustomizationUse::Root {
                continue;
            }
            for workload in self.build(root).workloads() {
                let resource = workload.resource();
                let Some(base) = resource.address().filter(|base| is_wanted(base.input)) else {
                    continue;
                };
                let named_by = match builder {
                    Some(target) if included_files.contains(&base.input) => Some(target),
                    _ => named_steps.that_changes(resource, files),
                };
                if let Some(named_by) = named_by {
                    found.push(AnsweredWorkload { workload, named_by });
                }
            }
        }
        found
    }
}

impl NamedSteps {
    fn new(kustomizations: &Kustomizations, files: &RepositoryFiles<'_>) -> Self {
        let mut named = Self::default();
        for (id, kustomization) in kustomizations.all.iter() {
            let mut has_named_step = false;
            for step in &kustomization.steps {
                let patch_file = patch_file(step).filter(|&file| files.is_target(file));
                if let (Some(file), BuildAction::JsonPatch(_)) = (patch_file, &step.action) {
                    named.json_patches.entry(step.by).or_insert(file);
                }
                has_named_step |= patch_file.is_some() || files.is_target(step.by);
            }
            if has_named_step {
                named.kustomizations.push(id);
            }
        }
        named
    }

    /// The first target that has a step which changed `resource`.
    fn that_changes(
        &self,
        resource: &BuiltResource,
        files: &RepositoryFiles<'_>,
    ) -> Option<InputId> {
        for step in &resource.history {
            let patch_file = match step.patch {
                Some(address) => Some(address.input),
                None if is_json_patch(step) => self.json_patches.get(&step.by).copied(),
                None => None,
            };
            let mut candidates = patch_file.into_iter().chain([step.by]);
            if let Some(target) = candidates.find(|&input| files.is_target(input)) {
                return Some(target);
            }
        }
        None
    }
}

fn patch_file(step: &BuildStep) -> Option<InputId> {
    match &step.action {
        BuildAction::MergePatch(patch) => Some(patch.address?.input),
        BuildAction::JsonPatch(patch) => patch.file,
        _ => None,
    }
}

/// Each operation of a JSON patch relies on the field that it names.
fn is_json_patch(step: &AppliedStep) -> bool {
    step.effects
        .iter()
        .any(|at| matches!(at.effect, FieldEffect::Relies))
}
