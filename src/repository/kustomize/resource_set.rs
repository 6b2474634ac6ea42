//! The resources that a kustomization has gathered so far.

use super::built_resource::BuiltResource;
use super::doubt::Match;
use super::editor::Editor;
use super::name_index::{NameIndex, ResourcePlace};
use super::steps::PatchTarget;
use crate::input::InputId;

#[derive(Clone, Default)]
pub struct ResourceSet {
    /// A resource that a patch has deleted is `None`, so that the others keep their places.
    resources: Vec<Option<BuiltResource>>,
    /// Spares each patch a look at every resource. It is filled when a step first asks for a name.
    names: NameIndex,
    /// How many of `resources` are in `names`.
    indexed: usize,
}

/// What becomes of a resource that a step has visited.
#[derive(PartialEq, Eq)]
pub enum Retention {
    Keep,
    Delete,
}

impl ResourceSet {
    pub fn push(&mut self, resource: BuiltResource) {
        self.resources.push(Some(resource));
    }

    pub fn extend(&mut self, resources: impl Iterator<Item = BuiltResource>) {
        self.resources.extend(resources.map(Some));
    }

    pub fn into_resources(self) -> impl Iterator<Item = BuiltResource> {
        self.resources.into_iter().flatten()
    }

    /// A caller that renames resources must call `forget_names` afterwards.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut BuiltResource> {
        self.resources.iter_mut().flatten()
    }

    pub fn forget_names(&mut self) {
        self.names = NameIndex::default();
        self.indexed = 0;
    }

    /// Runs `step` on each resource that `target` may mean.
    pub fn edit_matches(
        &mut self,
        target: &PatchTarget,
        by: InputId,
        mut step: impl FnMut(&mut Editor<'_>),
    ) {
        self.visit_matches(target, by, |resource, matched| {
            resource.edit_matched(matched, by, None, &mut step);
            Retention::Keep
        });
    }

    /// Hands `visit` each resource that `target` may mean. Returns how many there were.
    pub fn visit_matches(
        &mut self,
        target: &PatchTarget,
        by: InputId,
        mut visit: impl FnMut(&mut BuiltResource, Match) -> Retention,
    ) -> usize {
        let mut count = 0;
        for place in self.candidates(target) {
            let Some(resource) = &mut self.resources[place.0] else {
                continue;
            };
            let matched = target.matches(resource, by);
            if matched == Match::No {
                continue;
            }
            count += 1;

            let renames_before = possible_renames(resource);
            if visit(resource, matched) == Retention::Delete {
                self.resources[place.0] = None;
            } else if place.0 < self.indexed && possible_renames(resource) != renames_before {
                self.names.add(place, resource);
            }
        }
        count
    }

    fn candidates(&mut self, target: &PatchTarget) -> Vec<ResourcePlace> {
        let Some(name) = target.exact_name() else {
            return (0..self.resources.len()).map(ResourcePlace).collect();
        };
        for place in self.indexed..self.resources.len() {
            if let Some(resource) = &self.resources[place] {
                self.names.add(ResourcePlace(place), resource);
            }
        }
        self.indexed = self.resources.len();
        self.names.candidates(name)
    }
}

/// A number that grows with each step that has, or may have, renamed the resource.
fn possible_renames(resource: &BuiltResource) -> usize {
    resource.identities.len() + resource.opaque_steps.len()
}
