//! The kustomizations of a repository, each as a list of steps, and how they include each other.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::built_resource::BuiltResource;
use super::doubt::Match;
use super::ids::{KustomizationId, PerKustomization};
use super::steps::{BuildStep, Schemas};
use super::value::BuiltValue;
use crate::diagnostic::ResourceId;
use crate::input::{Address, InputId};
use crate::repository::files::FileRole;
use crate::run::account::{UnbuiltCause, UnbuiltSource};

#[derive(Default)]
pub struct Kustomizations {
    pub(super) all: PerKustomization<Kustomization>,
    /// For each input, the kustomizations that have it as a resource or a patch.
    pub(super) users: HashMap<InputId, Vec<KustomizationId>>,
    pub(super) roles: HashMap<InputId, FileRole>,
    pub(super) schemas: Schemas,
    /// The kustomizations' files from which kustomize builds nothing.
    pub(super) invalid_files: BTreeSet<InputId>,
    /// Each Flux and Argo CD object, with its first source that is not built.
    pub(super) deployer_sources: HashMap<Address, Option<UnbuiltSource>>,
}

/// A kustomization's file, or a folder as Flux or Argo CD builds it.
pub struct Kustomization {
    /// The kustomization's file, or the file that names the folder and changes its build.
    pub input: InputId,
    /// `None` for a folder that has no kustomization, of which Flux or Argo CD takes all the files.
    pub own_file: Option<InputId>,
    /// The files with a Flux or Argo CD object that asks for this build.
    pub deployed_by: Vec<InputId>,
    pub is_component: bool,
    pub used_as: KustomizationUse,
    pub steps: Vec<BuildStep>,
    /// The kustomizations that include it, once for each time.
    pub parents: Vec<KustomizationId>,
}

/// All but a `Part` are roots: each has a build of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KustomizationUse {
    /// Another kustomization includes it or stands for it.
    Part,
    /// Its build is what is deployed.
    Root,
    /// Only `kustomize build` makes this of the folder. The Flux or Argo CD object in `by` deploys something else.
    Superseded { by: InputId },
    /// Its build passes the limits in `sizes.rs`, and is not worked out.
    TooLarge,
}

impl Kustomization {
    pub fn new(input: InputId, steps: Vec<BuildStep>) -> Self {
        Self {
            input,
            own_file: None,
            deployed_by: Vec::new(),
            is_component: false,
            used_as: KustomizationUse::Root,
            steps,
            parents: Vec::new(),
        }
    }

    pub fn is_root(&self) -> bool {
        self.used_as != KustomizationUse::Part
    }
}

impl Kustomizations {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The role that a kustomization gives an input.
    pub fn role_of(&self, input: InputId) -> Option<FileRole> {
        self.roles.get(&input).copied()
    }

    /// The inputs that can put a marker on a workload that has none in its own file.
    pub fn inputs_with_steps(&self) -> impl Iterator<Item = InputId> {
        let own_files = self.all.values().map(|kustomization| kustomization.input);
        own_files.chain(self.roles.keys().copied())
    }

    /// The inputs that are resources or patches.
    pub fn used_inputs(&self) -> impl Iterator<Item = InputId> {
        self.users.keys().copied()
    }

    /// For the Flux or Argo CD object at `address`: a source that is no folder which podstamp builds.
    /// What is wrong within a folder that it does build is among `unfollowed`.
    pub fn unbuilt_source(&self, address: Address) -> Option<UnbuiltSource> {
        match self.deployer_sources.get(&address) {
            Some(unbuilt) => unbuilt.clone(),
            None => Some(UnbuiltSource::new(UnbuiltCause::NotHere, None)),
        }
    }

    /// An input with a patch or a replacement that would also apply to `resource`, if that were added to `input`.
    pub fn would_patch(&self, input: InputId, resource: &ResourceId) -> Option<InputId> {
        let metadata = BuiltValue::from_iter([("name", resource.name.as_str().into())]);
        let mut added = BuiltResource::generated(&resource.api_version, &resource.kind, metadata);
        let own_roots = self.roots_with(input);
        for (id, kustomization) in self.all.iter() {
            for step in &kustomization.steps {
                let mut targets = step.action.targets().into_iter();
                let applies = targets.any(|target| target.matches(&mut added, step.by) > Match::No);
                if applies && have_common_root(&self.roots_above(&[id]), &own_roots) {
                    return Some(step.by);
                }
            }
        }
        None
    }

    /// `None` if one of the inputs is in no build at all.
    pub fn share_a_build(&self, first: InputId, second: InputId) -> Option<bool> {
        let first_roots = self.roots_with(first);
        let second_roots = self.roots_with(second);
        if first_roots.is_empty() || second_roots.is_empty() {
            return None;
        }
        Some(have_common_root(&first_roots, &second_roots))
    }

    /// The roots whose builds have an input as a resource or a patch, in order.
    pub(super) fn roots_with(&self, input: InputId) -> Vec<KustomizationId> {
        match self.users.get(&input) {
            Some(users) => self.roots_above(users),
            None => Vec::new(),
        }
    }

    /// The roots that are, or include, one of `kustomizations`, in order.
    pub(super) fn roots_above(&self, kustomizations: &[KustomizationId]) -> Vec<KustomizationId> {
        let mut roots = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = kustomizations.to_vec();
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            if self.all[id].is_root() {
                roots.push(id);
            }
            pending.extend(&self.all[id].parents);
        }
        roots.sort_unstable();
        roots
    }
}

/// Both lists are in order.
fn have_common_root(first: &[KustomizationId], second: &[KustomizationId]) -> bool {
    first.iter().any(|root| second.binary_search(root).is_ok())
}
