//! The annotations and labels at one site, and the API server's checks on changes to them.

use std::collections::HashSet;
use std::rc::Rc;

use super::change::{Change, ChangedMap};
use super::draft::Draft;
use super::field::Field;
use super::metadata_path::MetadataPath;
use super::resource::Resource;
use super::selector::Selector;
use super::validation;
use crate::diagnostic::{Notice, Topic};
use crate::yaml::{PathStep, Problem};

#[derive(Clone)]
pub struct PodMetadata<'d> {
    pub site: MetadataPath<'d>,
    /// The rule at work applies to it. Only a condition makes a rule pass over some pods of a workload.
    pub is_chosen: bool,
    /// A map stays even if its last key goes, since something adds to it later.
    pub keeps_empty_maps: bool,
    pub annotations: Draft<'d>,
    pub labels: Draft<'d>,
}

impl<'d> PodMetadata<'d> {
    pub fn open(site: MetadataPath<'d>) -> Result<Self, Problem> {
        Ok(Self {
            annotations: Draft::open(&site, Field::Annotations)?,
            labels: Draft::open(&site, Field::Labels)?,
            site,
            is_chosen: true,
            keeps_empty_maps: false,
        })
    }

    pub fn draft(&self, field: Field) -> &Draft<'d> {
        match field {
            Field::Annotations => &self.annotations,
            Field::Labels => &self.labels,
        }
    }

    pub fn draft_mut(&mut self, field: Field) -> &mut Draft<'d> {
        match field {
            Field::Annotations => &mut self.annotations,
            Field::Labels => &mut self.labels,
        }
    }

    pub(super) fn check(&self, resource: &Resource<'_>) -> Result<(), Problem> {
        for draft in [&self.annotations, &self.labels] {
            for (key, _, request) in draft.differences() {
                let Some(value) = &request.value else {
                    continue;
                };
                validation::check_unfilled_entry(
                    draft.field,
                    key,
                    value.text().unwrap_or_default(),
                )
                .map_err(|cause| Problem::at(draft.mark_of(key), cause))?;
            }
        }
        self.check_size()?;
        self.check_selector(resource)
    }

    fn check_size(&self) -> Result<(), Problem> {
        if self
            .annotations
            .differences()
            .all(|(.., request)| request.value.is_none())
        {
            return Ok(());
        }
        validation::check_annotation_size(&self.site.identity, self.annotations.result()).map_err(
            |cause| {
                Problem::at(self.annotations.mark, cause)
                    .help("leave out the largest; a pattern excludes one with `!key`")
            },
        )
    }

    fn check_selector(&self, resource: &Resource<'_>) -> Result<(), Problem> {
        let changed: HashSet<_> = self.labels.differences().map(|(key, ..)| key).collect();
        if changed.is_empty() {
            return Ok(());
        }
        // These kinds take the template's labels as their selector when they state none.
        let defaults = matches!(
            (resource.group(), resource.kind),
            ("", "ReplicationController") | ("" | "apps.openshift.io", "DeploymentConfig")
        );
        let implied = || {
            self.site
                .holder()
                .filter(|_| defaults && !self.site.is_own())?
                .find(&["labels"])
        };
        let stated = match resource.is("apps.kruise.io", "UnitedDeployment") && !self.site.is_own()
        {
            true => resource.node.find(&["spec", "selector"]),
            false => self.site.selector(),
        };
        let Some(selector) = stated.or_else(implied).map(Selector::from_node) else {
            return Ok(());
        };
        let Some(key) = selector
            .failing_keys(|key| self.labels.text(key))
            .find(|key| changed.contains(key))
        else {
            return Ok(());
        };

        let verb = if self.labels.has(key) {
            "changing"
        } else {
            "removing"
        };
        Err(Problem::at(
            self.labels.mark_of(key),
            format!("{verb} the pod label {key} would stop the pods from matching the workload's selector"),
        )
        .help(format!("leave {key} alone; among the labels to copy, `!{key}` does that")))
    }

    /// Whether removals leave nothing in the map that holds the annotations and labels.
    pub(super) fn is_emptied(&self) -> bool {
        let drafts = [&self.annotations, &self.labels];
        let changed = || {
            drafts
                .iter()
                .filter(|draft| draft.differences().next().is_some())
        };
        !self.keeps_empty_maps
            && drafts.iter().all(|draft| draft.result().next().is_none())
            && changed().count() > 0
            && self
                .site
                .holder()
                .is_some_and(|holder| holder.entries().len() == changed().count())
    }

    pub(super) fn list_changes(
        &self,
        kind: &str,
        emptied_holders: usize,
        changes: &mut Vec<Change<'d>>,
        notices: &mut Vec<Notice>,
    ) {
        for draft in [&self.annotations, &self.labels] {
            let mut differences = draft.differences().peekable();
            if differences.peek().is_none() {
                continue;
            }
            let Some(map) = self.site.key(draft.field) else {
                let message = format!("{kind} has no field for pod labels, so none are set");
                notices.push(Topic::NoPodLabels.warning(Problem::at(draft.mark, message)));
                continue;
            };
            let place = Rc::new(ChangedMap {
                path: [&self.site.path[..], &[PathStep::Key(map)]].concat(),
                name: [&self.site.identity, ".", map].concat(),
                field: draft.field,
                emptied: usize::from(draft.result().next().is_none() && !self.keeps_empty_maps)
                    + emptied_holders,
            });
            changes.extend(differences.map(|(key, old, request)| Change {
                place: Rc::clone(&place),
                key: key.to_owned(),
                old,
                new: request.value.clone(),
                cause: request.cause,
                by: request.by,
                covered: request.covered.clone(),
                mark: old.map_or(draft.mark, |old| old.mark()),
            }));
        }
    }
}
