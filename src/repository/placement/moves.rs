//! Makes a move take its key out of all the layers of a build, or out of none.
//!
//! Say that a base has `port: "80"`, and a patch has `"443"`. If only the patch lost its key, the pods would
//! get 443 and the workload would show 80. The next run would move that too, and 443 would be lost.
//!
//! A layer may be in several builds, and those have further layers. All these form a group, which moves as one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::is_deployed;
use super::needed_value::{KeyLocation, NeededValue};
use super::planner::KeyPlanner;
use crate::input::{Address, InputId};

/// The answer of `keeper` for each layer whose group has been found.
#[derive(Default)]
pub struct MoveGroups(Mutex<Keepers>);

type Keepers = HashMap<(Address, KeyLocation), Option<InputId>>;

struct MoveGroup {
    layers: HashSet<Address>,
    /// The inputs that set the key, and will not give it up.
    keepers: BTreeSet<InputId>,
}

impl MoveGroups {
    /// An input in the group of `layer` that would keep the key on the workload, if there is one.
    pub fn keeper(
        &self,
        planner: &KeyPlanner<'_>,
        layer: Address,
        location: &KeyLocation,
    ) -> Option<InputId> {
        if let Some(&keeper) = self.known().get(&(layer, location.clone())) {
            return keeper;
        }
        let group = MoveGroup::around(planner, layer, location);
        let keeper = group.keepers.first().copied();
        let mut known = self.known();
        for layer in group.layers {
            known.insert((layer, location.clone()), keeper);
        }
        keeper
    }

    fn known(&self) -> MutexGuard<'_, Keepers> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl MoveGroup {
    /// The result is the same from whichever of its layers the search starts.
    fn around(planner: &KeyPlanner<'_>, start: Address, location: &KeyLocation) -> Self {
        let mut group = Self {
            layers: HashSet::from([start]),
            keepers: BTreeSet::new(),
        };
        let mut unvisited = vec![start];
        while let Some(layer) = unvisited.pop() {
            for workload in planner.builds.workloads_at(layer) {
                let stamped = planner.stamped(&workload);
                let needs_removal = stamped
                    .needs
                    .get(location)
                    .is_some_and(NeededValue::is_removal);
                if !is_deployed(&workload) || !needs_removal {
                    continue;
                }
                let Some(history) = planner.history(&workload, location) else {
                    continue;
                };
                let setters = history.stacked_setters();
                if setters.iter().all(|step| step.layer != Some(layer)) {
                    continue;
                }
                for step in setters {
                    if !planner.gives_up(step, location) {
                        group.keepers.insert(step.input);
                    }
                    if let Some(other) = step.layer
                        && group.layers.insert(other)
                    {
                        unvisited.push(other);
                    }
                }
            }
        }
        group
    }
}
