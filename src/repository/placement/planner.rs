//! Decides what each layer gets, and works out what each build will then have.
//!
//! Files are stamped in parallel and in any order. So each answer here depends only on the files as they
//! were read, and is worked out once, for whichever layer asks first.

use std::sync::Arc;

use super::doubts::stamp_with_doubts;
use super::is_deployed;
use super::key_history::{KeyEffect, KeyHistory, KeyStep, StepIndex};
use super::moves::MoveGroups;
use super::needed_value::{KeyLocation, NeededValue};
use super::stamped_build::{StampedBuild, text_of};
use super::votes::{self, KeyDecision, Obstacle, Vote};
use super::writable_maps::WritableMaps;
use crate::input::{Address, InputId, Memo};
use crate::k8s::{Cause, Field, Requester};
use crate::repository::files::FileRole;
use crate::repository::index::RepositoryIndex;
use crate::repository::kustomize::{
    Builds, BuiltValue, PathSegment, WorkloadInBuild, WorkloadInBuildId,
};

pub struct KeyPlanner<'r> {
    index: &'r RepositoryIndex<'r>,
    pub builds: Builds<'r>,
    stamped_builds: Memo<WorkloadInBuildId, Arc<StampedBuild<'r>>>,
    histories: Memo<(WorkloadInBuildId, KeyLocation), Option<Arc<KeyHistory>>>,
    lone_decisions: Memo<(Address, KeyLocation), KeyDecision<'r>>,
    move_groups: MoveGroups,
    writable_maps: Memo<InputId, Arc<WritableMaps>>,
}

/// One key of one build, once the files are edited.
pub struct KeyAfterEdit {
    pub value: Option<BuiltValue>,
    /// The input that has the last word.
    pub set_by: InputId,
    /// That of the last layer which has one.
    pub obstacle: Option<Obstacle>,
}

impl KeyAfterEdit {
    pub fn text(&self) -> Option<&str> {
        self.value.as_ref().map(text_of)
    }
}

/// Deciding.
impl<'r> KeyPlanner<'r> {
    pub fn new(index: &'r RepositoryIndex<'r>) -> Self {
        Self {
            index,
            builds: Builds::new(index.kustomizations, index.files, &index.config.kinds),
            stamped_builds: Memo::default(),
            histories: Memo::default(),
            lone_decisions: Memo::default(),
            move_groups: MoveGroups::default(),
            writable_maps: Memo::default(),
        }
    }

    pub fn decide(&self, layer: Address, location: &KeyLocation) -> KeyDecision<'r> {
        let mut decision = self.decide_alone(layer, location);
        if decision.write.as_ref().is_some_and(NeededValue::is_move)
            && let Some(keeper) = self.move_groups.keeper(self, layer, location)
        {
            decision.write = None;
            decision.obstacle = Some(Obstacle::PartialMove(keeper));
        }
        decision
    }

    /// What `layer` would get if the other layers of its builds did their part in a move.
    fn decide_alone(&self, layer: Address, location: &KeyLocation) -> KeyDecision<'r> {
        self.lone_decisions.get((layer, location.clone()), || {
            let mut decision = self.hold_vote(layer, location);
            if let Some(needed) = &decision.write
                && let Some(obstacle) = self.obstacle_to(needed, layer, location)
            {
                decision.write = None;
                decision.obstacle = Some(obstacle);
            }
            decision
        })
    }

    fn hold_vote(&self, layer: Address, location: &KeyLocation) -> KeyDecision<'r> {
        let workloads = self.builds.workloads_at(layer);
        let builds: Vec<_> = workloads
            .iter()
            .filter(|workload| is_deployed(workload))
            .map(|workload| self.stamped(workload))
            .collect();
        if builds.iter().any(|build| build.failure.is_some()) {
            return KeyDecision {
                obstacle: Some(Obstacle::Failure),
                ..KeyDecision::default()
            };
        }
        let votes: Vec<_> = builds
            .iter()
            .filter_map(|build| self.vote(build, layer, location))
            .collect();
        votes::count(&votes, layer, location)
    }

    fn vote<'a>(
        &self,
        build: &'a StampedBuild<'r>,
        layer: Address,
        location: &KeyLocation,
    ) -> Option<Vote<'a, 'r>> {
        let history = self.history(&build.workload, location)?;
        let position = history.index_of(layer);
        let is_base = position == StepIndex::BASE;
        let layer_sets_key = history.step(position).effect.text().is_some();
        // A key that is to go must leave every layer, or an earlier value would show.
        let must_leave_all_layers = build
            .needs
            .get(location)
            .is_some_and(|needed| needed.is_removal() || needed.is_doubtful_stamp());

        let asks_this_layer = if position == history.holder {
            true
        } else if must_leave_all_layers {
            layer_sets_key || is_base
        } else {
            is_base && self.all_overrides_go(&history, location)
        };
        if !asks_this_layer && position < history.holder {
            return None;
        }
        Some(Vote {
            build,
            asks_this_layer,
            layer_sets_key,
        })
    }

    /// Whether patches override the base, and the edits take the key out of each, so that the base's value shows.
    fn all_overrides_go(&self, history: &KeyHistory, location: &KeyLocation) -> bool {
        let loses_key = |step: &KeyStep| !step.replaces_map && self.gives_up(step, location);
        history.overrides().next().is_some() && history.overrides().all(loses_key)
    }

    /// Whether `step` is a layer that this run may edit, and that by itself would lose the key.
    pub fn gives_up(&self, step: &KeyStep, location: &KeyLocation) -> bool {
        match step.layer {
            Some(layer) if self.may_edit(layer, location) => {
                let write = self.decide_alone(layer, location).write;
                write.is_some_and(|needed| needed.is_removal())
            }
            _ => false,
        }
    }

    /// Nothing happens to a step that this run may not edit.
    fn decide_step(&self, step: &KeyStep, location: &KeyLocation) -> KeyDecision<'r> {
        match step.layer {
            Some(layer) if self.may_edit(layer, location) => self.decide(layer, location),
            _ => KeyDecision::default(),
        }
    }

    /// What would break, or be lost, if `layer` got `needed`.
    pub fn obstacle_to(
        &self,
        needed: &NeededValue<'_>,
        layer: Address,
        location: &KeyLocation,
    ) -> Option<Obstacle> {
        let new = needed.text.as_deref();
        for workload in self.builds.workloads_at(layer) {
            let Some(history) = self.history(&workload, location) else {
                continue;
            };
            let old = history.step(history.index_of(layer)).effect.text();
            if old == new {
                continue;
            }
            if let Some(input) = history.disturbed_by_change(&location.key, old, new) {
                return Some(Obstacle::Reliance(input));
            }
            if !is_deployed(&workload) {
                continue;
            }
            if needed.is_move() {
                if !self.copies_arrive(&workload, location) {
                    return Some(Obstacle::NoArrival);
                }
                // A step that cannot be read may be a patch with a value of its own.
                if let Some(doubt) = workload.resource().opaque_steps.first() {
                    return Some(Obstacle::PartialMove(doubt.by));
                }
            } else if let Some(patch) =
                self.read_only_patch_with_own_value(&workload, location, new)
            {
                return Some(Obstacle::PartialMove(patch));
            }
        }
        None
    }

    /// The patch that has another value to move to the pods at `copy` than `text`, and that this run may not edit.
    /// Its build's pods would get `text` from an earlier layer.
    fn read_only_patch_with_own_value(
        &self,
        workload: &WorkloadInBuild,
        copy: &KeyLocation,
        text: Option<&str>,
    ) -> Option<InputId> {
        let history = self.history(workload, copy)?;
        let holder = history.step(history.holder);
        if holder.effect != KeyEffect::LeavesAlone || self.may_edit_file(holder.input) {
            return None;
        }
        let stamped = self.stamped(workload);
        let is_moved = stamped
            .needs
            .iter()
            .any(|(original, needed)| needed.is_move() && original.has_same_name(copy));
        if is_moved && stamped.stamped_text(copy) != text {
            Some(holder.input)
        } else {
            None
        }
    }

    /// Whether the pods of the edited build will have each copy of the key at `original`.
    fn copies_arrive(&self, workload: &WorkloadInBuild, original: &KeyLocation) -> bool {
        for (location, needed) in &self.stamped(workload).needs {
            let is_copy = location.has_same_name(original)
                && location.map.metadata_path != original.map.metadata_path;
            if is_copy
                && let Some(after) = self.key_after_edit(workload, location)
                && after.text() != needed.text.as_deref()
            {
                return false;
            }
        }
        true
    }

    /// Replays the history of the key with the edits. `None` if the build has no such pod template.
    pub fn key_after_edit(
        &self,
        workload: &WorkloadInBuild,
        location: &KeyLocation,
    ) -> Option<KeyAfterEdit> {
        let history = self.history(workload, location)?;
        let mut after = KeyAfterEdit {
            value: None,
            set_by: history.step(StepIndex::BASE).input,
            obstacle: None,
        };
        for step in &history.steps {
            let decision = self.decide_step(step, location);
            match decision.obstacle {
                None => {}
                // It only follows from the obstacle of another layer, if there is one.
                Some(partial @ Obstacle::PartialMove(_)) => {
                    after.obstacle.get_or_insert(partial);
                }
                Some(obstacle) => after.obstacle = Some(obstacle),
            }
            after.value = match effect_after_edit(step, decision.write) {
                KeyEffect::LeavesAlone => continue,
                KeyEffect::Sets(value) => Some(value),
                KeyEffect::Removes => None,
            };
            after.set_by = step.input;
        }
        Some(after)
    }
}

/// What the decisions rest on.
impl<'r> KeyPlanner<'r> {
    pub fn stamped(&self, workload: &WorkloadInBuild) -> Arc<StampedBuild<'r>> {
        let stamp = || Arc::new(stamp_with_doubts(workload, self.index));
        self.stamped_builds.get(workload.id(), stamp)
    }

    pub fn is_patch(&self, layer: Address) -> bool {
        self.index.files.role(layer.input) == FileRole::Patch
    }

    pub fn may_edit_file(&self, input: InputId) -> bool {
        let files = self.index.files;
        files.is_target(input) && files.role(input).is_stamped()
    }

    /// Whether `layer` could hold the key. That does not depend on whether this run may edit it.
    pub fn can_hold(&self, layer: Address, location: &KeyLocation) -> bool {
        let read = || Arc::new(WritableMaps::of(self.index, layer.input));
        let maps = self.writable_maps.get(layer.input, read);
        maps.contains(layer, &location.map)
    }

    fn may_edit(&self, layer: Address, location: &KeyLocation) -> bool {
        self.may_edit_file(layer.input) && self.can_hold(layer, location)
    }

    /// `None` if the build has no such pod template.
    pub fn history(
        &self,
        workload: &WorkloadInBuild,
        location: &KeyLocation,
    ) -> Option<Arc<KeyHistory>> {
        self.histories.get((workload.id(), location.clone()), || {
            let stamped = self.stamped(workload);
            let mut history = KeyHistory::of(workload.resource(), &stamped.path_of(location)?)?;
            // If no step overrides the base, the key goes into the patch that brings its marker or its original.
            if history.holder == StepIndex::BASE {
                for layer in self.layers_that_cause(&stamped, location) {
                    history.holder = history.holder.max(history.index_of(layer));
                }
            }
            Some(Arc::new(history))
        })
    }

    /// The layers that set the marker which asks for the key, or the value that it is a copy of, and could hold it.
    fn layers_that_cause(
        &self,
        stamped: &StampedBuild<'_>,
        location: &KeyLocation,
    ) -> Vec<Address> {
        let Some(needed) = stamped.needs.get(location) else {
            return Vec::new();
        };
        let mut causes = Vec::new();
        if needed.cause == Cause::Copied {
            causes.push(["metadata", location.map.field.key(), &location.key]);
        }
        if let Requester::Marker(marker) = needed.by {
            causes.push(["metadata", Field::Annotations.key(), marker]);
        }

        let mut layers = Vec::new();
        for cause in causes {
            let path = PathSegment::path(&cause);
            if let Some(history) = KeyHistory::of(stamped.workload.resource(), &path)
                && let Some(layer) = history.step(history.holder).layer
                && self.can_hold(layer, location)
            {
                layers.push(layer);
            }
        }
        layers
    }
}

fn effect_after_edit(step: &KeyStep, write: Option<NeededValue<'_>>) -> KeyEffect {
    let Some(needed) = write else {
        return step.effect.clone();
    };
    if let Some(text) = needed.text {
        return KeyEffect::Sets(text.as_str().into());
    }
    match step.effect {
        KeyEffect::Sets(_) if step.replaces_map => KeyEffect::Removes,
        KeyEffect::Sets(_) | KeyEffect::LeavesAlone => KeyEffect::LeavesAlone,
        KeyEffect::Removes => KeyEffect::Removes,
    }
}
