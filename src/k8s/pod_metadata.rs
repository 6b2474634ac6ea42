//! The annotations and labels at one place in a workload, open for changes.

use std::rc::Rc;

use super::change::{Change, ChangedMap};
use super::draft::{Difference, Draft};
use super::field::Field;
use super::metadata_path::MetadataPath;
use crate::yaml::{PathStep, Problem};

/// The metadata of a pod template, or the workload's own.
#[derive(Clone)]
pub struct PodMetadata<'d> {
    pub location: MetadataPath<'d>,
    /// The current rule applies to this pod. Only `--when` can pass over some pods of a workload.
    pub is_chosen: bool,
    /// A map stays even if its last key goes, since a kustomize patch adds to it later.
    pub keeps_empty_maps: bool,
    pub annotations: Draft<'d>,
    pub labels: Draft<'d>,
}

impl<'d> PodMetadata<'d> {
    pub fn open(path: MetadataPath<'d>) -> Result<Self, Problem> {
        Ok(Self {
            annotations: Draft::open(&path, Field::Annotations)?,
            labels: Draft::open(&path, Field::Labels)?,
            location: path,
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

    pub fn drafts(&self) -> [&Draft<'d>; 2] {
        [&self.annotations, &self.labels]
    }

    /// Whether removals leave nothing in the map that holds the annotations and labels.
    pub(super) fn is_emptied(&self) -> bool {
        if self.keeps_empty_maps {
            return false;
        }
        let mut emptied_maps = 0;
        for draft in self.drafts() {
            if !draft.will_be_empty() {
                return false;
            }
            if draft.is_changed() {
                emptied_maps += 1;
            }
        }
        let Some(holder) = self.location.holder() else {
            return false;
        };
        emptied_maps > 0 && holder.entries().len() == emptied_maps
    }

    /// `emptied_holders` is the number of maps around the annotations and labels that are removed.
    pub(super) fn list_changes(&self, emptied_holders: usize, changes: &mut Vec<Change<'d>>) {
        for draft in self.drafts() {
            let mut differences = draft.differences().peekable();
            if differences.peek().is_none() {
                continue;
            }
            // The kind may have no map for pod labels.
            let Some(map_key) = self.location.key(draft.field) else {
                continue;
            };
            let is_map_removed = draft.will_be_empty() && !self.keeps_empty_maps;
            let map = Rc::new(ChangedMap {
                path: [&self.location.path[..], &[PathStep::Key(map_key)]].concat(),
                name: [&self.location.identity, ".", map_key].concat(),
                field: draft.field,
                emptied_levels: usize::from(is_map_removed) + emptied_holders,
            });
            for Difference { key, old, request } in differences {
                changes.push(Change {
                    place: Rc::clone(&map),
                    key: key.to_owned(),
                    old,
                    new: request.value.clone(),
                    cause: request.cause,
                    by: request.by,
                    covered: request.covered.clone(),
                    mark: old.map_or(draft.mark, |old| old.mark()),
                });
            }
        }
    }
}
