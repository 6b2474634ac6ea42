//! Writes the decisions into the drafts of one layer.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::needed_value::{KeyLocation, MapLocation, NeededValue};
use super::planner::KeyPlanner;
use super::stamped_build::StampedBuild;
use super::votes::Obstacle;
use crate::input::Address;
use crate::k8s::{Draft, Field, MetadataPath, Selector, Workload};
use crate::repository::kustomize::{EffectAt, FieldEffect};

/// Replaces the requests in `workload`, which is the layer at `layer`, with the decisions on `keys`.
pub fn write_keys<'d>(
    planner: &'d KeyPlanner<'_>,
    workload: &mut Workload<'d>,
    layer: Address,
    keys: &BTreeSet<&KeyLocation>,
) {
    for metadata in workload.all_metadata_mut() {
        for field in Field::BOTH {
            let map = MapLocation::new(&metadata.location.identity, field);
            let selector = metadata.location.selector().map(Selector::from_node);
            let draft = metadata.draft_mut(field);
            let writer = MapWriter {
                planner,
                layer,
                own_draft: draft.clone(),
                own_selector: selector.unwrap_or_default(),
            };
            draft.withdraw(|_| true);
            for location in keys {
                if location.map == map
                    && planner.can_hold(layer, location)
                    && let Some(value) = writer.value_for(location)
                {
                    writer.put(draft, &location.key, value);
                }
            }
        }
    }
}

/// Writes one map of one layer.
struct MapWriter<'d, 'r> {
    planner: &'d KeyPlanner<'r>,
    layer: Address,
    /// What the file asked for by itself.
    own_draft: Draft<'d>,
    own_selector: Selector,
}

impl<'d> MapWriter<'d, '_> {
    fn value_for(&self, location: &KeyLocation) -> Option<NeededValue<'d>> {
        let decision = self.planner.decide(self.layer, location);
        if decision.write.is_some() {
            return decision.write;
        }
        let key = &location.key;
        let request = self.own_draft.request(key)?;
        let own = NeededValue::new(self.own_draft.text(key), request.cause, request.by);

        // If the file's own selector needs the label too, the request stands, and is an error as in any file.
        let breaks_own_selector = matches!(decision.obstacle, Some(Obstacle::Selector(_)))
            && self.own_selector.keys().any(|selected| selected == key);
        if breaks_own_selector {
            return Some(own);
        }
        // If no build sees a base's value, the base gets what is right for it alone.
        let is_harmless = decision.is_overridden
            && !self.planner.is_patch(self.layer)
            && self
                .planner
                .obstacle_to(&own, self.layer, location)
                .is_none();
        is_harmless.then_some(own)
    }

    fn put(&self, draft: &mut Draft<'d>, key: &str, value: NeededValue<'d>) {
        // In a patch, `null` already removes the key, and must stay.
        let has_key = match draft.written().get(key) {
            Some(old) => !(old.is_null() && self.planner.is_patch(self.layer)),
            None => false,
        };
        if value.is_removal() && !has_key {
            return;
        }
        let text = value.text.as_deref();
        if let Some(own) = self.own_draft.request(key)
            && self.own_draft.text(key) == text
        {
            // The file's own request keeps the spelling of a copy.
            draft.put(key, own.value.clone(), value.cause, value.by);
        } else {
            draft.put_text(key, text, value.cause, value.by);
        }
        draft.explain(key, value.covered);
    }
}

/// An emptied map is usually removed. But a JSON patch or a replacement fails if the map that it adds to has gone.
pub fn keep_maps_that_patches_need(workload: &mut Workload<'_>, builds: &[Arc<StampedBuild<'_>>]) {
    for metadata in workload.all_metadata_mut() {
        let must_stay = |field: Field| {
            removes_a_key(metadata.draft(field))
                && builds
                    .iter()
                    .any(|build| needs_map(build, &metadata.location, field))
        };
        metadata.keeps_empty_maps = Field::BOTH.into_iter().any(must_stay);
    }
}

fn removes_a_key(draft: &Draft<'_>) -> bool {
    let mut differences = draft.differences();
    differences.any(|difference| difference.request.value.is_none())
}

fn needs_map(build: &StampedBuild<'_>, metadata: &MetadataPath<'_>, field: Field) -> bool {
    let map = MapLocation::new(&metadata.identity, field);
    let Some(map_path) = build.map_paths.get(&map) else {
        return false;
    };
    // A pod template's emptied `metadata` would go with the map.
    let removed_path = if metadata.is_own() {
        &map_path[..]
    } else {
        &map_path[..map_path.len() - 1]
    };
    let steps = &build.workload.resource().history;
    let mut effects = steps.iter().flat_map(|step| &step.effects);
    effects.any(|EffectAt { path, effect }| {
        matches!(effect, FieldEffect::Relies | FieldEffect::Reads) && path.starts_with(removed_path)
    })
}
