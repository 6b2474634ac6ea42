//! Finds the builds that are too large to work out, before any work goes into them.

use super::ids::{KustomizationId, PerKustomization};
use super::kustomizations::{Kustomization, KustomizationUse};
use super::steps::{BuildAction, BuildStep, DeadEnd, PatchTarget, UnfollowedCause, UnfollowedStep};
use crate::input::InputId;
use crate::repository::files::RepositoryFiles;

const MAX_DEPTH: usize = 100;
const MAX_WORK: usize = 200_000;
const MAX_WORK_OF_ALL: usize = 1_000_000;

/// The limits above, for a message.
pub const LIMITS: &str =
    "100 levels of kustomizations, and 200,000 steps for one build or 1,000,000 for all";

/// A List counts as one resource for each this many bytes.
const BYTES_PER_RESOURCE: usize = 4 << 10;
/// A component seldom touches more than a few resources, so this many count as one pass over all of them.
const COMPONENTS_PER_PASS: usize = 32;

/// One pass also pays for this many steps that look at every resource, such as a patch with a `labelSelector`.
const FREE_SCANS: usize = 8;
/// Beyond those, this many such steps count as one more pass.
const SCANS_PER_PASS: usize = 4;

/// Flux and Argo CD objects can make any number of builds from few files, and each must be read before it can be
/// measured. So an entry of such a build counts as 10 steps, and an object that a build makes as 100.
pub const MAX_DEPLOYED_STEPS: usize = MAX_WORK_OF_ALL / 10;
pub const MAX_DEPLOYER_VARIANTS: usize = MAX_WORK_OF_ALL / 100;

/// The size of a kustomization, with all that it includes.
#[derive(Clone, Copy, Default)]
pub struct BuildSize {
    depth: usize,
    resources: usize,
    /// How many kustomizations work on its resources at its own level: itself, and its components.
    passes: usize,
    /// The steps at its own level that look at every resource.
    scans: usize,
    /// The steps at its own level that look for one name.
    lookups: usize,
    /// A step that podstamp cannot read may have renamed anything, so each lookup finds every resource.
    has_lost_names: bool,
    /// A step counts once, and a resource once for each kustomization that it passes through.
    work: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    NotStarted,
    /// It includes the kustomization that is being measured.
    Started,
    Measured,
}

struct Cursor {
    id: KustomizationId,
    next_step: usize,
}

/// kustomize builds nothing from a cycle, so the step that closes one is not followed.
/// This searches depth first and does not recurse, since a chain may be of any length.
pub fn break_cycles_and_measure(
    all: &mut PerKustomization<Kustomization>,
    files: &RepositoryFiles<'_>,
) -> PerKustomization<BuildSize> {
    let mut sizes = all.map(|_| BuildSize::default());
    let mut progress = all.map(|_| Progress::NotStarted);
    let start = |id| Cursor { id, next_step: 0 };
    let mut pending: Vec<_> = all.ids().rev().map(start).collect();
    while let Some(Cursor { id, next_step }) = pending.pop() {
        if progress[id] == Progress::Measured {
            continue;
        }
        progress[id] = Progress::Started;
        let Some(step) = all[id].steps.get_mut(next_step) else {
            sizes[id] = measure(&all[id].steps, &sizes, files);
            progress[id] = Progress::Measured;
            continue;
        };
        let next_step = next_step + 1;
        pending.push(Cursor { id, next_step });
        if let Some(included) = step.action.included() {
            if progress[included] == Progress::Started {
                let path = step.entry.scalar().unwrap_or_default();
                let cycle = DeadEnd::new(UnfollowedCause::Cycle, path);
                step.action = BuildAction::Unfollowed(UnfollowedStep::adding_resources(cycle));
            } else {
                pending.push(start(included));
            }
        }
    }
    sizes
}

/// `sizes` has those of the kustomizations that `steps` include.
fn measure(
    steps: &[BuildStep],
    sizes: &PerKustomization<BuildSize>,
    files: &RepositoryFiles<'_>,
) -> BuildSize {
    let mut size = BuildSize {
        depth: 1,
        passes: 1,
        work: steps.len(),
        ..BuildSize::default()
    };
    for step in steps {
        match step.action {
            BuildAction::AddFile(input) => {
                size.resources = size.resources.saturating_add(resources_in(files, input));
            }
            BuildAction::AddBase(base) => size.include(sizes[base]),
            BuildAction::AddComponent(component) => {
                size.include(sizes[component]);
                size.passes = size.passes.saturating_add(sizes[component].passes);
                size.scans = size.scans.saturating_add(sizes[component].scans);
                size.lookups = size.lookups.saturating_add(sizes[component].lookups);
            }
            _ => size.count_searches(&step.action),
        }
    }
    let work_on_resources = size.resources.saturating_mul(size.full_passes());
    size.work = size.work.saturating_add(work_on_resources);
    size
}

fn resources_in(files: &RepositoryFiles<'_>, input: InputId) -> usize {
    let documents = files.documents_of(input).len();
    documents.max(files.sources[input].bytes.len() / BYTES_PER_RESOURCE)
}

impl BuildSize {
    fn include(&mut self, included: Self) {
        self.depth = self.depth.max(included.depth + 1);
        self.resources = self.resources.saturating_add(included.resources);
        self.work = self.work.saturating_add(included.work);
        self.has_lost_names |= included.has_lost_names;
    }

    fn count_searches(&mut self, action: &BuildAction) {
        for target in action.searches() {
            if target.is_some_and(|target| target.exact_name().is_some()) {
                self.lookups = self.lookups.saturating_add(1);
            } else {
                self.scans = self.scans.saturating_add(1);
            }
        }
        if let BuildAction::Unfollowed(step) = action {
            let is_broad =
                |target: &PatchTarget| target.exact_name().is_none() && !target.is_of_config();
            self.has_lost_names |= step.may_change.iter().any(is_broad);
        }
    }

    /// How many times each resource counts at this level.
    fn full_passes(&self) -> usize {
        let mut scans = self.scans;
        if self.has_lost_names {
            scans = scans.saturating_add(self.lookups);
        }
        1 + self.passes / COMPONENTS_PER_PASS + scans.saturating_sub(FREE_SCANS) / SCANS_PER_PASS
    }
}

/// Marks the roots that pass a limit. If together they pass the total, the largest are the ones left out.
pub fn mark_too_large(
    all: &mut PerKustomization<Kustomization>,
    sizes: &PerKustomization<BuildSize>,
) {
    let mut roots: Vec<_> = all.ids().collect();
    roots.retain(|&id| all[id].is_root() && all[id].used_as != KustomizationUse::TooLarge);
    roots.sort_by_key(|&root| sizes[root].work);
    let mut total = 0;
    for root in roots {
        let BuildSize { depth, work, .. } = sizes[root];
        if depth <= MAX_DEPTH && work <= MAX_WORK && total + work <= MAX_WORK_OF_ALL {
            total += work;
        } else {
            all[root].used_as = KustomizationUse::TooLarge;
        }
    }
}
