//! How the table of kinds and a config's `kinds` spell a path.
//!
//! A path is keys separated by dots. `key[]` is each item of a list, `*` each value of a map, and
//! `key?` a wrapper that may be created. It ends at the map that holds `annotations` and
//! `labels`, or at the annotation map itself for a kind whose pods take no labels.

use crate::yaml::Node;

/// Holders that may be created as the last step of a path, even with no `?`.
pub(super) const CREATABLE_HOLDERS: [&str; 3] = ["metadata", "podMetadata", "inheritedMetadata"];
/// A path that ends in one of these names the annotation map itself.
pub(super) const ANNOTATION_MAPS: [&str; 2] = ["annotations", "podAnnotations"];

/// Where a kind with no pod spec names ConfigMaps and Secrets. These paths start at the map that
/// holds the pods' annotations, and each `^` in front goes up one level.
pub struct ConfigPaths {
    /// Paths to maps that are shaped like a pod spec or a container.
    pub specs: &'static [&'static str],
    /// Paths to the names of ConfigMaps.
    pub config_maps: &'static [&'static str],
    /// Paths to the names of Secrets.
    pub secrets: &'static [&'static str],
}

/// Checks a path from a config file.
pub fn check_path(path: &str) -> Result<(), String> {
    if !path.split('.').all(is_valid_step) {
        return Err(format!(
            "{path:?} is not a path such as spec.workers[].pod.metadata"
        ));
    }
    for step in path.split('.') {
        if matches!(key_of(step), "selector" | "volumeClaimTemplates") {
            return Err(format!(
                "{path:?} leads into a selector or a volume claim template, which are never edited"
            ));
        }
    }
    Ok(())
}

fn is_valid_step(step: &str) -> bool {
    if step == "*" {
        return true;
    }
    let key = key_of(step);
    !key.is_empty() && !key.contains(['[', ']', '*', '?', ' ', '/'])
}

/// `pod` for the steps `pod`, `pod?` and `pod[]`.
pub(super) fn key_of(step: &str) -> &str {
    match step.strip_suffix('?') {
        Some(key) => key,
        None => step.trim_end_matches("[]"),
    }
}

/// The start of `path` that podstamp does not create: `spec.kafka` of `spec.kafka.template?.metadata`.
pub fn required_part(path: &str) -> &str {
    let mut required = path;
    while let Some((start, last)) = required.rsplit_once('.') {
        let is_last_step = required.len() == path.len();
        let is_map = CREATABLE_HOLDERS.contains(&last) || ANNOTATION_MAPS.contains(&last);
        if !(last.ends_with('?') || is_last_step && is_map) {
            break;
        }
        required = start;
    }
    required
}

/// The nodes that `path` leads to from `start`. A node of the wrong shape is passed over.
pub fn nodes_at<'d>(start: Node<'d>, path: &str) -> Vec<Node<'d>> {
    let mut nodes = vec![start];
    // This splits `a[].b` into `a`, `]` and `b`.
    for step in path.split(['.', '[']) {
        let parents = nodes.iter();
        nodes = match step {
            "" => continue,
            "]" => parents.flat_map(|list| list.items()).collect(),
            "*" => parents
                .flat_map(|map| map.entries().into_values())
                .collect(),
            key => parents.filter_map(|map| map.find(&[key])).collect(),
        };
    }
    nodes
}
