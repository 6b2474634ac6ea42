//! A Job's `completions`, whose default and whose right to change both depend on `parallelism`.

use super::provenance::{Additions, TrackedField};
use super::tool::Apply;
use crate::yaml::Node;

/// Whether the API server refuses the `completions` that a deploy leads to. `tracked` is `running_spec`.
pub fn is_refused(
    new_spec: Node<'_>,
    running_spec: Node<'_>,
    tracked: TrackedField<'_>,
    apply: Apply,
) -> bool {
    let before = Counts::of(running_spec).with_defaults();
    let what_stays = |name: &str, running: Option<u64>| {
        // A client-side tool also owns a default of 1, and leaves it in place.
        let additions = match running {
            Some(1) => Additions::Unknown,
            _ => Additions::Known,
        };
        if tracked.child(name).is_removed(apply, additions) {
            None
        } else {
            running
        }
    };
    let stated = Counts::of(new_spec);
    let after = Counts {
        completions: stated
            .completions
            .or(what_stays("completions", before.completions)),
        parallelism: stated
            .parallelism
            .or(what_stays("parallelism", before.parallelism)),
    };
    let after = after.with_defaults();
    let is_indexed = running_spec.find_text(&["completionMode"]) == Some("Indexed");
    let is_scaled = is_indexed && after.completions == after.parallelism;
    after.completions != before.completions && !is_scaled
}

struct Counts {
    completions: Option<u64>,
    parallelism: Option<u64>,
}

impl Counts {
    fn of(spec: Node<'_>) -> Self {
        let count = |name| spec.find(&[name])?.to_json().ok()?.as_u64();
        Self {
            completions: count("completions"),
            parallelism: count("parallelism"),
        }
    }

    /// A Job that states only `parallelism` has no `completions`: it ends when any pod succeeds.
    fn with_defaults(mut self) -> Self {
        if self.parallelism.is_none() {
            self.parallelism = Some(1);
            self.completions.get_or_insert(1);
        }
        self
    }
}
