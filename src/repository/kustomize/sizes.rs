//! Finds the builds that are too large to work out, before any work goes into them.

use super::step::{BuildStep, Unseen};

const MOST_DEPTH: usize = 100;
/// A step counts once, and a resource once for each kustomization that it passes through.
const MOST_WORK: usize = 200_000;
const MOST_WORK_OF_ALL: usize = 1_000_000;

/// The limits above, for a message.
pub const LIMITS: &str =
    "100 levels of kustomizations, and 200,000 steps for one build or 1,000,000 for all";

#[derive(Clone, Copy, Default)]
pub struct Size {
    depth: usize,
    resources: usize,
    /// How many kustomizations work on its resources at its own level: itself, and its components.
    passes: usize,
    work: usize,
}

fn included(step: &BuildStep) -> Option<usize> {
    if let BuildStep::Base(other) | BuildStep::Component(other) = step {
        Some(*other)
    } else {
        None
    }
}

/// The size of each kustomization. kustomize builds nothing from a cycle, so the step that closes one is dropped.
/// This does not recurse, since a chain may be of any length.
pub fn measure(
    all: &mut [Vec<(BuildStep, usize)>],
    resources_in: impl Fn(usize) -> usize,
) -> Vec<Size> {
    let (mut sizes, mut is_open) = (vec![None::<Size>; all.len()], vec![false; all.len()]);
    // Each with the place of its next step.
    let mut pending: Vec<_> = (0..all.len()).rev().map(|index| (index, 0)).collect();
    while let Some((index, next)) = pending.pop() {
        if sizes[index].is_some() {
            continue;
        }
        is_open[index] = true;
        if let Some((step, _)) = all[index].get_mut(next) {
            pending.push((index, next + 1));
            match included(step) {
                Some(other) if is_open[other] => *step = BuildStep::Unseen(Unseen::Other),
                other => pending.extend(other.map(|other| (other, 0))),
            }
            continue;
        }
        let mut size = Size {
            depth: 1,
            passes: 1,
            work: all[index].len(),
            ..Size::default()
        };
        for (step, _) in &all[index] {
            let own = if let BuildStep::File(input) = step {
                resources_in(*input)
            } else {
                0
            };
            let part = included(step)
                .and_then(|other| sizes[other])
                .unwrap_or(Size {
                    resources: own,
                    ..Size::default()
                });
            size.depth = size.depth.max(part.depth + 1);
            size.resources = size.resources.saturating_add(part.resources);
            size.passes = size
                .passes
                .saturating_add(if matches!(step, BuildStep::Component(_)) {
                    part.passes
                } else {
                    0
                });
            size.work = size.work.saturating_add(part.work);
        }
        // A component seldom touches more than a few of the resources.
        size.work = size
            .work
            .saturating_add(size.resources.saturating_mul(1 + size.passes / 32));
        (sizes[index], is_open[index]) = (Some(size), false);
    }
    sizes.into_iter().flatten().collect()
}

/// Those of `builds` that pass a limit. If together they pass the total, the largest are the ones left out.
pub fn too_large(mut builds: Vec<usize>, sizes: &[Size]) -> Vec<usize> {
    builds.sort_by_key(|&build| sizes[build].work);
    let mut total = 0;
    builds.retain(|&build| {
        let Size { depth, work, .. } = sizes[build];
        let fits = depth <= MOST_DEPTH && work <= MOST_WORK && total + work <= MOST_WORK_OF_ALL;
        total += if fits { work } else { 0 };
        !fits
    });
    builds
}
