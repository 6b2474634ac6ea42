//! One finished build, and one workload within it.

use std::collections::HashMap;
use std::sync::Arc;

use super::builder::UnmatchedPatch;
use super::built_resource::BuiltResource;
use super::doubt::{Doubt, DoubtCause};
use super::name_index::{NameIndex, ResourcePlace};
use crate::input::{Address, InputId};
use crate::k8s::ConfigKind;

pub struct Build {
    /// The kustomization, or the file of Flux or Argo CD that names the folder.
    pub input: InputId,
    /// The file of Flux or Argo CD that changes this kustomization before it deploys the folder.
    pub superseded_by: Option<InputId>,
    /// It stands for a file by itself, and does not say which ConfigMaps and Secrets there are.
    pub is_just_a_file: bool,
    /// It is a component that nothing in the repository includes.
    pub is_lone_component: bool,
    /// A step renames a resource, and so may also rename those of the kinds that the model leaves out.
    pub renames_a_resource: bool,
    /// The first input that adds resources from outside the repository.
    pub unseen_from: Option<InputId>,
    /// The patches for workloads that it lacks. With any, kustomize builds nothing.
    pub(super) unmatched_patches: Vec<UnmatchedPatch>,
    resources: Vec<BuiltResource>,
    /// The resources that each written resource or patch goes into.
    by_address: HashMap<Address, Vec<ResourcePlace>>,
    /// By each name that a pod may use for them.
    by_name: NameIndex,
}

#[derive(Clone)]
pub struct WorkloadInBuild {
    pub build: Arc<Build>,
    place: ResourcePlace,
}

/// Tells builds apart by where they are in memory, and so holds only for as long as they live.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BuildId(usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorkloadInBuildId {
    pub build: BuildId,
    place: ResourcePlace,
}

impl Build {
    pub(super) fn new(input: InputId, resources: Vec<BuiltResource>) -> Self {
        let mut by_address = HashMap::<_, Vec<_>>::new();
        let mut by_name = NameIndex::default();
        for (index, resource) in resources.iter().enumerate() {
            let place = ResourcePlace(index);
            if let Some(address) = resource.address() {
                by_address.entry(address).or_default().push(place);
            }
            for patch in resource.history.iter().filter_map(|step| step.patch) {
                by_address.entry(patch).or_default().push(place);
            }
            match name_of_made_secret(resource) {
                Some(name) => by_name.add_as(place, resource, [name]),
                None => by_name.add(place, resource),
            }
        }
        Self {
            input,
            superseded_by: None,
            is_just_a_file: false,
            is_lone_component: false,
            renames_a_resource: resources.iter().any(is_renamed),
            unseen_from: None,
            unmatched_patches: Vec::new(),
            resources,
            by_address,
            by_name,
        }
    }

    pub(super) fn workloads(self: &Arc<Self>) -> impl Iterator<Item = WorkloadInBuild> {
        (0..self.resources.len()).map(|index| self.workload(ResourcePlace(index)))
    }

    /// What the resource or the patch at `address` goes into.
    pub(super) fn workloads_at(self: &Arc<Self>, address: Address) -> Vec<WorkloadInBuild> {
        let Some(places) = self.by_address.get(&address) else {
            return Vec::new();
        };
        places.iter().map(|&place| self.workload(place)).collect()
    }

    fn workload(self: &Arc<Self>, place: ResourcePlace) -> WorkloadInBuild {
        WorkloadInBuild {
            build: self.clone(),
            place,
        }
    }
}

fn is_renamed(resource: &BuiltResource) -> bool {
    resource.kind() != "Namespace" && resource.names().any(|name| name != resource.name())
}

/// The name that an ExternalSecret states for its Secret.
fn name_of_made_secret(resource: &BuiltResource) -> Option<&str> {
    if resource.store() != Some(ConfigKind::ExternalSecret) {
        return None;
    }
    resource.body.field("spec").field("target").text("name")
}

impl WorkloadInBuild {
    pub fn resource(&self) -> &BuiltResource {
        &self.build.resources[self.place.0]
    }

    pub fn id(&self) -> WorkloadInBuildId {
        WorkloadInBuildId {
            build: BuildId(Arc::as_ptr(&self.build).addr()),
            place: self.place,
        }
    }

    /// The file that tells it from `other` in a message: its build, or if they share that, a step that only it took.
    pub fn distinguishing_input(&self, other: &Self) -> InputId {
        if self.build.input == other.build.input {
            let others = &other.resource().history;
            for step in &self.resource().history {
                if others.iter().all(|other| other.by != step.by) {
                    return step.by;
                }
            }
        }
        self.build.input
    }

    /// The doubt about `resource`, of the same build, if it is only a patch for something outside the repository.
    pub fn doubt_if_partial(&self, resource: &BuiltResource) -> Option<Doubt> {
        if !resource.is_partial() {
            return None;
        }
        Some(Doubt::new(DoubtCause::Unseen, self.build.unseen_from?))
    }

    /// Every name by which a pod may refer to a resource of the build.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.build.by_name.names()
    }

    /// Whether `name` is that of a generated ConfigMap or Secret, to which kustomize adds a hash.
    pub fn means_hashed_name(&self, name: &str) -> bool {
        let mut meant = self.meant_by("ConfigMap", name, None);
        meant.extend(self.meant_by("Secret", name, None));
        let mut generators = meant.iter().filter_map(|resource| resource.generator);
        generators.any(|doubt| doubt.cause == DoubtCause::Hashed)
    }

    /// The resources that this workload may mean by `name`. `assumed` is the namespace of those that state none.
    pub fn meant_by(&self, kind: &str, name: &str, assumed: Option<&str>) -> Vec<&BuiltResource> {
        let places = self.build.by_name.candidates(name).into_iter();
        let mut found: Vec<_> = places
            .map(|place| &self.build.resources[place.0])
            .filter(|resource| resource.kind() == kind)
            .collect();

        let own_namespace = self.resource().namespace().or(assumed);
        let is_in_own_namespace = |resource: &BuiltResource| {
            let namespace = resource.namespace().or(assumed);
            namespace.unwrap_or("default") == own_namespace.unwrap_or("default")
        };
        // Whatever states no namespace is deployed into one that podstamp does not know.
        let may_be_in_own_namespace = |resource: &BuiltResource| {
            own_namespace.is_none() || resource.namespace().or(assumed).is_none()
        };
        let has_exact = found.iter().any(|resource| is_in_own_namespace(resource));
        found.retain(|resource| {
            resource.identity_doubt().is_some()
                || is_in_own_namespace(resource)
                || (!has_exact && may_be_in_own_namespace(resource))
        });
        found
    }
}
