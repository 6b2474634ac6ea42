//! Finds the pod keys that the webhook copied or moved there, and that the workload's manifest no
//! longer has.
//!
//! A deploy tool removes only what it applied. It never applied these keys to the pods, so they
//! would stay for ever.

use std::collections::HashSet;

use crate::config::{Config, KeyPatterns, Rule};
use crate::k8s::update::Update;
use crate::k8s::{
    Cause, Change, Field, MetadataPath, PodMetadata, Requester, Resource, Workload, kbld,
};
use crate::stamp::Markers;
use crate::yaml::{Node, PathStep};

/// With each update, these field managers send every key of the manifest that the object lacks.
/// So does any server-side apply.
const DEPLOY_MANAGERS: [&str; 4] = [
    "kubectl-client-side-apply",
    "helm",
    "helm-controller",
    "argocd-controller",
];

/// The removals that are due when the field manager `updater` changes `old` to `new`. `None` if
/// there are none.
pub fn removals<'d>(
    new: &Resource<'d>,
    old: &Resource<'d>,
    updater: Option<&str>,
    config: &'d Config,
) -> Option<Vec<Change<'d>>> {
    if may_refuse_changes(config.kinds.update(new.group(), new.kind)) {
        return None;
    }
    let markers = Markers::read(old, &mut Vec::new()).ok()?;
    if !markers.is_marked() && !config.kinds.is_workload(new.group(), new.kind) {
        return None;
    }
    let mut new_workload = Workload::of(new, &config.kinds).ok()?;
    let old_workload = Workload::of(old, &config.kinds).ok()?;
    // Without `managedFields`, nothing tells the webhook's keys from the manifest's.
    if !new_workload.has_templates() || managed_fields(new).next().is_none() {
        return None;
    }
    for field in Field::BOTH {
        let mut dropped = declared_keys(&old_workload, updater, field)?;
        dropped.retain(|key| !new_workload.own.draft(field).has(key));

        let new_pods = new_workload.pods_mut().iter_mut();
        for (new_pod, old_pod) in new_pods.zip(old_workload.pods()) {
            let mut orphans = Vec::new();
            for key in old_pod.draft(field).keys() {
                if dropped.contains(key) && is_copied_to_pods(field, key, &markers, config) {
                    orphans.push(key);
                }
            }
            remove_unless_managed(new_pod, field, &orphans, new);
        }
    }
    let changes = new_workload.changes().ok()?;
    if changes.is_empty() {
        return None;
    }
    Some(changes)
}

fn may_refuse_changes(update: Update) -> bool {
    matches!(
        update,
        Update::Refused
            | Update::RefusedIfNamed
            | Update::RefusedOnceStarted
            | Update::RefusedUnlessSuspended
    )
}

/// The keys that the manifest of a running workload had in its own metadata.
fn declared_keys<'w>(
    workload: &'w Workload<'_>,
    updater: Option<&str>,
    field: Field,
) -> Option<HashSet<&'w str>> {
    // A moved key is gone from the workload's own metadata, but its manager still owns it there.
    let entries = managed_fields(&workload.resource);
    let deployed = entries.filter(|&entry| is_from_deploy_tool(entry, updater));
    let mut keys = managed_keys(deployed, &workload.own.location, field)?;
    keys.extend(workload.own.draft(field).keys());
    Some(keys)
}

/// Whether an entry of `managedFields` belongs to `updater`, and that is a deploy tool.
fn is_from_deploy_tool(entry: Node<'_>, updater: Option<&str>) -> bool {
    let Some(updater) = updater else {
        return false;
    };
    if entry.find_text(&["manager"]) != Some(updater) {
        return false;
    }
    DEPLOY_MANAGERS.contains(&updater) || entry.find_text(&["operation"]) == Some("Apply")
}

/// Whether a marker or a rule copies or moves `key`.
fn is_copied_to_pods(field: Field, key: &str, markers: &Markers, config: &Config) -> bool {
    let picks = |patterns: &KeyPatterns| patterns.picks(key);
    if field == Field::Labels {
        let by_rule = |rule: &Rule| rule.copy_labels.iter().any(picks);
        return picks(&markers.copy_labels) || config.rules.iter().any(by_rule);
    }
    let copies_kbld = markers.kbld.is_some() || config.rules.iter().any(|rule| rule.kbld);
    if copies_kbld && kbld::is_key(key) {
        return true;
    }
    let by_rule = |rule: &Rule| rule.copy.iter().any(picks) || rule.moves.iter().any(picks);
    picks(&markers.copy) || picks(&markers.moves) || config.rules.iter().any(by_rule)
}

/// A key that some field manager owns on the pod template was put there by it, and stays.
fn remove_unless_managed<'d>(
    pod: &mut PodMetadata<'d>,
    field: Field,
    keys: &[&str],
    workload: &Resource<'d>,
) {
    if keys.is_empty() {
        return;
    }
    let Some(managed) = managed_keys(managed_fields(workload), &pod.location, field) else {
        return;
    };
    for &key in keys {
        if !managed.contains(key) {
            let draft = pod.draft_mut(field);
            draft.put(key, None, Cause::Copied, Requester::Webhook);
        }
    }
}

fn managed_fields<'d>(resource: &Resource<'d>) -> impl Iterator<Item = Node<'d>> + use<'d> {
    resource.node.find_items(&["metadata", "managedFields"])
}

/// The keys that `entries` of `managedFields` own in one map of `metadata`. `None` if the map is
/// within a list, which a deploy tool replaces whole.
fn managed_keys<'d>(
    entries: impl Iterator<Item = Node<'d>>,
    metadata: &MetadataPath<'_>,
    field: Field,
) -> Option<HashSet<&'d str>> {
    let mut path = vec!["fieldsV1".to_owned()];
    for step in &metadata.path {
        let (PathStep::Key(key) | PathStep::LeadingKey(key)) = step else {
            return None;
        };
        path.push(format!("f:{key}"));
    }
    path.push(format!("f:{}", metadata.key(field)?));

    let mut keys = HashSet::new();
    for entry in entries {
        let Some(map) = path.iter().try_fold(entry, |node, key| node.get(key)) else {
            continue;
        };
        for (name, _) in map.written_pairs() {
            if let Some(key) = name.strip_prefix("f:") {
                keys.insert(key);
            }
        }
    }
    Some(keys)
}
