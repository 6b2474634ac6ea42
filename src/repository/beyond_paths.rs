//! Finds the pods that a named kustomization brings, and that this run cannot stamp.

use super::in_builds;
use super::index::RepositoryIndex;
use super::kustomize::{UnfollowedCause, WorkloadInBuild};
use super::placement::Placement;
use crate::diagnostic::ResourceId;
use crate::run::unreached::{Unreached, UnreachedSort};
use crate::stream::InputId;

pub fn find(index: &RepositoryIndex<'_>, placement: &Placement<'_>) -> Vec<Unreached> {
    let entry = |sort, input: InputId, resource, detail| Unreached {
        sort,
        input: index.files.sources[input].name.clone(),
        line: None,
        resource,
        detail,
    };
    let mut unreached = Vec::new();
    for unfollowed in index.kustomizations.unfollowed(index.files) {
        let sort = match unfollowed.cause {
            UnfollowedCause::Chart => UnreachedSort::KustomizeChart,
            UnfollowedCause::RemoteBase => UnreachedSort::RemoteBase,
            _ => continue,
        };
        if index.files.is_target(unfollowed.input) {
            unreached.push(entry(sort, unfollowed.input, None, Some(unfollowed.text)));
        }
    }
    // Nothing is reported in a file of the context, so the named kustomization gets the entry.
    for workload in placement.out_of_reach() {
        if placement.falls_short(&workload) || fails_a_requirement(index, placement, &workload) {
            let id = id_of(&workload);
            unreached.push(entry(
                UnreachedSort::OutsidePaths,
                workload.build.input,
                Some(id),
                None,
            ));
        }
    }
    unreached
}

fn fails_a_requirement(
    index: &RepositoryIndex<'_>,
    placement: &Placement<'_>,
    workload: &WorkloadInBuild,
) -> bool {
    let Some(address) = workload.resource().address() else {
        return false;
    };
    let verdict = in_builds::judge(
        index,
        placement,
        std::slice::from_ref(workload),
        address,
        None,
    );
    verdict.is_ok_and(|verdict| !verdict.unmet.is_empty())
}

fn id_of(workload: &WorkloadInBuild) -> ResourceId {
    let resource = workload.resource();
    ResourceId {
        api_version: resource.api_version().into(),
        kind: resource.kind().into(),
        name: resource.name().into(),
        namespace: resource.namespace().map(str::to_owned),
    }
}
