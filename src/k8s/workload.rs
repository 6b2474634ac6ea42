//! A resource with pod templates, open for changes.

use std::slice;

use super::change::Change;
use super::kinds::Kinds;
use super::metadata_path::MetadataPath;
use super::pod_metadata::PodMetadata;
use super::resource::Resource;
use crate::diagnostic::Notice;
use crate::yaml::Problem;

#[derive(Clone)]
pub struct Workload<'d> {
    pub resource: Resource<'d>,
    /// The resource's own metadata.
    pub own: PodMetadata<'d>,
    templates: Vec<PodMetadata<'d>>,
    /// The other places that follow its keys.
    pub mirrors: Vec<PodMetadata<'d>>,
    /// It is its own template.
    is_bare_pod: bool,
}

impl<'d> Workload<'d> {
    /// With the pod templates that `kinds` finds in it.
    pub fn of(resource: &Resource<'d>, kinds: &'d Kinds) -> Result<Self, Problem> {
        let sites = kinds.sites(resource)?;
        let (own, has_pods) = (
            PodMetadata::open(MetadataPath::own(resource.node)?)?,
            !sites.is_empty(),
        );
        let others = sites.into_iter().filter(|site| !site.is_own());
        let templates: Vec<_> = others.map(PodMetadata::open).collect::<Result<_, _>>()?;
        // A mirror of the wrong shape has no keys to follow.
        let mirrors = kinds
            .mirrors(resource)
            .and_then(|(_, paths)| MetadataPath::along(resource.node, paths).ok());
        let mirrors = mirrors
            .into_iter()
            .flatten()
            .filter_map(|site| PodMetadata::open(site).ok())
            .collect();
        Ok(Self {
            resource: resource.clone(),
            own,
            is_bare_pod: has_pods && templates.is_empty(),
            templates,
            mirrors,
        })
    }

    pub fn is_bare_pod(&self) -> bool {
        self.is_bare_pod
    }

    /// Whether it has pod metadata apart from its own.
    pub fn has_templates(&self) -> bool {
        !self.templates.is_empty()
    }

    /// Where the pods' metadata is.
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

    /// The pods that the rule at work applies to.
    pub fn chosen_pods_mut(&mut self) -> impl Iterator<Item = &mut PodMetadata<'d>> {
        self.pods_mut().iter_mut().filter(|pod| pod.is_chosen)
    }

    pub fn own_and_first_template(&mut self) -> Option<(&PodMetadata<'d>, &mut PodMetadata<'d>)> {
        Some((&self.own, self.templates.first_mut()?))
    }

    /// The workload's own metadata, then its templates'.
    pub fn everywhere(&self) -> impl Iterator<Item = &PodMetadata<'d>> {
        std::iter::once(&self.own).chain(&self.templates)
    }

    pub fn everywhere_mut(&mut self) -> impl Iterator<Item = &mut PodMetadata<'d>> {
        std::iter::once(&mut self.own).chain(&mut self.templates)
    }

    /// Every place that a step may change.
    pub fn with_mirrors(&self) -> impl Iterator<Item = &PodMetadata<'d>> {
        self.everywhere().chain(&self.mirrors)
    }

    pub fn with_mirrors_mut(&mut self) -> impl Iterator<Item = &mut PodMetadata<'d>> {
        std::iter::once(&mut self.own)
            .chain(&mut self.templates)
            .chain(&mut self.mirrors)
    }

    /// Checks what the steps asked for as the API server would, and lists what differs from the input.
    pub fn changes(&self, notices: &mut Vec<Notice>) -> Result<Vec<Change<'d>>, Problem> {
        self.with_mirrors()
            .try_for_each(|template| template.check(&self.resource))?;
        let mut changes = Vec::new();
        for template in self.with_mirrors() {
            template.list_changes(
                self.resource.kind,
                self.emptied_holders(template),
                &mut changes,
                notices,
            );
        }
        Ok(changes)
    }

    /// How many maps around the annotations and labels of `template` go, since the changes leave them empty.
    fn emptied_holders(&self, template: &PodMetadata<'d>) -> usize {
        if !template.is_emptied() {
            return 0;
        }
        let path = &template.site.path;
        let is_shared = |levels: &usize| {
            let within = self
                .templates
                .iter()
                .filter(|other| other.site.path.starts_with(&path[..=path.len() - levels]));
            within.count() > 1
        };
        (1..=template.site.removable_levels())
            .take_while(|levels| !is_shared(levels))
            .count()
    }
}
