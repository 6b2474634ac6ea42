//! Compares one key of an edited build with what stamping that build would give, and finds why they differ.

use super::has_base;
use super::needed_value::{KeyLocation, NeededValue};
use super::planner::{KeyAfterEdit, KeyPlanner};
use super::stamped_build::{StampedBuild, text_of};
use super::votes::Obstacle;
use super::withheld_keys::{Explanation, Reason, WithheldKeys};
use crate::diagnostic::Severity;
use crate::input::Address;
use crate::repository::kustomize::DoubtCause;

/// What to say about the key when `layer` is reported. `withheld` has what was said so far.
pub fn explain(
    planner: &KeyPlanner<'_>,
    build: &StampedBuild<'_>,
    location: &KeyLocation,
    layer: Address,
    withheld: &WithheldKeys,
) -> Option<Explanation> {
    let key = KeyInBuild {
        build,
        needed: build.needs.get(location),
        before: build.built_value(location).map(text_of),
        after: planner.key_after_edit(&build.workload, location)?,
    };
    // If the base is outside the named paths, report only what this patch caused.
    if !has_base(&build.workload, layer) && planner.decide(layer, location).obstacle.is_none() {
        return None;
    }
    let is_explained = || withheld.has(&location.key);

    if let Some(deployer) = build.workload.build.superseded_by {
        if key.is_right() || is_explained() {
            return None;
        }
        return Some(Explanation::note(Reason::Superseded, [deployer]));
    }
    if key.is_right() {
        // The build is right only because a later step overrides a layer that could not be changed.
        if let Some(Obstacle::Reliance(input)) = key.after.obstacle
            && !is_explained()
        {
            return Some(Explanation::note(Reason::Reliance, [input]));
        }
        return key.note_on_opaque_steps();
    }
    match key.obstacle() {
        Some(obstacle) => explain_obstacle(obstacle, key.severity()),
        None => Some(key.note_on_last_word(layer)),
    }
}

struct KeyInBuild<'a> {
    build: &'a StampedBuild<'a>,
    needed: Option<&'a NeededValue<'a>>,
    /// The text before the edits.
    before: Option<&'a str>,
    after: KeyAfterEdit,
}

impl KeyInBuild<'_> {
    /// Whether the edited build surely has what stamping it would give.
    fn is_right(&self) -> bool {
        let Some(needed) = self.needed else {
            return self.after.text() == self.before;
        };
        let value = self.after.value.as_ref();
        let is_unknown = value.is_some_and(|value| value.doubt().is_some());
        self.after.text() == needed.text.as_deref() && needed.doubts.is_empty() && !is_unknown
    }

    fn obstacle(&self) -> Option<Obstacle> {
        if let Some(needed) = self.needed
            && !needed.doubts.is_empty()
        {
            return Some(Obstacle::Doubt(needed.doubts.clone()));
        }
        self.after.obstacle.clone()
    }

    /// A stamp that the files never had, and never could have had, is only worth a note.
    fn severity(&self) -> Severity {
        if let Some(needed) = self.needed
            && needed.is_only_lacking
            && !needed.doubts.is_empty()
            && self.before.is_none()
        {
            return Severity::Note;
        }
        Severity::Warning
    }

    fn note_on_opaque_steps(&self) -> Option<Explanation> {
        let mut inputs = Vec::new();
        for step in &self.build.workload.resource().opaque_steps {
            // A search that stopped has one note for the whole run.
            if step.cause != DoubtCause::SearchStopped {
                inputs.push(step.by);
            }
        }
        if inputs.is_empty() || self.after.text() == self.before {
            return None;
        }
        Some(Explanation::note(Reason::OpaqueStep, inputs))
    }

    /// Nothing kept the layers from being edited, so a step that cannot be edited has the last word.
    fn note_on_last_word(&self, layer: Address) -> Explanation {
        let workload = &self.build.workload;
        let mut input = self.after.set_by;
        if input == layer.input {
            if let Some(missing_base) = workload.doubt_if_partial(workload.resource()) {
                return Explanation::note(Reason::Doubt(DoubtCause::Unseen), [missing_base.by]);
            }
            input = self.build.input();
        }
        let reason = if self.needed.is_some_and(NeededValue::is_removal) {
            Reason::Kept
        } else if self.after.value.is_none() {
            Reason::Dropped
        } else {
            Reason::Overridden
        };
        Explanation::note(reason, [input])
    }
}

/// `usual` is the severity, unless the obstacle has one of its own.
fn explain_obstacle(obstacle: Obstacle, usual: Severity) -> Option<Explanation> {
    let explanation = match obstacle {
        Obstacle::Doubt(doubts) => {
            // The causes are in order of weight, and only the first is reported.
            let cause = doubts.first()?.cause;
            let of_cause = doubts.iter().filter(|doubt| doubt.cause == cause);
            let inputs = of_cause.map(|doubt| doubt.by);
            // With no hash in the name and no checksum, nothing would restart the pods.
            let severity = if cause == DoubtCause::Generated {
                Severity::Warning
            } else {
                usual
            };
            Explanation::new(Reason::Doubt(cause), severity, inputs)
        }
        Obstacle::Disagreement(first, second) => {
            Explanation::new(Reason::Disagreement, usual, [first, second])
        }
        Obstacle::SharedPatch(input) => Explanation::new(Reason::SharedPatch, usual, [input]),
        Obstacle::Reliance(input) => Explanation::new(Reason::Reliance, usual, [input]),
        Obstacle::Selector(input) => Explanation::new(Reason::Selector, Severity::Warning, [input]),
        Obstacle::NoArrival => Explanation::note(Reason::NoArrival, []),
        Obstacle::PartialMove(input) => Explanation::note(Reason::PartialMove, [input]),
        // The whole workload has a warning.
        Obstacle::Failure => return None,
    };
    Some(explanation)
}
