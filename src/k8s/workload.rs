//! A resource with pod templates, open for changes.

use std::{iter, slice};

use super::admission::check_changes;
use super::change::Change;
use super::kinds::{Inheritance, Kinds, Mirror};
use super::metadata_path::MetadataPath;
use super::pod_metadata::PodMetadata;
use super::resource::Resource;
use crate::yaml::Problem;

#[derive(Clone)]
pub struct Workload<'d> {
    pub resource: Resource<'d>,
    /// The resource's own metadata.
    pub own: PodMetadata<'d>,
    /// The metadata of each pod template.
    templates: Vec<PodMetadata<'d>>,
    /// Other metadata that must get the same changes, such as a CronJob's `spec.jobTemplate.metadata`.
    pub mirrors: Vec<PodMetadata<'d>>,
    /// Where else in the resource its pods get keys from.
    pub(super) inheritances: &'static [Inheritance],
    /// The resource is a Pod, so `own` is also the pod's metadata.
    is_bare_pod: bool,
}

impl<'d> Workload<'d> {
    /// Opens `resource`, and the pod templates that `kinds` finds in it.
    pub fn of(resource: &Resource<'d>, kinds: &'d Kinds) -> Result<Self, Problem> {
        let pod_paths = kinds.pod_metadata_paths(resource)?;
        let has_pods = !pod_paths.is_empty();
        let own = PodMetadata::open(MetadataPath::own(resource.node)?)?;
        let mut templates = Vec::with_capacity(pod_paths.len());
        for path in pod_paths {
            if !path.is_own() {
                templates.push(PodMetadata::open(path)?);
            }
        }
        Ok(Self {
            resource: resource.clone(),
            own,
            is_bare_pod: has_pods && templates.is_empty(),
            templates,
            mirrors: open_mirrors(resource, kinds),
            inheritances: kinds.inheritances(resource),
        })
    }

    pub fn is_bare_pod(&self) -> bool {
        self.is_bare_pod
    }

    /// Whether it has pod metadata apart from its own.
    pub fn has_templates(&self) -> bool {
        !self.templates.is_empty()
    }

    /// The pods' metadata: that of each template, or a bare Pod's own.
    pub fn pods(&self) -> &[PodMetadata<'d>] {
        if self.is_bare_pod {
            slice::from_ref(&self.own)
        } else {
            &self.templates
        }
    }

    pub fn pods_mut(&mut self) -> &mut [PodMetadata<'d>] {
        if self.is_bare_pod {
            slice::from_mut(&mut self.own)
        } else {
            &mut self.templates
        }
    }

    /// The pods that the current rule applies to.
    pub fn chosen_pods_mut(&mut self) -> impl Iterator<Item = &mut PodMetadata<'d>> {
        self.pods_mut().iter_mut().filter(|pod| pod.is_chosen)
    }

    pub fn own_and_first_template(&mut self) -> Option<(&PodMetadata<'d>, &mut PodMetadata<'d>)> {
        Some((&self.own, self.templates.first_mut()?))
    }

    /// The metadata whose changes the mirrors repeat, and the mirrors.
    pub fn source_and_mirrors(
        &mut self,
        mirror: Mirror,
    ) -> Option<(&PodMetadata<'d>, &mut [PodMetadata<'d>])> {
        let source = match mirror {
            Mirror::OfPods if !self.is_bare_pod => self.templates.first()?,
            _ => &self.own,
        };
        Some((source, &mut self.mirrors))
    }

    /// The workload's own metadata, then its templates'.
    pub fn own_and_templates(&self) -> impl Iterator<Item = &PodMetadata<'d>> {
        iter::once(&self.own).chain(&self.templates)
    }

    pub fn own_and_templates_mut(&mut self) -> impl Iterator<Item = &mut PodMetadata<'d>> {
        iter::once(&mut self.own).chain(&mut self.templates)
    }

    /// All the metadata that a step may change.
    pub fn all_metadata(&self) -> impl Iterator<Item = &PodMetadata<'d>> {
        self.own_and_templates().chain(&self.mirrors)
    }

    pub fn all_metadata_mut(&mut self) -> impl Iterator<Item = &mut PodMetadata<'d>> {
        iter::once(&mut self.own)
            .chain(&mut self.templates)
            .chain(&mut self.mirrors)
    }

    /// Checks what the steps asked for as the API server would, and lists what differs from the input.
    pub fn changes(&self) -> Result<Vec<Change<'d>>, Problem> {
        for metadata in self.all_metadata() {
            check_changes(metadata, &self.resource)?;
        }
        let mut changes = Vec::new();
        for metadata in self.all_metadata() {
            let emptied_holders = self.emptied_holders(metadata);
            metadata.list_changes(emptied_holders, &mut changes);
        }
        Ok(changes)
    }

    /// How many maps around the annotations and labels are removed, since the changes leave them empty.
    fn emptied_holders(&self, metadata: &PodMetadata<'d>) -> usize {
        if !metadata.is_emptied() {
            return 0;
        }
        let path = &metadata.location.path;
        let removable_levels = metadata.location.removable_levels();
        for levels_up in 0..removable_levels {
            // A wrapper stays if the path of another template leads through it.
            let wrapper = &path[..path.len() - levels_up];
            let is_within =
                |template: &&PodMetadata<'d>| template.location.path.starts_with(wrapper);
            if self.templates.iter().filter(is_within).count() > 1 {
                return levels_up;
            }
        }
        removable_levels
    }
}

/// A mirror of the wrong shape has no keys to change, so it is left out.
fn open_mirrors<'d>(resource: &Resource<'d>, kinds: &Kinds) -> Vec<PodMetadata<'d>> {
    let Some((_, paths)) = kinds.mirrors(resource) else {
        return Vec::new();
    };
    let found = MetadataPath::along(resource.node, paths).unwrap_or_default();
    let opened = found.into_iter().map(PodMetadata::open);
    opened.filter_map(Result::ok).collect()
}
