//! Decides which file of a kustomize tree gets which key.
//!
//! The aim is that editing the files and then building them gives what `kustomize build | podstamp` gives.
//! Where no edit can do that, the key is withheld, and a message says why.
//!
//! A workload in a build is made of *layers*: its base, and each patch that has a file of its own.
//! Only layers are edited. For each key, the method has five steps:
//!
//! 1. Stamp each build, to learn the value that it needs (`stamped_build.rs`). If that value rests on
//!    something that the files do not settle, it gets a doubt (`doubts.rs`).
//! 2. Follow the key through each build, to find the layer that has the last word on it (`key_history.rs`).
//! 3. Let each build that uses a layer vote on the key in that layer (`votes.rs`). The layer gets the value if
//!    the votes agree, none has a doubt, and nothing relies on the old value (`planner.rs`). A key that is
//!    moved leaves all the layers of a build, or none (`moves.rs`).
//! 4. Write what was decided into the layer (`layer_edit.rs`).
//! 5. Compare what each build will have with what it needs, and explain each difference (`explanation.rs`,
//!    with the wording in `withheld_keys.rs`).
//!
//! For example, `dev` and `prod` include `base`, and a patch in `prod` sets the pod's annotation `team: ops`.
//!
//! - Under `--annotate team=core`, both builds need `core`. In `dev` the base has the last word, and in `prod`
//!   the patch has. So both files get `team: core`.
//! - A rule stamps the image's tag, and `prod` changes the tag with `images`. The base has the last word in both
//!   builds, and no value there is true of both. So the key is withheld, with a warning.

mod config_in_build;
mod doubts;
mod edited_workload;
mod explanation;
mod kept;
mod key_history;
mod layer_edit;
mod moves;
mod needed_value;
mod planner;
mod rendered;
mod stamped_build;
mod votes;
mod withheld_keys;
mod writable_maps;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use self::edited_workload::EditedWorkload;
use self::needed_value::KeyLocation;
use self::planner::KeyPlanner;
use self::stamped_build::StampedBuild;
use self::withheld_keys::{Explanation, Reason, WithheldKeys};
use super::files::FileRole;
use super::index::RepositoryIndex;
use crate::diagnostic::{Fault, Notice, Severity, Topic};

use crate::input::{Address, InputId};
use crate::repository::kustomize::{AnsweredWorkload, Builds, WorkloadInBuild};
use crate::stamp::Subject;
use crate::stamp::app::KeptnApp;
use crate::yaml::Problem;

pub struct Placement<'r> {
    index: &'r RepositoryIndex<'r>,
    planner: KeyPlanner<'r>,
}

impl<'r> Placement<'r> {
    pub fn new(index: &'r RepositoryIndex<'r>) -> Self {
        Self {
            index,
            planner: KeyPlanner::new(index),
        }
    }

    pub fn builds(&self) -> &Builds<'r> {
        &self.planner.builds
    }

    /// The built workloads that the base or the patch at `layer` goes into.
    pub fn workloads_at(&self, layer: Address) -> Vec<WorkloadInBuild> {
        self.planner.builds.workloads_at(layer)
    }

    /// Replaces the changes that `subject` asked for by itself with those that its builds need.
    ///
    /// `own_fault` is what stamping the file by itself ran into. It counts only if a build fails too.
    /// Returns the Keptn app whose request belongs in this file.
    pub fn place_keys<'d>(
        &'d self,
        subject: &mut Subject<'d>,
        layer: Address,
        own_fault: Option<Fault>,
    ) -> Result<Option<KeptnApp>, Fault> {
        let builds = self.stamp_builds(self.workloads_at(layer));
        let keys = needed_keys(&builds);
        let own_notices = std::mem::take(&mut subject.notices);
        if let Some(warning) = self.warning_on_failed_build(&builds) {
            if let Some(fault) = own_fault {
                return Err(fault);
            }
            if let Some(syntax_error) = self.index.config_objects.syntax_error() {
                return Err(syntax_error.into());
            }
            subject.notices.push(warning);
        }

        layer_edit::write_keys(&self.planner, &mut subject.workload, layer, &keys);
        layer_edit::keep_maps_that_patches_need(&mut subject.workload, &builds);

        let withheld = self.explain_keys(&builds, layer, &keys);
        subject.skipped_keys = withheld.skipped_keys();
        let own_builds = deployed_with_base(&builds, layer);
        for build in &own_builds {
            pass_on_findings(build, &withheld, &own_notices, subject);
        }
        subject.notices.extend(withheld.notices(self.index.files));
        Ok(self.keptn_app(&own_builds, layer, subject))
    }

    /// The workload whose base is at `base`, in each build that is deployed, once the files are edited.
    pub fn edited_workloads<'a>(
        &self,
        workloads: &'a [WorkloadInBuild],
        base: Address,
    ) -> Vec<EditedWorkload<'a>> {
        let own: Vec<_> = workloads
            .iter()
            .filter(|workload| is_deployed(workload) && has_base(workload, base))
            .collect();
        let builds = self.stamp_builds(own.iter().copied().cloned());
        let keys = needed_keys(&builds);
        own.into_iter()
            .map(|workload| EditedWorkload::new(&self.planner, workload, &keys))
            .collect()
    }

    /// The workloads that a named file builds or changes, in files which this run may not edit.
    pub fn read_only_workloads(&self) -> Vec<AnsweredWorkload> {
        self.workloads_of_named_builds(|input| !self.planner.may_edit_file(input))
    }

    /// The workloads that a named file builds or changes, and whose base is in a file that `is_wanted`.
    pub fn workloads_of_named_builds(
        &self,
        is_wanted: impl Fn(InputId) -> bool,
    ) -> Vec<AnsweredWorkload> {
        let mut found = self.planner.builds.answered_workloads(is_wanted);
        found.retain(|answered| {
            let resource = answered.workload.resource();
            self.index
                .config
                .kinds
                .is_workload(resource.group(), resource.kind())
        });
        found
    }

    /// Whether stamping the build may give anything that the edited build will not have.
    pub fn lacks_stamps(&self, workload: &WorkloadInBuild) -> bool {
        let stamped = self.planner.stamped(workload);
        let has_doubt = stamped
            .needs
            .values()
            .any(|needed| !needed.doubts.is_empty());
        has_doubt || self.falls_short(workload)
    }

    /// Whether the edited build will lack something that stamping it would surely give.
    pub fn falls_short(&self, workload: &WorkloadInBuild) -> bool {
        let stamped = self.planner.stamped(workload);
        for (location, needed) in &stamped.needs {
            // A stamp that may be false should be absent.
            let right_text = if needed.is_doubtful_stamp() {
                None
            } else {
                needed.text.as_deref()
            };
            if let Some(after) = self.planner.key_after_edit(workload, location)
                && after.text() != right_text
            {
                return true;
            }
        }
        false
    }

    fn stamp_builds(
        &self,
        workloads: impl IntoIterator<Item = WorkloadInBuild>,
    ) -> Vec<Arc<StampedBuild<'r>>> {
        workloads
            .into_iter()
            .map(|workload| self.planner.stamped(&workload))
            .collect()
    }

    fn warning_on_failed_build(&self, builds: &[Arc<StampedBuild<'_>>]) -> Option<Notice> {
        for build in builds {
            if is_deployed(&build.workload)
                && let Some(cause) = &build.failure
            {
                let file = &self.index.files.sources[build.input()].name;
                let message = format!(
                    "it is left alone, since its build by {file} cannot be stamped: {cause}"
                );
                return Some(Topic::Overlay.warning(Problem::new(message)));
            }
        }
        None
    }

    /// Says where the edited builds will differ from the stamped ones.
    fn explain_keys(
        &self,
        builds: &[Arc<StampedBuild<'_>>],
        layer: Address,
        keys: &BTreeSet<&KeyLocation>,
    ) -> WithheldKeys {
        // A workload is reported with its base. If the base is only context, it is reported with its patches.
        let is_reported_here = |workload: &WorkloadInBuild| match workload.resource().address() {
            Some(base) => base == layer || !self.index.files.is_target(base.input),
            None => false,
        };
        let mut reported: Vec<_> = builds
            .iter()
            .filter(|build| is_reported_here(&build.workload))
            .collect();
        // The deployed builds come first, since the others only speak of keys that have no message yet.
        reported.sort_by_key(|build| !is_deployed(&build.workload));

        let mut withheld = WithheldKeys::default();
        for build in reported {
            for &location in keys {
                let found = explanation::explain(&self.planner, build, location, layer, &withheld);
                if let Some(explanation) = found {
                    withheld.add(explanation, &location.key);
                }
            }
        }
        withheld
    }

    /// A Keptn request goes into the base's file, and so into all its builds. They must agree on the app.
    fn keptn_app(
        &self,
        builds: &[&StampedBuild<'_>],
        layer: Address,
        subject: &mut Subject<'_>,
    ) -> Option<KeptnApp> {
        let (first, others) = builds.split_first()?;
        let rival = others
            .iter()
            .find(|other| other.app_name() != first.app_name());
        if let Some(rival) = rival {
            let inputs = [first.input(), rival.input()];
            let explanation = Explanation::new(Reason::Disagreement, Severity::Warning, inputs);
            let mut withheld = WithheldKeys::default();
            withheld.add(explanation, "the Keptn request");
            subject.notices.extend(withheld.notices(self.index.files));
            return None;
        }
        if self.index.files.role(layer.input) == FileRole::Patch {
            return None;
        }
        let mut app = first.app.clone()?;
        app.namespace = subject.workload.resource.namespace.map(str::to_owned);
        Some(app)
    }
}

/// False for the plain `kustomize build` of a folder that Flux or Argo CD deploys with changes of their own.
fn is_deployed(workload: &WorkloadInBuild) -> bool {
    workload.build.superseded_by.is_none()
}

fn has_base(workload: &WorkloadInBuild, base: Address) -> bool {
    workload.resource().address() == Some(base)
}

fn deployed_with_base<'a, 'r>(
    builds: &'a [Arc<StampedBuild<'r>>],
    base: Address,
) -> Vec<&'a StampedBuild<'r>> {
    builds
        .iter()
        .map(Arc::as_ref)
        .filter(|build| is_deployed(&build.workload) && has_base(&build.workload, base))
        .collect()
}

/// The keys that any of `builds` needs to have set or removed.
fn needed_keys<'a>(builds: &'a [Arc<StampedBuild<'_>>]) -> BTreeSet<&'a KeyLocation> {
    builds.iter().flat_map(|build| build.needs.keys()).collect()
}

/// Gives `subject` what stamping `build` had to say, except about the keys that are withheld.
///
/// A build is in no file. So if the file by itself had the same notice, that one is used, since it has a place.
fn pass_on_findings(
    build: &StampedBuild<'_>,
    withheld: &WithheldKeys,
    own_notices: &[Notice],
    subject: &mut Subject<'_>,
) {
    for notice in &build.notices {
        if notice.key.as_ref().is_some_and(|key| withheld.has(key)) {
            continue;
        }
        let with_place = own_notices
            .iter()
            .find(|own| own.problem.message == notice.problem.message);
        subject.notices.push(with_place.unwrap_or(notice).clone());
    }
    for skipped in &build.skipped_keys {
        if !withheld.has(&skipped.key) {
            subject.skipped_keys.push(skipped.clone());
        }
    }
}
