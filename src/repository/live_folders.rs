//! Gives the files of a `--live` folder their roles, and keeps those that are manifests.
//!
//! A plan compares the input's builds with these files. That is only right where a build leaves them as they are.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::context;
use super::files::{FileRole, RepositoryFiles};
use super::kustomize::{
    Builds, BuiltValue, Kustomizations, NamedOverlays, PathSegment, UnfollowedCause,
    WorkloadInBuild, may_name_config,
};
use super::{plan_doubts, roles};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Source};
use crate::files::argument::{folder_as_shell_word, is_kustomization};
use crate::input::{InputId, with_ids};
use crate::live::common_ending;
use crate::run::Job;
use crate::yaml::Problem;

/// `sources` are what `--live` names. `input_builds` are the kustomizations around the job's input.
/// Returns the notes on them, and on what the search around them could not read.
pub fn keep_manifests(
    sources: &mut Vec<Source>,
    config: &Config,
    job: &Job<'_>,
    input_builds: &Kustomizations,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    if !sources.iter().any(has_role) {
        return Ok(Vec::new());
    }
    let named: Vec<PathBuf> = config
        .rules
        .iter()
        .flat_map(|rule| rule.live.clone())
        .collect();
    let context = context::read(sources, &named, &config.exclude);
    let mut notes = context.gaps.notes();
    let kept = choose_files(
        sources,
        &context.sources,
        config,
        job,
        input_builds,
        &mut notes,
    )?;
    let all = std::mem::take(sources).into_iter().chain(context.sources);
    for (input, source) in with_ids(all) {
        if kept.contains(&input) {
            sources.push(source);
        }
    }
    Ok(notes)
}

fn choose_files(
    sources: &[Source],
    context: &[Source],
    config: &Config,
    job: &Job<'_>,
    input_builds: &Kustomizations,
    notes: &mut Vec<Diagnostic>,
) -> Result<BTreeSet<InputId>, Diagnostic> {
    let mut files = RepositoryFiles::new(sources, context);
    let real_path = |path: &Path| path.canonicalize().ok();
    let kustomizations = Kustomizations::of(&files, NamedOverlays::MayBeParts, &real_path);
    files.set_roles(roles::classify(&files, &kustomizations, &config.kinds));
    let builds = Builds::new(&kustomizations, &files, &config.kinds);

    let mut workloads = Vec::new();
    let is_workload = |group: &str, kind: &str| config.kinds.is_workload(group, kind);
    for found in kustomizations.context_resources(&files, is_workload) {
        let in_builds = builds.workloads_at(found.address()).into_iter();
        workloads.extend(in_builds.filter(|workload| files.is_target(workload.build.input)));
    }
    for workload in workloads_of_targets(&files, &builds, config) {
        // An overlay outside the folder matters only if the input, too, is planned by its builds.
        if files.is_target(workload.build.input) || !input_builds.is_empty() {
            workloads.push(workload);
        }
    }
    if job.is_plan {
        if let Some(input) = first_changing_build(&workloads, &kustomizations, &files) {
            return Err(refusal(files.sources[input], job.sources));
        }
        for unbuilt in plan_doubts::unbuilt_workloads(&files, &builds, &config.kinds) {
            // A kustomization lists its file, so a patch has deleted it.
            if kustomizations
                .used_inputs()
                .any(|input| input == unbuilt.found.input)
            {
                return Err(refusal(files.sources[unbuilt.kustomization], job.sources));
            }
            notes.push(unbuilt.note(&files));
        }
    }
    Ok(manifests(&files, &workloads))
}

/// A file that is named by itself is taken for running objects, so that the output of a failed command is an error.
fn has_role(source: &Source) -> bool {
    source.came_from_walk || source.path.as_deref().is_some_and(is_kustomization)
}

/// What the workloads and the patches among the named files go into.
fn workloads_of_targets<'r>(
    files: &'r RepositoryFiles<'r>,
    builds: &Builds<'_>,
    config: &Config,
) -> Vec<WorkloadInBuild> {
    let mut workloads = Vec::new();
    for input in files.target_ids() {
        for found in files.resources_of(input, |group, kind| config.kinds.is_workload(group, kind))
        {
            workloads.extend(builds.workloads_at(found.address()));
        }
    }
    workloads
}

/// The files to read: the manifests among the named ones, and those that a named kustomization lists.
fn manifests(files: &RepositoryFiles<'_>, workloads: &[WorkloadInBuild]) -> BTreeSet<InputId> {
    // Reading a folder that holds nothing of use gives the error that says so.
    if files
        .target_ids()
        .all(|input| files.role(input) == FileRole::Other)
    {
        return files.target_ids().collect();
    }
    let mut kept = BTreeSet::new();
    for input in files.target_ids() {
        let role = files.role(input);
        if !has_role(files.sources[input]) || (role.is_stamped() && role != FileRole::Patch) {
            kept.insert(input);
        }
    }
    for workload in workloads {
        if let Some(address) = workload.resource().address()
            && !workload.resource().is_partial()
        {
            kept.insert(address.input);
        }
    }
    kept
}

/// The file of the first build whose workloads are not those that the files show.
fn first_changing_build(
    workloads: &[WorkloadInBuild],
    kustomizations: &Kustomizations,
    files: &RepositoryFiles<'_>,
) -> Option<InputId> {
    if let Some(changed) = workloads.iter().find(|workload| is_changed(workload)) {
        return Some(changed.build.input);
    }
    // A remote base is out of sight on both sides alike. A chart or a plugin may change with any edit here.
    let mut unfollowed = kustomizations.unfollowed(files).into_iter();
    let entry = unfollowed.find(|entry| entry.cause != UnfollowedCause::RemoteBase)?;
    Some(entry.named_by)
}

fn is_changed(workload: &WorkloadInBuild) -> bool {
    let resource = workload.resource();
    resource.body != resource.written
        || resource.is_partial()
        || !resource.opaque_steps.is_empty()
        || uses_hashed_name(workload)
}

/// kustomize adds a hash to the name of a generated ConfigMap or Secret, and to each mention of it.
fn uses_hashed_name(workload: &WorkloadInBuild) -> bool {
    let is_mention = |path: &[PathSegment], value: &BuiltValue| match value.scalar() {
        Some(name) if may_name_config(path) => workload.means_hashed_name(name),
        _ => false,
    };
    !workload.resource().body.find(&is_mention).is_empty()
}

/// `build` is a kustomization, or an object of Flux or Argo CD.
fn refusal(build: &Source, inputs: &[Source]) -> Diagnostic {
    let message = "the files under --live do not show the workloads that this builds, so they cannot be compared";
    let plan = "podstamp --plan --live earlier.yaml new.yaml";
    let help = match build.path.as_deref() {
        Some(path) if is_kustomization(path) => {
            let earlier = folder_as_shell_word(path);
            let new = same_kustomization_in(inputs, path)
                .map_or("NEW_FOLDER".to_owned(), folder_as_shell_word);
            format!(
                "build both sides: `kustomize build {earlier} > earlier.yaml && kustomize build {new} > new.yaml && {plan}`"
            )
        }
        _ => format!(
            "render both sides with `flux build kustomization` or `argocd app manifests`, which add their own \
             steps to `kustomize build`, and run `{plan}`"
        ),
    };
    build.diagnose(Problem::new(message).help(help))
}

/// The kustomization among `inputs` whose path ends most like `earlier`.
fn same_kustomization_in<'s>(inputs: &'s [Source], earlier: &Path) -> Option<&'s Path> {
    let paths = inputs.iter().filter_map(|input| input.path.as_deref());
    paths
        .filter(|path| is_kustomization(path))
        .max_by_key(|path| {
            let depth = path.iter().count();
            (common_ending(path, earlier), std::cmp::Reverse(depth))
        })
}
