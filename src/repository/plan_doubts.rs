//! A plan against running objects compares whole workloads. This says where podstamp does not know one well enough.

use std::path::Path;

use super::files::{FileRole, RepositoryFiles};
use super::index::RepositoryIndex;
use super::kustomize::{Builds, BuiltValue, Doubt, DoubtCause, PathSegment, WorkloadInBuild};
use super::placement::Placement;
use crate::diagnostic::{Diagnostic, Notice, Source, Topic};
use crate::files::argument::{folder_as_shell_word, is_kustomization};
use crate::input::{InputId, LocatedResource};
use crate::k8s::Kinds;
use crate::yaml::Problem;

/// The warning for a build whose effect is unknown, if it is. `is_new` says that nothing of its name runs.
pub fn warning_on_build(
    index: &RepositoryIndex<'_>,
    placement: &Placement<'_>,
    workload: &WorkloadInBuild,
    is_new: bool,
) -> Option<Notice> {
    let files = index.files;
    let resource = workload.resource();
    let mut doubt = workload
        .doubt_if_partial(resource)
        .or(resource.identity_doubt());
    if doubt.is_none() && is_new {
        return None;
    }
    if doubt.is_none() {
        doubt = doubt_on_spec(workload);
    }

    let base = resource.address()?.input;
    let cause = if let Some(doubt) = doubt {
        let file = &files.sources[doubt.by].name;
        format!("podstamp cannot work out all that {file} does to it")
    } else if !files.is_target(base) && placement.lacks_stamps(workload) {
        let file = &files.sources[base].name;
        format!("its stamps would go into {file}, which is not among the paths")
    } else {
        return None;
    };
    let problem = Problem::new(format!("its effect is unknown, since {cause}"));
    let build = files.sources[workload.build.input];
    Some(Topic::Overlay.warning(problem.help(help_to_plan_build(build))))
}

/// The first unknown value of the spec that may differ from what the model shows.
fn doubt_on_spec(workload: &WorkloadInBuild) -> Option<Doubt> {
    let resource = workload.resource();
    for (path, doubt) in resource.unknowns() {
        let is_in_metadata = path.starts_with(&PathSegment::path(&["metadata"]));
        let may_differ = match doubt.cause {
            // Flux commits the new image, so the file has the one that is deployed now.
            DoubtCause::ImagePolicy => false,
            DoubtCause::Renamed => {
                let value = resource.body.at(&path).map(BuiltValue::as_before);
                let name = value.and_then(BuiltValue::scalar).unwrap_or_default();
                workload.build.renames_a_resource || workload.means_hashed_name(name)
            }
            _ => true,
        };
        if may_differ && !is_in_metadata {
            return Some(doubt);
        }
    }
    None
}

/// `build` is a kustomization, or the file of a Flux or Argo CD object.
fn help_to_plan_build(build: &Source) -> String {
    match build.path.as_deref() {
        Some(path) if is_kustomization(path) => {
            let folder = folder_as_shell_word(path);
            format!("plan the build, with `kustomize build {folder} | podstamp --plan --live …`")
        }
        _ => {
            "pipe the output of `flux build kustomization` or `argocd app manifests` into the plan"
                .to_owned()
        }
    }
}

/// A workload that no build has, though it lies in the folder of a named kustomization.
pub struct UnbuiltWorkload<'r> {
    pub found: LocatedResource<'r>,
    pub kustomization: InputId,
}

pub fn unbuilt_workloads<'r>(
    files: &'r RepositoryFiles<'r>,
    builds: &Builds<'_>,
    kinds: &Kinds,
) -> Vec<UnbuiltWorkload<'r>> {
    let with_role = |role| {
        files
            .target_ids()
            .filter(move |&input| files.role(input) == role)
    };
    let kustomizations: Vec<_> = with_role(FileRole::Kustomization).collect();
    let mut unbuilt = Vec::new();
    if kustomizations.is_empty() {
        return unbuilt;
    }
    for input in with_role(FileRole::Manifest) {
        let is_above =
            |other: &&InputId| is_in_folder_of(files.sources[input], files.sources[**other]);
        for found in files.resources_of(input, |group, kind| kinds.is_workload(group, kind)) {
            if builds.workloads_at(found.address()).is_empty()
                && let Some(&kustomization) = kustomizations.iter().find(is_above)
            {
                unbuilt.push(UnbuiltWorkload {
                    found,
                    kustomization,
                });
            }
        }
    }
    unbuilt
}

/// At any depth.
fn is_in_folder_of(file: &Source, kustomization: &Source) -> bool {
    let folder = kustomization.real_path.as_deref().and_then(Path::parent);
    match (&file.real_path, folder) {
        (Some(path), Some(folder)) => path.starts_with(folder),
        _ => false,
    }
}

impl UnbuiltWorkload<'_> {
    /// It may be applied by hand, or it may have left the release.
    pub fn note(&self, files: &RepositoryFiles<'_>) -> Diagnostic {
        let kustomization = files.sources[self.kustomization];
        let message = format!(
            "{} does not build it, and yet the plan takes it for deployed",
            kustomization.name
        );
        let help =
            "if kustomize deploys this folder, give the plan the output of `kustomize build`";
        let resource = &self.found.resource;
        let problem = Problem::at(resource.node.mark(), message).help(help);
        self.found
            .source
            .locate(Topic::Overlay.note(problem))
            .about(resource.id())
    }
}
