//! Warns of markers that are misspelt, or in a place where they are not read.

use super::names::{ALL, PARTS_OF_KBLD_MARKER};
use crate::diagnostic::{Notice, Topic};
use crate::k8s::{Kinds, Resource, keys};
use crate::yaml::{Mark, Node, Problem};

/// Longer keys are not compared with kbld's marker, which bounds the work.
const MAX_COMPARED_LENGTH: usize = 99;

pub fn astray(resource: &Resource<'_>, kinds: &Kinds) -> Vec<Notice> {
    let mut notices = Vec::new();
    if let Some(metadata) = resource.node.get("metadata") {
        check_metadata(resource, metadata, "among the labels", &mut notices);
    }
    for pod in kinds.pod_metadata_paths(resource).unwrap_or_default() {
        if !pod.is_own()
            && let Some(metadata) = pod.holder()
        {
            check_metadata(resource, metadata, "on the pod template", &mut notices);
        }
    }
    notices
}

/// `place` is how a message says where a misplaced marker is.
fn check_metadata(
    resource: &Resource<'_>,
    metadata: Node<'_>,
    place: &str,
    notices: &mut Vec<Notice>,
) {
    // Helm's and kustomize's common annotations put a marker on both the workload and its pods, which works.
    let workload_has = |marker| resource.annotation(marker).is_some();
    for map_key in ["annotations", "labels", "podAnnotations"] {
        let Some(map) = metadata.get(map_key) else {
            continue;
        };
        for (key, value) in map.written_pairs() {
            if is_misspelt_kbld_marker(key) && !workload_has(keys::KBLD_MARKER) {
                let help = format!("did you mean {}?", keys::KBLD_MARKER);
                notices.push(not_a_marker(key, value.mark(), help));
            } else if ALL.contains(&key) && !workload_has(key) {
                let message = format!("the marker {key} has no effect {place}");
                let help = "put it in the workload's own metadata.annotations";
                let problem = Problem::at(value.mark(), message).help(help);
                notices.push(Topic::MisplacedMarker.warning(problem));
            }
        }
    }
}

pub fn not_a_marker(key: &str, mark: Mark, help: String) -> Notice {
    let problem = Problem::at(mark, format!("{key} is not a marker"));
    Topic::UnknownMarker.warning(problem.help(help))
}

fn is_misspelt_kbld_marker(key: &str) -> bool {
    const LETTERS: &str = "addpodannotations";
    const MAX_MISTAKES: usize = 3;
    // This runs for every key of every workload, and the length of its name rules most out.
    let name_start = key
        .bytes()
        .rposition(|byte| byte == b'/')
        .map_or(0, |slash| slash + 1);
    let name = &key[name_start..];
    if name.len() < LETTERS.len() - MAX_MISTAKES || key.len() > MAX_COMPARED_LENGTH {
        return false;
    }
    if key == keys::KBLD_MARKER
        || key.starts_with(keys::OWN_PREFIX)
        || !PARTS_OF_KBLD_MARKER.iter().any(|part| key.contains(part))
    {
        return false;
    }
    let letters = name.to_ascii_lowercase().replace(['-', '_'], "");
    strsim::osa_distance(&letters, LETTERS) <= MAX_MISTAKES
}
