//! The resources that make pods, and that flags and rules do not reach.

use std::sync::LazyLock;

use indexmap::IndexSet;
use memchr::memmem::Finder;

use super::entry::{Unreached, UnreachedSort};
use crate::config::Config;
use crate::k8s::{self, Found, Kinds, MetadataPath, Resource, nodes_at};
use crate::stamp::Markers;
use crate::stream::InputDocument;
use crate::yaml::{self, Node, PathStep};

/// Where the kinds that deploy a chart name it. Argo CD's `helm` shows that a folder in git is one.
const CHARTS: [(&str, &str, UnreachedSort, &[&str]); 3] = [
    (
        "helm.toolkit.fluxcd.io",
        "HelmRelease",
        UnreachedSort::HelmRelease,
        &["spec.chart.spec", "spec.chartRef"],
    ),
    (
        "argoproj.io",
        "Application",
        UnreachedSort::Application,
        &["spec.source", "spec.sources[]"],
    ),
    (
        "argoproj.io",
        "ApplicationSet",
        UnreachedSort::Application,
        &[
            "spec.template.spec.source",
            "spec.template.spec.sources[]",
            "spec.generators[].*.template.spec.source",
            "spec.generators[].*.template.spec.sources[]",
        ],
    ),
];

/// The commonest kinds that make no pods, and those that only describe pods: schemas and policies.
fn makes_no_pods(group: &str, kind: &str) -> bool {
    matches!(
        (group, kind),
        ("", "ConfigMap" | "Secret" | "Service" | "ServiceAccount")
            | (
                "rbac.authorization.k8s.io"
                    | "networking.k8s.io"
                    | "policy"
                    | "apiextensions.k8s.io"
                    | "kyverno.io",
                _
            )
    )
}

/// `false` if a document of this type plainly is not worth parsing.
fn may_count(kinds: &Kinds, group: &str, kind: &str, text: &[u8]) -> bool {
    static CONTAINERS: LazyLock<[Finder<'_>; 1]> = LazyLock::new(|| [Finder::new("containers")]);
    if makes_no_pods(group, kind) {
        false
    } else if kinds.is_workload(group, kind) {
        kinds.may_have_unstamped_pods(group, kind)
    } else {
        CHARTS.iter().any(|row| (row.0, row.1) == (group, kind))
            || yaml::may_spell(text, &*CONTAINERS)
            || kinds.in_other_case(group, kind).is_some()
    }
}

/// Under a gate, a marker does not vouch for an unknown kind.
pub fn find<'d, 'r: 'd>(
    config: &Config,
    documents: impl Iterator<Item = &'d InputDocument<'r>>,
    is_gate: bool,
) -> Vec<Unreached> {
    let mut unreached = Vec::new();
    for entry in documents {
        if entry
            .plain_type()
            .is_some_and(|(group, kind)| !may_count(&config.kinds, group, kind, entry.bytes()))
        {
            continue;
        }
        entry.with_document(|parsed| {
            for found in parsed
                .ok()
                .and_then(|document| document.root())
                .into_iter()
                .flat_map(k8s::find_resources)
            {
                let Found::Resource(resource) = found else {
                    continue;
                };
                let Some((sort, detail)) = classify(&config.kinds, &resource, is_gate) else {
                    continue;
                };
                let (names, namespace) = (
                    [Some(resource.name().unwrap_or_default())],
                    config.namespace_or_default(resource.namespace),
                );
                if !config
                    .skip
                    .iter()
                    .any(|pattern| pattern.matches(&resource, &names, Some(namespace), false))
                {
                    let (input, line) = (
                        entry.source.name.clone(),
                        entry.source.line(resource.node.mark().offset()),
                    );
                    unreached.push(Unreached {
                        sort,
                        input,
                        line: Some(line),
                        resource: Some(resource.id()),
                        detail,
                    });
                }
            }
        });
    }
    unreached
}

fn classify(
    kinds: &Kinds,
    resource: &Resource<'_>,
    is_gate: bool,
) -> Option<(UnreachedSort, Option<String>)> {
    let (group, kind) = (resource.group(), resource.kind);
    // A missing apiVersion has a warning of its own.
    if makes_no_pods(group, kind) || resource.api_version.is_empty() {
        return None;
    }
    if kinds.is_workload(group, kind) {
        let pods = kinds.unstamped_pods(resource)?;
        let detail = format!("{}, so {}", pods.cause, pods.remedy);
        return Some((UnreachedSort::NoTemplate, Some(detail)));
    }
    if let Some(&(.., sort, paths)) = CHARTS.iter().find(|row| (row.0, row.1) == (group, kind)) {
        let is_chart = |source: &Node<'_>| {
            sort == UnreachedSort::HelmRelease
                || source.find(&["chart"]).or(source.find(&["helm"])).is_some()
        };
        let chart = paths
            .iter()
            .flat_map(|path| nodes_at(resource.node, path))
            .find(is_chart);
        let name = chart.and_then(|chart| {
            ["chart", "path", "name"]
                .into_iter()
                .find_map(|key| chart.find_text(&[key]))
        });
        return (chart.is_some() || sort == UnreachedSort::HelmRelease)
            .then(|| (sort, name.map(str::to_owned)));
    }
    let mut paths = IndexSet::new();
    let searched = MetadataPath::search(resource.node, &mut |site| {
        paths.insert(path_for_config(&site));
        Ok(())
    });
    let has_pods = !paths.is_empty() || searched.is_err();
    if let Some((group, kind)) = kinds
        .in_other_case(group, kind)
        .or_else(|| near_built_in(kinds, resource).filter(|_| has_pods))
    {
        let api_version = if group == resource.group() {
            String::new()
        } else {
            format!(", with apiVersion: {group}/v1").replace(" /", " ")
        };
        return Some((
            UnreachedSort::MisspeltKind,
            Some(format!("write {kind}{api_version}")),
        ));
    }
    let has_marker =
        || Markers::read(resource, &mut Vec::new()).is_ok_and(|markers| markers.first.is_some());
    if !has_pods || !is_gate && has_marker() {
        return None;
    }
    let detail = match (group, kind) {
        // Its schema has no field for the template's metadata.
        ("kubeflow.org", "Notebook") => {
            "only the webhook can stamp its pods, with ownedPods".to_owned()
        }
        _ => format!(
            "add this to a config: kinds: [{{group: '{group}', kind: {kind}, paths: ['{}']}}]",
            Vec::from_iter(paths).join("', '")
        ),
    };
    Some((UnreachedSort::UnknownKind, Some(detail)))
}

/// A custom resource's group has a dot, so any other is a slip for one of Kubernetes' own.
fn near_built_in<'k>(kinds: &'k Kinds, resource: &Resource<'_>) -> Option<(&'k str, &'k str)> {
    let distance = |(_, kind): &(&str, &str)| {
        strsim::osa_distance(&kind.to_lowercase(), &resource.kind.to_lowercase())
    };
    let built_in = kinds
        .all()
        .filter(|(group, _)| !group.contains('.') && !resource.group().contains('.'));
    built_in
        .min_by_key(distance)
        .filter(|nearest| distance(nearest) <= 2)
}

fn path_for_config(site: &MetadataPath<'_>) -> String {
    let steps = site.path.iter().flat_map(|step| match *step {
        PathStep::Key(key) | PathStep::LeadingKey(key) => [".", key],
        PathStep::Index(_) => ["[]", ""],
    });
    steps.skip(1).collect()
}
