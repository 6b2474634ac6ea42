//! Finds the pod keys that the webhook copied or moved there, and that the workload's manifest no longer has.
//!
//! A deploy tool removes only what it applied. It never applied these to the pods, so they would stay for ever.

use std::collections::HashSet;

use crate::config::{Config, KeyPatterns};
use crate::k8s::update::Update;
use crate::k8s::{Cause, Change, Field, MetadataPath, Requester, Resource, Workload, kbld};
use crate::stamp::Markers;
use crate::yaml::{Node, PathStep};

/// With each update, these send every key of the manifest that the object lacks, as does any server-side apply.
const DEPLOY_MANAGERS: [&str; 4] = [
    "kubectl-client-side-apply",
    "helm",
    "helm-controller",
    "argocd-controller",
];

/// The removals that are due when `manager` updates `old` to `new`.
pub fn removals<'d>(
    new: &Resource<'d>,
    old: &Resource<'d>,
    manager: Option<&str>,
    config: &'d Config,
) -> Option<Vec<Change<'d>>> {
    use Update::{Refused, RefusedIfNamed, RefusedOnceStarted, RefusedUnlessSuspended};
    let update = config.kinds.update(new.group(), new.kind);
    if matches!(
        update,
        Refused | RefusedIfNamed | RefusedOnceStarted | RefusedUnlessSuspended
    ) {
        return None;
    }
    let markers = Markers::read(old, &mut Vec::new()).ok()?;
    if markers.first.is_none() && !config.kinds.is_workload(new.group(), new.kind) {
        return None;
    }
    let (mut workload, before) = (
        Workload::of(new, &config.kinds).ok()?,
        Workload::of(old, &config.kinds).ok()?,
    );
    // Without `managedFields`, nothing tells the webhook's keys from the manifest's.
    if !workload.has_templates() || managers(new).next().is_none() {
        return None;
    }
    let is_deploying = |entry: &Node<'_>| {
        let name = entry
            .find_text(&["manager"])
            .filter(|name| Some(*name) == manager);
        name.is_some_and(|name| {
            DEPLOY_MANAGERS.contains(&name) || entry.find_text(&["operation"]) == Some("Apply")
        })
    };
    for field in Field::BOTH {
        // A moved key is gone from the workload, but its manager still owns it there.
        let mut dropped = owned_keys(managers(old).filter(is_deploying), &before.own.site, field)?;
        dropped.extend(before.own.draft(field).keys());
        dropped.retain(|key| !workload.own.draft(field).has(key));
        for (pod, earlier) in workload.pods_mut().iter_mut().zip(before.pods()) {
            let keys = earlier
                .draft(field)
                .keys()
                .filter(|key| dropped.contains(key));
            let keys: Vec<_> = keys
                .filter(|key| travels(field, key, &markers, config))
                .collect();
            let owned = (!keys.is_empty())
                .then(|| owned_keys(managers(new), &pod.site, field))
                .flatten();
            for key in keys
                .into_iter()
                .filter(|key| owned.as_ref().is_some_and(|owned| !owned.contains(key)))
            {
                pod.draft_mut(field)
                    .put(key, None, Cause::Copied, Requester::Webhook);
            }
        }
    }
    workload
        .changes(&mut Vec::new())
        .ok()
        .filter(|changes| !changes.is_empty())
}

fn managers<'d>(resource: &Resource<'d>) -> impl Iterator<Item = Node<'d>> + use<'d> {
    resource.node.find_items(&["metadata", "managedFields"])
}

/// The keys that `managers` own at `site`. `None` within a list, which a deploy tool replaces whole.
fn owned_keys<'d>(
    managers: impl Iterator<Item = Node<'d>>,
    site: &MetadataPath<'_>,
    field: Field,
) -> Option<HashSet<&'d str>> {
    let mut path = vec!["fieldsV1".to_owned()];
    for step in site.path.iter().chain([&PathStep::Key(site.key(field)?)]) {
        let (PathStep::Key(key) | PathStep::LeadingKey(key)) = step else {
            return None;
        };
        path.push(format!("f:{key}"));
    }
    let maps = managers.filter_map(|entry| path.iter().try_fold(entry, |node, key| node.get(key)));
    Some(
        maps.flat_map(Node::written_pairs)
            .filter_map(|(key, _)| key.strip_prefix("f:"))
            .collect(),
    )
}

/// Whether a marker or a rule copies or moves `key`.
fn travels(field: Field, key: &str, markers: &Markers, config: &Config) -> bool {
    let (picks, rules) = (
        |patterns: &KeyPatterns| patterns.picks(key),
        config.rules.iter(),
    );
    match field {
        Field::Labels => rules
            .flat_map(|rule| &rule.copy_labels)
            .chain([&markers.copy_labels])
            .any(picks),
        Field::Annotations
            if kbld::is_key(key)
                && (markers.kbld.is_some() || rules.clone().any(|rule| rule.kbld)) =>
        {
            true
        }
        Field::Annotations => rules
            .flat_map(|rule| rule.copy.iter().chain(&rule.moves))
            .chain([&markers.copy, &markers.moves])
            .any(picks),
    }
}
