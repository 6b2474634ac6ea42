//! Refuses the changes to a workload's metadata that the API server would refuse.

use std::collections::HashSet;

use super::draft::{Difference, Draft};
use super::metadata_path::MetadataPath;
use super::pod_metadata::PodMetadata;
use super::resource::Resource;
use super::selector::Selector;
use super::validation;
use crate::yaml::{Node, Problem};

/// Only what the steps have changed is checked. A fault that the input already has is not podstamp's.
pub fn check_changes(metadata: &PodMetadata<'_>, resource: &Resource<'_>) -> Result<(), Problem> {
    check_new_entries(&metadata.annotations)?;
    check_new_entries(&metadata.labels)?;
    check_annotation_size(metadata)?;
    check_selector(metadata, resource)
}

fn check_new_entries(draft: &Draft<'_>) -> Result<(), Problem> {
    for Difference { key, request, .. } in draft.differences() {
        let Some(value) = &request.value else {
            continue;
        };
        let text = value.text().unwrap_or_default();
        if let Err(cause) = validation::check_unfilled_entry(draft.field, key, text) {
            return Err(Problem::at(draft.mark_of(key), cause));
        }
    }
    Ok(())
}

fn check_annotation_size(metadata: &PodMetadata<'_>) -> Result<(), Problem> {
    let annotations = &metadata.annotations;
    let mut differences = annotations.differences();
    let sets_a_key = differences.any(|difference| difference.request.value.is_some());
    if !sets_a_key {
        return Ok(());
    }
    let checked =
        validation::check_annotation_size(&metadata.location.identity, annotations.result());
    checked.map_err(|cause| {
        let help = "leave out the largest; a pattern excludes one with `!key`";
        Problem::at(annotations.mark, cause).help(help)
    })
}

fn check_selector(metadata: &PodMetadata<'_>, resource: &Resource<'_>) -> Result<(), Problem> {
    let labels = &metadata.labels;
    let changed_keys: HashSet<_> = labels.changed_keys().collect();
    if changed_keys.is_empty() {
        return Ok(());
    }
    let Some(selector) = selector_of(&metadata.location, resource) else {
        return Ok(());
    };
    let selector = Selector::from_node(selector);
    let mut failing_keys = selector.failing_keys(|key| labels.text(key));
    let Some(key) = failing_keys.find(|key| changed_keys.contains(key)) else {
        return Ok(());
    };
    let verb = if labels.has(key) {
        "changing"
    } else {
        "removing"
    };
    let message = format!(
        "{verb} the pod label {key} would stop the pods from matching the workload's selector"
    );
    let help = format!("leave {key} alone; among the labels to copy, `!{key}` does that");
    Err(Problem::at(labels.mark_of(key), message).help(help))
}

/// The selector that the labels at `path` must match.
fn selector_of<'d>(path: &MetadataPath<'d>, resource: &Resource<'d>) -> Option<Node<'d>> {
    if path.is_own() {
        return None;
    }
    match (resource.group(), resource.kind) {
        ("apps.kruise.io", "UnitedDeployment") => resource.node.find(&["spec", "selector"]),
        // These kinds take the template's labels as their selector when they state none.
        ("", "ReplicationController") | ("" | "apps.openshift.io", "DeploymentConfig") => {
            path.selector().or_else(|| path.holder()?.find(&["labels"]))
        }
        _ => path.selector(),
    }
}
