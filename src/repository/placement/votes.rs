//! What each build asks of one key in one layer, and what comes of all those votes together.

use std::collections::BTreeSet;

use super::needed_value::{KeyLocation, NeededValue, SelectorFit};
use super::stamped_build::StampedBuild;
use crate::input::{Address, InputId};
use crate::repository::kustomize::Doubt;

/// The vote of a build in which the layer's value shows, or could. A build that overrides the layer has none.
pub struct Vote<'a, 'r> {
    pub build: &'a StampedBuild<'r>,
    /// The build needs its value in this very layer. Otherwise it only has a say in what the layer gets.
    pub asks_this_layer: bool,
    pub layer_sets_key: bool,
}

/// What becomes of one key in one layer.
#[derive(Clone, Default)]
pub struct KeyDecision<'r> {
    /// `None` leaves the key as the file has it.
    pub write: Option<NeededValue<'r>>,
    pub obstacle: Option<Obstacle>,
    /// Every build takes the key from a later layer or step, so no build minds what this layer has.
    pub is_overridden: bool,
}

/// Why a layer does not get what a build needs.
#[derive(Clone)]
pub enum Obstacle {
    Doubt(BTreeSet<Doubt>),
    /// The inputs of two builds that need different values.
    Disagreement(InputId, InputId),
    /// The input of a patch that sets the key for several workloads, which need different values.
    SharedPatch(InputId),
    /// The input that relies on the key as it is.
    Reliance(InputId),
    /// The input of a build whose selector needs the label as it is.
    Selector(InputId),
    /// Stamping a build would fail.
    Failure,
    /// The key is moved, and does not reach all the pods.
    NoArrival,
    /// The key is moved, and this input would keep it on the workload.
    PartialMove(InputId),
}

/// The layer gets the value that a build asks of it, unless the votes show an obstacle.
pub fn count<'r>(
    votes: &[Vote<'_, 'r>],
    layer: Address,
    location: &KeyLocation,
) -> KeyDecision<'r> {
    let Some(asked) = votes.iter().find_map(|vote| vote.request(location)) else {
        return KeyDecision {
            is_overridden: votes.is_empty(),
            ..KeyDecision::default()
        };
    };
    let obstacle = doubt(votes, location)
        .or_else(|| disagreement(votes, layer, location))
        .or_else(|| broken_selector(votes, location));
    let write = match obstacle {
        None => Some(asked.clone()),
        Some(_) => removal_of_old_stamp(votes, location),
    };
    KeyDecision {
        write,
        obstacle,
        is_overridden: false,
    }
}

impl<'r> Vote<'_, 'r> {
    fn needed(&self, location: &KeyLocation) -> Option<&NeededValue<'r>> {
        self.build.needs.get(location)
    }

    /// What the build asks this layer to hold.
    fn request(&self, location: &KeyLocation) -> Option<&NeededValue<'r>> {
        if self.asks_this_layer {
            self.needed(location)
        } else {
            None
        }
    }
}

fn doubt(votes: &[Vote<'_, '_>], location: &KeyLocation) -> Option<Obstacle> {
    let mut doubts = BTreeSet::new();
    for needed in votes.iter().filter_map(|vote| vote.needed(location)) {
        doubts.extend(&needed.doubts);
    }
    if doubts.is_empty() {
        None
    } else {
        Some(Obstacle::Doubt(doubts))
    }
}

fn disagreement(
    votes: &[Vote<'_, '_>],
    layer: Address,
    location: &KeyLocation,
) -> Option<Obstacle> {
    let (first, others) = votes.split_first()?;
    let first_text = first.build.stamped_text(location);
    let rival = others
        .iter()
        .find(|vote| vote.build.stamped_text(location) != first_text)?;

    let first = &first.build.workload;
    let rival = &rival.build.workload;
    if first.resource().address() != rival.resource().address() {
        return Some(Obstacle::SharedPatch(layer.input));
    }
    Some(Obstacle::Disagreement(
        first.distinguishing_input(rival),
        rival.distinguishing_input(first),
    ))
}

fn broken_selector(votes: &[Vote<'_, '_>], location: &KeyLocation) -> Option<Obstacle> {
    for vote in votes {
        if let Some(needed) = vote.request(location)
            && needed.selector == SelectorFit::Breaks
        {
            return Some(Obstacle::Selector(vote.build.input()));
        }
    }
    None
}

/// A stamp that cannot be renewed may be false by now. So it goes, unless a selector has the label.
fn removal_of_old_stamp<'r>(
    votes: &[Vote<'_, 'r>],
    location: &KeyLocation,
) -> Option<NeededValue<'r>> {
    let mut all_needed = votes.iter().filter_map(|vote| vote.needed(location));
    if all_needed.any(|needed| needed.selector != SelectorFit::NotSelected) {
        return None;
    }
    for vote in votes {
        if vote.layer_sets_key
            && let Some(needed) = vote.request(location)
            && needed.is_stamp()
        {
            return Some(needed.as_removal());
        }
    }
    None
}
