//! Takes the steps of a kustomization, and of those that it includes, in order.

use std::sync::{Arc, OnceLock};

use super::built_resource::BuiltResource;
use super::doubt::{Doubt, DoubtCause};
use super::ids::{KustomizationId, PerKustomization};
use super::kustomizations::Kustomizations;
use super::resource_set::ResourceSet;
use super::steps::{
    BuildAction, BuildStep, Configurations, DefinedVariables, MissingTarget, PatchTarget,
};
use super::value::{BuiltValue, PathSegment};
use crate::input::{Address, InputId};

/// The kinds that `replicas` changes.
const SCALED_KINDS: [&str; 4] = [
    "Deployment",
    "ReplicaSet",
    "ReplicationController",
    "StatefulSet",
];

pub struct KustomizeBuilder<'k> {
    kustomizations: &'k Kustomizations,
    /// What each base that is included more than once has made.
    shared_bases: PerKustomization<OnceLock<PartialBuild>>,
}

/// Gives the resources of an input that the caller cares about. One builder must always get the same function.
pub type ReadFile<'f> = &'f dyn Fn(InputId) -> Arc<Vec<BuiltResource>>;

/// What the steps so far have made.
#[derive(Clone, Default)]
pub struct PartialBuild {
    pub resources: ResourceSet,
    /// The first input that adds resources from outside the repository.
    pub unseen_from: Option<InputId>,
    pub variables: DefinedVariables,
    pub configurations: Configurations,
    /// A patch for a kind that `ReadFile` leaves out is always among these.
    pub unmatched_patches: Vec<UnmatchedPatch>,
}

#[derive(Clone)]
pub struct UnmatchedPatch {
    /// The kustomization's entry.
    pub entry: Address,
    pub target: MissingTarget,
}

impl<'k> KustomizeBuilder<'k> {
    pub fn new(kustomizations: &'k Kustomizations) -> Self {
        Self {
            kustomizations,
            shared_bases: kustomizations.all.map(|_| OnceLock::new()),
        }
    }

    pub fn build(&self, id: KustomizationId, read_file: ReadFile<'_>) -> PartialBuild {
        let mut build = PartialBuild::default();
        self.take_steps(id, &mut build, read_file);
        build
    }

    pub fn take_steps(
        &self,
        id: KustomizationId,
        build: &mut PartialBuild,
        read_file: ReadFile<'_>,
    ) {
        for step in &self.kustomizations.all[id].steps {
            self.take_step(step, build, read_file);
        }
    }

    fn take_step(&self, step: &BuildStep, build: &mut PartialBuild, read_file: ReadFile<'_>) {
        let by = step.by;
        let resources = &mut build.resources;
        match &step.action {
            BuildAction::AddFile(input) => resources.extend(read_file(*input).iter().cloned()),
            BuildAction::AddBase(base) => build.include(self.build_base(*base, read_file)),
            // Unlike a base, a component works on the resources that are there already.
            BuildAction::AddComponent(component) => self.take_steps(*component, build, read_file),
            BuildAction::Generate(generator) => generator.apply(resources, by),
            BuildAction::MergePatch(patch) => {
                let schemas = self.kustomizations.schemas;
                if let Some(target) = patch.apply(resources, schemas, build.unseen_from, by) {
                    let entry = Address {
                        input: by,
                        mark: step.mark,
                    };
                    build
                        .unmatched_patches
                        .push(UnmatchedPatch { entry, target });
                }
            }
            BuildAction::JsonPatch(patch) => patch.apply(resources, by),
            BuildAction::Transform(transformer) => {
                transformer.apply(resources, &build.configurations, by);
            }
            BuildAction::SetReplicas { target, count } => {
                set_replicas(resources, target, count, by);
            }
            BuildAction::Replace(replacement) => replacement.apply(resources, by),
            BuildAction::DefineVariable(variable) => {
                variable.apply(resources, &mut build.variables, by);
            }
            BuildAction::Configure { section, specs } => build.configurations.add(section, specs),
            BuildAction::Substitute => doubt_placeholders(resources, by),
            BuildAction::Unfollowed(unfollowed) => {
                if unfollowed.adds_resources {
                    build.unseen_from.get_or_insert(by);
                }
                unfollowed.apply(resources, by);
            }
        }
    }

    fn build_base(&self, base: KustomizationId, read_file: ReadFile<'_>) -> PartialBuild {
        if self.kustomizations.all[base].parents.len() > 1 {
            let shared = self.shared_bases[base].get_or_init(|| self.build(base, read_file));
            shared.clone()
        } else {
            self.build(base, read_file)
        }
    }
}

impl PartialBuild {
    fn include(&mut self, base: Self) {
        self.resources.extend(base.resources.into_resources());
        self.unseen_from = self.unseen_from.or(base.unseen_from);
        self.unmatched_patches.extend(base.unmatched_patches);
        self.variables.include(base.variables);
        self.configurations.include(&base.configurations);
    }
}

fn set_replicas(
    resources: &mut ResourceSet,
    target: &PatchTarget,
    count: &BuiltValue,
    by: InputId,
) {
    let path = PathSegment::path(&["spec", "replicas"]);
    resources.edit_matches(target, by, |editor| {
        let kind = editor.body.text("kind").unwrap_or_default();
        if SCALED_KINDS.contains(&kind) {
            editor.update(&path, |_| count.clone());
        }
    });
}

fn doubt_placeholders(resources: &mut ResourceSet, by: InputId) {
    let doubt = Doubt::new(DoubtCause::Placeholder, by);
    for resource in resources.iter_mut() {
        resource.doubt_texts(doubt, |_, text| text.contains("${"));
    }
}
