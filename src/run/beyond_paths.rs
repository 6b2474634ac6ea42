//! Finds the pods that a named kustomization brings, and that this run cannot stamp.

use super::in_builds::InBuilds;
use super::steps::Steps;
use crate::diagnostic::ResourceId;
use crate::repository::kustomize::Unseen;
use crate::stamp::{Context, Unreached, UnreachedSort};

pub fn find(context: Context<'_>, steps: &Steps<'_>) -> Vec<Unreached> {
    let Context {
        config,
        release,
        kustomizations,
        ..
    } = context;
    let entry = |sort, input: usize, resource, detail| Unreached {
        sort,
        input: release.sources[input].name.clone(),
        line: None,
        resource,
        detail,
    };
    let unseen = kustomizations
        .unseen()
        .filter(|(_, input)| release.is_target(*input))
        .filter_map(|(unseen, input)| match unseen {
            Unseen::Chart(name) => Some(entry(
                UnreachedSort::KustomizeChart,
                input,
                None,
                Some(name.clone()),
            )),
            Unseen::Remote(address) => Some(entry(
                UnreachedSort::RemoteBase,
                input,
                None,
                Some(address.clone()),
            )),
            Unseen::Other => None,
        });
    // Context is not reported on, so it is the named kustomization that gets the entry.
    let outside = steps
        .overlays
        .out_of_reach()
        .into_iter()
        .filter_map(|appearance| {
            let (member, address) = (appearance.member(), appearance.member().address()?);
            let fails = || {
                let judged = InBuilds::of(
                    std::slice::from_ref(&appearance),
                    address,
                    steps,
                    config,
                    release,
                    None,
                );
                judged.is_ok_and(|judged| !judged.unmet.is_empty())
            };
            let (api_version, kind, name) = (
                member.api_version().into(),
                member.kind().into(),
                member.name().into(),
            );
            let id = ResourceId {
                api_version,
                kind,
                name,
                namespace: member.namespace().map(str::to_owned),
            };
            (steps.overlays.falls_short(&appearance, steps) || fails()).then(|| {
                entry(
                    UnreachedSort::OutsidePaths,
                    appearance.build.input,
                    Some(id),
                    None,
                )
            })
        });
    unseen.chain(outside).collect()
}
