//! Accounts for everything that the named kustomizations bring: what lies in context, and what could not be followed.
//!
//! A kustomization is named if its file is a target, or if a Flux or Argo CD object deploys its folder, and that
//! object is in a target or in a named build.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use memchr::memmem;

use super::builder::{KustomizeBuilder, UnmatchedPatch};
use super::builds::Builds;
use super::built_resource::{BuiltResource, ResourceOrigin};
use super::ids::KustomizationId;
use super::kustomizations::{Kustomization, KustomizationUse, Kustomizations};
use super::steps::{BuildAction, BuildStep, UnfollowedCause};
use super::value::BuiltValue;
use crate::files::argument::has_manifest_extension;
use crate::input::{InputDocument, InputId, LocatedResource};
use crate::k8s::{self, FoundResource};
use crate::repository::files::{FileRole, RepositoryFiles};
use crate::yaml::Mark;

/// Something in a build that podstamp could not follow, and that may bring pods or change their keys.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unfollowed {
    /// The file that has the entry. It may be context.
    pub input: InputId,
    /// `None` if the whole file is meant.
    pub mark: Option<Mark>,
    /// A path or an address as it is written, a chart's name, a plugin's kind, or words such as "the field x".
    pub text: String,
    /// The absolute path of the file or folder, if the entry names one.
    pub path: Option<PathBuf>,
    pub cause: UnfollowedCause,
    /// A target whose build has the entry. It is `input` itself if that is a target.
    pub named_by: InputId,
}

/// The named kustomizations, and all that they include.
pub(super) struct NamedTree {
    /// Each with the target that leads to it.
    reached: BTreeMap<KustomizationId, InputId>,
    /// Those that another of them includes, and that have no build of their own.
    included: HashSet<KustomizationId>,
    /// All kustomizations that are part of a build that is too large.
    in_too_large_build: HashSet<KustomizationId>,
}

impl Kustomizations {
    /// Each entry of the named builds that could not be followed, once, in the order of the inputs.
    pub fn unfollowed(&self, files: &RepositoryFiles<'_>) -> Vec<Unfollowed> {
        let tree = NamedTree::new(self, files);
        let mut unfollowed = Vec::new();
        let mut usable_files = HashMap::new();
        for (&id, &named_by) in &tree.reached {
            let kustomization = &self.all[id];
            for step in &kustomization.steps {
                if let BuildAction::Unfollowed(action) = &step.action {
                    let dead_end = &action.dead_end;
                    unfollowed.push(Unfollowed {
                        text: dead_end.text.clone(),
                        path: dead_end.path.clone(),
                        ..Unfollowed::of_step(step, dead_end.cause, named_by, files)
                    });
                } else if let BuildAction::AddFile(input) = step.action
                    && self.must_be_manifest(kustomization, input, files)
                    && !*usable_files
                        .entry(input)
                        .or_insert_with(|| is_usable_manifest(input, files))
                {
                    unfollowed.push(Unfollowed {
                        path: files.sources[input].real_path.clone(),
                        ..Unfollowed::of_step(step, self.fault_of(input), named_by, files)
                    });
                }
            }
        }
        for (id, named_by) in tree.outermost() {
            if tree.in_too_large_build.contains(&id) {
                let cause = UnfollowedCause::TooLarge;
                unfollowed.push(Unfollowed::of_file(
                    self.all[id].input,
                    cause,
                    named_by,
                    files,
                ));
            }
        }
        for &input in &self.invalid_files {
            if files.is_target(input) {
                let cause = UnfollowedCause::InvalidKustomization;
                unfollowed.push(Unfollowed::of_file(input, cause, input, files));
            }
        }

        // Flux and Argo CD repeat the steps of the folder's own kustomization.
        sorted_without_repeats(unfollowed)
    }

    /// The resources of a `wanted` group and kind that the named builds take from context, once each.
    /// One that a patch deletes is left out, and so are the builds that `unfollowed` lists as too large.
    pub fn context_resources<'r>(
        &self,
        files: &'r RepositoryFiles<'r>,
        wanted: impl Fn(&str, &str) -> bool,
    ) -> Vec<LocatedResource<'r>> {
        let tree = NamedTree::new(self, files);
        let mut located = HashMap::new();
        let mut by_input = HashMap::new();
        for input in tree.included_files(self) {
            if files.is_target(input) {
                continue;
            }
            let mut resources = Vec::new();
            for found in files.resources_of(input, &wanted) {
                let body = BuiltValue::from_node(found.resource.node, None);
                resources.push(BuiltResource::new(
                    ResourceOrigin::File(found.address()),
                    body,
                ));
                located.insert(found.address(), found);
            }
            by_input.insert(input, Arc::new(resources));
        }
        if located.is_empty() {
            return Vec::new();
        }

        let builder = KustomizeBuilder::new(self);
        let read_file = |input| by_input.get(&input).cloned().unwrap_or_default();
        let mut built = Vec::new();
        for (id, _) in tree.outermost() {
            if tree.in_too_large_build.contains(&id) || !is_deployed(&self.all[id]) {
                continue;
            }
            for resource in builder.build(id, &read_file).resources.into_resources() {
                if let ResourceOrigin::File(address) = resource.origin
                    && !resource.is_local_config()
                    && let Some(found) = located.remove(&address)
                {
                    built.push(found);
                }
            }
        }
        built
    }

    /// A folder with no kustomization may also hold other files, such as a chart's values.
    fn must_be_manifest(
        &self,
        kustomization: &Kustomization,
        input: InputId,
        files: &RepositoryFiles<'_>,
    ) -> bool {
        if kustomization.own_file.is_some() || self.invalid_files.contains(&input) {
            return true;
        }
        let source = files.sources[input];
        let path = source.real_path.as_deref();
        path.is_some_and(has_manifest_extension)
            && memmem::find(&source.bytes, b"apiVersion").is_some()
    }

    fn fault_of(&self, unusable: InputId) -> UnfollowedCause {
        if self.invalid_files.contains(&unusable) {
            UnfollowedCause::InvalidKustomization
        } else {
            UnfollowedCause::InvalidFile
        }
    }
}

impl Builds<'_> {
    /// The entries of the named builds that patch a workload which the build lacks. This works out those builds.
    pub fn unmatched_patches(&self) -> Vec<Unfollowed> {
        let mut entries = Vec::new();
        for (id, named_by) in NamedTree::new(self.kustomizations, self.files).outermost() {
            if self.kustomizations.all[id].used_as != KustomizationUse::Root {
                continue;
            }
            for UnmatchedPatch { entry, target } in &self.build(id).unmatched_patches {
                let cause = UnfollowedCause::UnmatchedPatch;
                entries.push(Unfollowed {
                    mark: Some(entry.mark),
                    text: format!("the patch for {}/{}", target.kind, target.name),
                    ..Unfollowed::of_file(entry.input, cause, named_by, self.files)
                });
            }
        }
        sorted_without_repeats(entries)
    }
}

fn sorted_without_repeats(mut entries: Vec<Unfollowed>) -> Vec<Unfollowed> {
    entries.sort();
    entries.dedup_by(|second, first| first.is_same_entry(second));
    entries
}

impl NamedTree {
    pub(super) fn new(kustomizations: &Kustomizations, files: &RepositoryFiles<'_>) -> Self {
        let mut pending = Vec::new();
        let mut by_deployer_file = HashMap::<_, Vec<_>>::new();
        for (id, kustomization) in kustomizations.all.iter() {
            let mut naming_files = kustomization
                .own_file
                .iter()
                .chain(&kustomization.deployed_by);
            if let Some(&target) = naming_files.find(|&&input| files.is_target(input)) {
                pending.push((id, target));
            }
            for &input in &kustomization.deployed_by {
                by_deployer_file.entry(input).or_default().push(id);
            }
        }

        let mut reached = BTreeMap::from_iter(pending.iter().copied());
        let mut included = HashSet::new();
        while let Some((id, named_by)) = pending.pop() {
            let mut next = Vec::new();
            for step in &kustomizations.all[id].steps {
                if let Some(child) = step.action.included() {
                    if !kustomizations.all[child].is_root() {
                        included.insert(child);
                    }
                    next.push(child);
                } else if let BuildAction::AddFile(input) = step.action {
                    next.extend(by_deployer_file.remove(&input).unwrap_or_default());
                }
            }
            for id in next {
                reached.entry(id).or_insert_with(|| {
                    pending.push((id, named_by));
                    named_by
                });
            }
        }
        Self {
            reached,
            included,
            in_too_large_build: parts_of_too_large_builds(kustomizations),
        }
    }

    /// Those that are not just a part of another of them, each with the target that leads to it.
    pub(super) fn outermost(&self) -> impl Iterator<Item = (KustomizationId, InputId)> {
        self.reached
            .iter()
            .filter(|(id, _)| !self.included.contains(id))
            .map(|(&id, &named_by)| (id, named_by))
    }

    /// The files that they have as resources.
    pub(super) fn included_files(&self, kustomizations: &Kustomizations) -> HashSet<InputId> {
        let mut inputs = HashSet::new();
        for &id in self.reached.keys() {
            for step in &kustomizations.all[id].steps {
                if let BuildAction::AddFile(input) = step.action {
                    inputs.insert(input);
                }
            }
        }
        inputs
    }
}

fn parts_of_too_large_builds(kustomizations: &Kustomizations) -> HashSet<KustomizationId> {
    let all = &kustomizations.all;
    let is_too_large = |id: &KustomizationId| all[*id].used_as == KustomizationUse::TooLarge;
    let mut pending: Vec<_> = all.ids().filter(is_too_large).collect();
    let mut parts = HashSet::new();
    while let Some(id) = pending.pop() {
        if parts.insert(id) {
            let steps = all[id].steps.iter();
            pending.extend(steps.filter_map(|step| step.action.included()));
        }
    }
    parts
}

/// A part with no parent only gathers plugins, or has a copy that Flux or Argo CD deploys.
fn is_deployed(kustomization: &Kustomization) -> bool {
    kustomization.used_as == KustomizationUse::Root || !kustomization.parents.is_empty()
}

/// Whether the builds see every resource of the file.
fn is_usable_manifest(input: InputId, files: &RepositoryFiles<'_>) -> bool {
    let role = files.role(input);
    // The core accounts for each document of such a target.
    if files.is_target(input) && role.is_stamped() {
        return true;
    }
    let is_read = role.is_stamped() || role == FileRole::GeneratorData;
    let is_usable = |document: &InputDocument<'_>| {
        // A definition of a kind makes no pods, and is slow to parse.
        if matches!(document.plain_type(), Some((_, "CustomResourceDefinition"))) {
            return true;
        }
        document.with_document(|parsed| {
            let Ok(parsed) = parsed else {
                return false;
            };
            let Some(root) = parsed.root() else {
                return true;
            };
            let found = k8s::find_resources(root);
            is_read
                && found
                    .iter()
                    .all(|found| matches!(found, FoundResource::Resource(_)))
        })
    };
    files.documents_of(input).iter().all(is_usable)
}

impl Unfollowed {
    fn of_step(
        step: &BuildStep,
        cause: UnfollowedCause,
        named_by: InputId,
        files: &RepositoryFiles<'_>,
    ) -> Self {
        Self {
            mark: Some(step.mark),
            text: step.entry.scalar().unwrap_or_default().to_owned(),
            ..Self::of_file(step.by, cause, named_by, files)
        }
    }

    fn of_file(
        input: InputId,
        cause: UnfollowedCause,
        named_by: InputId,
        files: &RepositoryFiles<'_>,
    ) -> Self {
        Self {
            input,
            mark: None,
            text: "the file".to_owned(),
            path: None,
            cause,
            named_by: if files.is_target(input) {
                input
            } else {
                named_by
            },
        }
    }

    fn is_same_entry(&self, other: &Self) -> bool {
        self.input == other.input
            && self.mark == other.mark
            && self.text == other.text
            && self.cause == other.cause
    }
}
