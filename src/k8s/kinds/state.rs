//! What a row of the table can ask about a resource.

use crate::k8s::metadata_path::nodes_at;
use crate::yaml::{Node, ScalarType};

/// A state that a resource may be in. Each path starts at the resource.
pub enum State {
    Has(&'static str),
    IsTrue(&'static str),
    IsOneOf(&'static str, &'static [&'static str]),
    Not(&'static State),
    All(&'static [State]),
    /// For the few states that paths cannot express.
    Passes(fn(Node<'_>) -> bool),
}

impl State {
    pub fn holds_for(&self, resource: Node<'_>) -> bool {
        let nodes = |path| nodes_at(resource, path).into_iter();
        match self {
            Self::Has(path) => nodes(path).next().is_some(),
            Self::IsTrue(path) => nodes(path).any(is_true),
            Self::IsOneOf(path, values) => {
                let mut texts = nodes(path).filter_map(Node::text);
                texts.any(|text| values.contains(&text))
            }
            Self::Not(state) => !state.holds_for(resource),
            Self::All(states) => states.iter().all(|state| state.holds_for(resource)),
            Self::Passes(test) => test(resource),
        }
    }
}

fn is_true(node: Node<'_>) -> bool {
    node.scalar_type() == Some(ScalarType::Bool) && node.to_json().is_ok_and(|json| json == true)
}

/// With `workloadRef`, a Rollout uses another workload's template, and its own must stay empty.
pub fn rollout_borrows_template(rollout: Node<'_>) -> bool {
    let is_empty = |path| nodes_at(rollout, path).is_empty();
    !is_empty("spec.workloadRef")
        && is_empty("spec.template.spec.containers[]")
        && is_empty("spec.template.metadata.annotations.*")
        && is_empty("spec.template.metadata.labels.*")
}

/// A new `spec.podTemplate` would take the place of that file.
pub fn flink_reads_template_file(deployment: Node<'_>) -> bool {
    if deployment.find(&["spec", "podTemplate"]).is_some() {
        return false;
    }
    let options = deployment.find(&["spec", "flinkConfiguration"]);
    options.is_some_and(|options| names_template_file(options, ""))
}

/// Flink's options may be flat or nested. `prefix` has the keys above `options`, each with a dot.
fn names_template_file(options: Node<'_>, prefix: &str) -> bool {
    if prefix.starts_with("kubernetes.pod-template-file") {
        return true;
    }
    let mut entries = options.entries().into_iter();
    entries.any(|(key, value)| names_template_file(value, &format!("{prefix}{key}.")))
}

/// Whether each host of a ClickHouseInstallation gets an item of `spec.templates.podTemplates`.
/// A host that names none, or one that is not there, gets the operator's default template.
pub fn clickhouse_hosts_use_listed_templates(installation: Node<'_>) -> bool {
    let listed = nodes_at(installation, "spec.templates.podTemplates[].name");
    let listed: Vec<_> = listed.into_iter().filter_map(Node::text).collect();
    let defaults = installation.find(&["spec", "defaults"]);
    let default_template = defaults.and_then(clickhouse_template_of);
    let clusters = nodes_at(installation, "spec.configuration.clusters[]");
    if clusters.is_empty() {
        return default_template.is_some_and(|name| listed.contains(&name));
    }
    let mut clusters = clusters.into_iter();
    clusters.all(|cluster| hosts_use_listed_templates(cluster, default_template, &listed))
}

/// `part` is a cluster, a shard, a replica or a host. The innermost that names a template wins.
fn hosts_use_listed_templates(
    part: Node<'_>,
    outer_template: Option<&str>,
    listed: &[&str],
) -> bool {
    let template = clickhouse_template_of(part).or(outer_template);
    let is_listed = template.is_some_and(|name| listed.contains(&name));
    let layout = part.find(&["layout"]).unwrap_or(part);
    let mut has_inner_parts = false;
    for (list, count) in [("shards", "shardsCount"), ("replicas", "replicasCount")] {
        let inner_parts: Vec<_> = layout.find_items(&[list]).collect();
        // A count beyond the list adds hosts, which take this part's template.
        let count = layout
            .find_text(&[count])
            .and_then(|text| text.parse().ok());
        let has_unlisted_hosts = !inner_parts.is_empty() && count > Some(inner_parts.len());
        if has_unlisted_hosts && !is_listed {
            return false;
        }
        for inner_part in inner_parts {
            if !hosts_use_listed_templates(inner_part, template, listed) {
                return false;
            }
            has_inner_parts = true;
        }
    }
    is_listed || has_inner_parts
}

fn clickhouse_template_of(part: Node<'_>) -> Option<&str> {
    part.find_text(&["templates", "podTemplate"])
}
