//! Gives a standing to each named file, and to all that the named kustomizations and patches bring from elsewhere.
//!
//! The resources of the stamped files are not here. They get theirs as they pass through the core.

use std::path::Path;

use super::context::Absence;
use super::files::{FileRole, RepositoryFiles};
use super::index::RepositoryIndex;
use super::kustomize::{Unfollowed, UnfollowedCause};
use super::placement::Placement;
use super::roles::may_hold_kind;
use super::templates::TemplateTool;
use super::ytt;
use crate::diagnostic::Diagnostic;
use crate::files::exclusion;
use crate::files::location::shown;
use crate::input::InputId;
use crate::k8s::{self, FoundResource, group_of};
use crate::run::account::{
    Account, AccountItem, Remedy, Standing, UnreachedCause, UnreachedSort, charts, pod_maker_types,
    resources,
};
use crate::stamp::markers;

pub fn record_files(index: &RepositoryIndex<'_>, account: &mut Account) {
    let files = index.files;
    charts::record(files.targets.sources, account);
    for input in files.target_ids() {
        let item = AccountItem::file(files.sources[input]);
        match files.role(input) {
            // Each of its resources has a standing.
            FileRole::Manifest => {}
            // Its chart has a standing.
            FileRole::ChartManifest | FileRole::Template(TemplateTool::Helm) => {}
            // The workloads that it builds or changes have a standing, and so has each entry that leads nowhere.
            FileRole::Kustomization | FileRole::Patch | FileRole::GeneratorData => {}
            FileRole::Template(tool) => account.record(item, of_template(index, input, tool)),
            FileRole::Other => record_other_documents(index, input, account),
        }
    }
}

/// A clone without `--recurse-submodules` has an empty folder in the place of each submodule.
pub fn record_empty_submodules(
    files: &RepositoryFiles<'_>,
    account: &mut Account,
) -> Result<(), Diagnostic> {
    for (folder, absence) in files.gaps.passed_by() {
        let is_named = folder
            .ancestors()
            .any(|above| files.named_folders.contains(above));
        if *absence == Absence::EmptySubmodule && is_named {
            let remedy = Remedy::Mend("run `git submodule update --init`".to_owned());
            let cause =
                UnreachedCause::new(UnreachedSort::Submodule, format!("it {absence}"), remedy);
            account.record_folder(Path::new(&shown(folder)), cause)?;
        }
    }
    Ok(())
}

fn of_template(index: &RepositoryIndex<'_>, input: InputId, tool: TemplateTool) -> Standing {
    let text = &index.files.sources[input].bytes;
    let is_computed = tool == TemplateTool::Ytt && ytt::has_computed_document(text);
    if !is_computed && !may_make_pods(index, text) {
        return Standing::MakesNoPods;
    }
    let cause = if tool == TemplateTool::Ytt {
        let remedy = Remedy::CheckWith("ytt -f … | podstamp");
        UnreachedCause::new(UnreachedSort::YttTemplate, "it is a ytt template", remedy)
    } else {
        let remedy = Remedy::CHECK_RUNNING_PODS;
        UnreachedCause::new(UnreachedSort::Template, "it is a template", remedy)
    };
    cause.into()
}

/// Without flags or rules there is no account, but a marker in a ytt template must not go unmentioned.
pub fn record_marked_templates(index: &RepositoryIndex<'_>, account: &mut Account) {
    for input in index.files.target_ids() {
        let source = index.files.sources[input];
        let is_ytt = index.files.template_tool(input) == Some(TemplateTool::Ytt);
        if is_ytt && markers::may_be_in_workload(&source.bytes) {
            account.record(
                AccountItem::file(source),
                of_template(index, input, TemplateTool::Ytt),
            );
        }
    }
}

/// A file with no resource may hold one that has lost its `kind`, or that is too broken to look like one.
fn record_other_documents(index: &RepositoryIndex<'_>, input: InputId, account: &mut Account) {
    let source = index.files.sources[input];
    for document in index.files.documents_of(input) {
        document.with_document(|tree| match tree {
            Ok(tree) => {
                let found = tree.root().map(k8s::find_resources).unwrap_or_default();
                for found in found {
                    if let FoundResource::Kindless(node) = found {
                        let item = AccountItem {
                            source,
                            mark: Some(node.mark()),
                            resource: None,
                        };
                        account.record(item, resources::of_kindless(node));
                    }
                }
            }
            Err(problem) => {
                let item = AccountItem {
                    source,
                    mark: problem.mark,
                    resource: None,
                };
                account.record(item, of_broken_document(index, document.bytes()));
            }
        });
    }
}

fn of_broken_document(index: &RepositoryIndex<'_>, text: &[u8]) -> Standing {
    let has_api_version = memchr::memmem::find(text, b"apiVersion").is_some();
    if !has_api_version || !may_make_pods(index, text) {
        return Standing::MakesNoPods;
    }
    let because = "it may hold a workload, and is not valid YAML";
    let remedy = Remedy::Mend("mend it".to_owned());
    UnreachedCause::new(UnreachedSort::Template, because, remedy).into()
}

fn may_make_pods(index: &RepositoryIndex<'_>, text: &[u8]) -> bool {
    let types: Vec<_> = index.config.kinds.all().chain(pod_maker_types()).collect();
    may_hold_kind(text, &types)
}

/// The core sees a resource under the kind that its file states, so it misses one that a patch makes a workload.
pub fn record_changed_kinds(
    index: &RepositoryIndex<'_>,
    placement: &Placement<'_>,
    account: &mut Account,
) {
    for answered in placement.workloads_of_named_builds(|input| index.files.is_target(input)) {
        let built = answered.workload.resource();
        let written_group = group_of(built.written.text("apiVersion").unwrap_or_default());
        let written_kind = built.written.text("kind").unwrap_or_default();
        if built.is_partial() || index.config.kinds.is_workload(written_group, written_kind) {
            continue;
        }
        let because = format!(
            "a patch turns the {written_kind} {} into a {}",
            built.name(),
            built.kind()
        );
        let cause =
            UnreachedCause::new(UnreachedSort::Unchecked, &because, Remedy::CHECK_THE_BUILD);
        let item = AccountItem::file(index.files.sources[answered.named_by]);
        account.record(item, cause.with_detail(Some(because)).into());
    }
}

/// The entries of the named builds that lead to nothing that podstamp can read.
pub fn record_references(index: &RepositoryIndex<'_>, account: &mut Account) {
    record_entries(index, index.unfollowed(), account);
}

/// Such a patch shows that a workload has gone missing, as when its file is emptied.
pub fn record_unmatched_patches(
    index: &RepositoryIndex<'_>,
    placement: &Placement<'_>,
    account: &mut Account,
) {
    record_entries(index, &placement.builds().unmatched_patches(), account);
}

fn record_entries(index: &RepositoryIndex<'_>, entries: &[Unfollowed], account: &mut Account) {
    for entry in entries {
        let source = index.files.sources[entry.input];
        let item = AccountItem {
            source,
            mark: entry.mark,
            resource: None,
        };
        account.record(item, of_reference(index, entry));
    }
}

fn of_reference(index: &RepositoryIndex<'_>, entry: &Unfollowed) -> Standing {
    let mut state = entry.cause.describe().to_owned();
    let text = resources::without_credentials(&entry.text);
    let mut path_to_exclude = None;
    // To exclude the whole kustomization would also hide what it does to its other resources.
    if let UnfollowedCause::Chart | UnfollowedCause::RemoteBase | UnfollowedCause::Plugin =
        entry.cause
    {
        let name = exclusion::entry_name(&text);
        if exclusion::excludes_entry(&index.config.exclude, &name) {
            return Standing::Exempted;
        }
        path_to_exclude = Some(name);
    }
    if let (UnfollowedCause::Missing | UnfollowedCause::Unreadable, Some(path)) =
        (entry.cause, &entry.path)
    {
        match index.files.gaps.why_absent(path) {
            Absence::Excluded => return Standing::Exempted,
            absence => state = absence.to_string(),
        }
        // A pattern cannot lead out of the working folder, but a name matches at any depth.
        let shown = shown(path);
        path_to_exclude = if shown.starts_with("..") {
            path.file_name()
                .map(|name| name.to_string_lossy().into_owned())
        } else {
            Some(shown)
        };
    }

    let mend = |change: &str| Remedy::Mend(change.to_owned());
    let (sort, remedy) = match entry.cause {
        UnfollowedCause::Chart => (UnreachedSort::KustomizeChart, Remedy::CHECK_THE_BUILD),
        UnfollowedCause::RemoteBase => (UnreachedSort::RemoteBase, Remedy::CHECK_THE_BUILD),
        UnfollowedCause::Plugin | UnfollowedCause::TooLarge => {
            (UnreachedSort::Reference, Remedy::CHECK_THE_BUILD)
        }
        UnfollowedCause::Missing | UnfollowedCause::Unreadable => (
            UnreachedSort::Reference,
            mend("correct the entry or bring back what it names"),
        ),
        UnfollowedCause::InvalidFile
        | UnfollowedCause::InvalidKustomization
        | UnfollowedCause::UnmatchedPatch
        | UnfollowedCause::Cycle => (
            UnreachedSort::Reference,
            mend("mend what `kustomize build` says about it"),
        ),
    };
    let because = format!("{text} {state}");
    let detail = if sort == UnreachedSort::Reference {
        because.clone()
    } else {
        text
    };
    let mut cause = UnreachedCause::new(sort, because, remedy).with_detail(Some(detail));
    cause.path_to_exclude = path_to_exclude;
    cause.into()
}

/// The HelmReleases and other makers of pods that the named builds take from files which are only context.
pub fn record_context_resources(index: &RepositoryIndex<'_>, account: &mut Account) {
    let kinds = &index.config.kinds;
    let is_wanted = |group: &str, kind: &str| {
        !kinds.is_workload(group, kind) && !resources::never_makes_pods(group, kind)
    };
    for found in index
        .kustomizations
        .context_resources(index.files, is_wanted)
    {
        let standing = resources::of_other(index.config, &found.resource, || {
            index.kustomizations.unbuilt_source(found.address())
        });
        account.record(
            AccountItem::resource(found.source, &found.resource),
            standing,
        );
    }
}
