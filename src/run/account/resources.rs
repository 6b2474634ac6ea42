//! The standing of one resource, or of a document that should have been one.

use std::sync::LazyLock;

use indexmap::IndexSet;
use memchr::memmem::{self, Finder};

use super::Standing;
use super::pod_makers::{self, PodMaker, Way, pod_maker_types};
use super::unbuilt_source::{UnbuiltCause, UnbuiltSource};
use super::unreached::{Remedy, UnreachedCause, UnreachedSort};
use crate::config::{Config, UnknownName};
use crate::k8s::{Kinds, MetadataPath, Resource, nodes_at};
use crate::stamp::{Inspection, Markers, MissingTemplate, Skip, Stamped};
use crate::yaml::{self, Node, PathStep};

/// `false` if a document of this type, which is no known workload, plainly makes no pods and need not be parsed.
pub fn may_make_pods(kinds: &Kinds, group: &str, kind: &str, text: &[u8]) -> bool {
    static CONTAINERS: LazyLock<[Finder<'_>; 1]> = LazyLock::new(|| [Finder::new("containers")]);
    if never_makes_pods(group, kind) {
        return false;
    }
    pod_makers::is_pod_maker(group, kind)
        || yaml::may_spell(text, &*CONTAINERS)
        || right_spelling(kinds, group, kind).is_some()
}

/// For a resource of a known kind of workload, which has been through the core.
pub fn of_workload(config: &Config, workload: &Resource<'_>, stamped: &Stamped<'_>) -> Standing {
    if stamped.skip == Some(Skip::Named) {
        return Standing::Exempted;
    }
    if config.has_requirement {
        return of_inspection(stamped.inspection.clone());
    }
    if stamped.skip == Some(Skip::NoTemplate) {
        return of_inspection(Inspection::without_template(&config.kinds, workload));
    }
    match MissingTemplate::of_operator(&config.kinds, workload) {
        Some(missing) => of_inspection(Inspection::TemplateMissing(missing)),
        None => Standing::Checked,
    }
}

pub fn of_inspection(inspection: Inspection) -> Standing {
    match inspection {
        Inspection::NotRequired => Standing::Exempted,
        Inspection::MakesNoPods => Standing::MakesNoPods,
        Inspection::Checked => Standing::Checked,
        Inspection::TemplateMissing(MissingTemplate { cause, remedy }) => {
            let detail = format!("{cause}, so {remedy}");
            UnreachedCause::new(UnreachedSort::NoTemplate, cause, Remedy::Mend(remedy))
                .with_detail(Some(detail))
                .into()
        }
        Inspection::Blocked(mut because) => {
            if because.is_empty() {
                because += "podstamp did not look at them";
            }
            let cause = UnreachedCause::new(
                UnreachedSort::Unchecked,
                &because,
                Remedy::CHECK_RUNNING_PODS,
            );
            cause.with_detail(Some(because)).into()
        }
    }
}

/// For a resource that is of no known kind of workload. `unbuilt` is asked only about an Argo CD or Flux object.
pub fn of_other(
    config: &Config,
    resource: &Resource<'_>,
    unbuilt: impl FnOnce() -> Option<UnbuiltSource>,
) -> Standing {
    let cause = if never_makes_pods(resource.group(), resource.kind) {
        None
    } else if let Some(row) = pod_makers::find(resource.group(), resource.kind) {
        of_pod_maker(&config.kinds, row, resource, unbuilt)
    } else if resource.api_version.is_empty() {
        of_missing_api_version(config, resource)
    } else {
        of_unknown_kind(config, resource)
    };
    match cause {
        None => Standing::MakesNoPods,
        Some(_) if is_skipped(config, resource) => Standing::Exempted,
        Some(cause) => cause.into(),
    }
}

/// For a document or a list's item that has no `kind`. With an `apiVersion`, it was probably meant to be a resource.
pub fn of_kindless(node: Node<'_>) -> Standing {
    // kubectl takes no bare list, but other tools do.
    let mut items = node.items();
    if items.any(|item| item.get("apiVersion").is_some() && describes_pods(item)) {
        return misspelt(
            "it is a bare list",
            "make it the `items` of a List".to_owned(),
        )
        .into();
    }
    let entries = node.entries();
    let key_like = |name: &str| {
        entries
            .keys()
            .find(|key| key.trim().eq_ignore_ascii_case(name))
    };
    let has_body = key_like("metadata").is_some() && key_like("spec").is_some();
    let is_meant_as_resource = match (key_like("apiVersion"), key_like("kind")) {
        (Some(_), Some(_)) => true,
        (Some(_), None) | (None, Some(_)) => has_body || has_containers(node),
        (None, None) => has_body && has_containers(node),
    };
    if !is_meant_as_resource {
        return Standing::MakesNoPods;
    }
    let remedy = match key_like("kind") {
        Some(key) if *key != "kind" => format!("write `kind` in place of `{key}`"),
        _ => "give it a `kind`".to_owned(),
    };
    misspelt("it has no `kind`", remedy).into()
}

/// For text that follows the end of a document with no `---` before it.
pub fn of_ignored_text(text: &[u8]) -> Standing {
    let mentions = |word: &str| memmem::find(text, word.as_bytes()).is_some();
    if !mentions("kind") && !mentions("containers") {
        return Standing::MakesNoPods;
    }
    let remedy = "correct the indentation above it, or put a `---` line before it";
    misspelt(
        "the text from here on is part of no document",
        remedy.to_owned(),
    )
    .into()
}

/// The commonest kinds that make no pods, and those that only describe pods: schemas and policies.
pub fn never_makes_pods(group: &str, kind: &str) -> bool {
    match group {
        "kyverno.io" => !pod_makers::is_pod_maker(group, kind),
        "" => matches!(kind, "ConfigMap" | "Secret" | "Service" | "ServiceAccount"),
        "rbac.authorization.k8s.io" | "networking.k8s.io" | "policy" | "apiextensions.k8s.io" => {
            true
        }
        _ => false,
    }
}

fn is_skipped(config: &Config, resource: &Resource<'_>) -> bool {
    let names = [Some(resource.name().unwrap_or_default())];
    let namespace = Some(config.namespace_or_default(resource.namespace));
    config
        .skip
        .iter()
        .any(|pattern| pattern.matches(resource, &names, namespace, UnknownName::MatchesOnlyStar))
}

fn of_pod_maker(
    kinds: &Kinds,
    row: &PodMaker,
    resource: &Resource<'_>,
    unbuilt: impl FnOnce() -> Option<UnbuiltSource>,
) -> Option<UnreachedCause> {
    let mut places = row
        .names
        .iter()
        .flat_map(|path| nodes_at(resource.node, path));
    let name = places.find_map(Node::text);
    match row.way {
        Way::FluxChart => Some(of_chart(UnreachedSort::HelmRelease, name)),
        Way::Chart => Some(of_chart(UnreachedSort::Deployer, name)),
        Way::Package => Some(of_package(name)),
        Way::Sources(paths) => of_sources(paths, resource, unbuilt),
        Way::Generator(path) => {
            let is_pod_maker = |kind: &&str| {
                kinds
                    .all()
                    .chain(pod_maker_types())
                    .any(|known| known.1 == *kind)
            };
            let kind = nodes_at(resource.node, path)
                .into_iter()
                .filter_map(Node::text)
                .find(is_pod_maker)?;
            let because = format!("it generates resources of the kind {kind}");
            Some(UnreachedCause::new(
                UnreachedSort::Deployer,
                because,
                Remedy::CHECK_RUNNING_PODS,
            ))
        }
        Way::Operator => {
            let because = "its operator makes them, and podstamp knows no place for their keys";
            Some(UnreachedCause::new(
                UnreachedSort::Operator,
                because,
                Remedy::CHECK_RUNNING_PODS,
            ))
        }
    }
}

fn of_sources(
    paths: &[&str],
    resource: &Resource<'_>,
    unbuilt: impl FnOnce() -> Option<UnbuiltSource>,
) -> Option<UnreachedCause> {
    let all: Vec<_> = paths
        .iter()
        .flat_map(|path| nodes_at(resource.node, path))
        .collect();
    // Argo CD's `helm` shows that a folder in git is a chart.
    let is_chart =
        |source: &&Node<'_>| source.find(&["chart"]).is_some() || source.find(&["helm"]).is_some();
    if let Some(&chart) = all.iter().find(is_chart) {
        return Some(of_chart(
            UnreachedSort::Application,
            first_text(chart, &["chart", "path"]),
        ));
    }
    let unbuilt = unbuilt()?;
    let path = || all.iter().find_map(|&source| first_text(source, &["path"]));
    let name = unbuilt.text.as_deref().or_else(path);
    let state = match unbuilt.cause {
        UnbuiltCause::Chart => return Some(of_chart(UnreachedSort::Application, name)),
        UnbuiltCause::Artifact => "is not a folder",
        UnbuiltCause::Plugin => "is rendered by a plugin",
        UnbuiltCause::Jsonnet => "is rendered with Jsonnet",
        UnbuiltCause::Templated => "is filled in later",
        UnbuiltCause::NotHere => "is not a folder that podstamp can see",
    };
    let name = name.map(without_credentials);
    let because = match &name {
        Some(name) => format!("its source {name} {state}"),
        None => format!("its source {state}"),
    };
    Some(
        UnreachedCause::new(UnreachedSort::Deployer, because, Remedy::CHECK_RUNNING_PODS)
            .with_detail(name),
    )
}

fn first_text<'d>(map: Node<'d>, keys: &[&str]) -> Option<&'d str> {
    keys.iter().find_map(|key| map.find_text(&[key]))
}

fn of_chart(sort: UnreachedSort, name: Option<&str>) -> UnreachedCause {
    let name = name.map(without_credentials);
    let because = match &name {
        Some(name) => format!("it deploys the chart {name}"),
        None => "it deploys a chart".to_owned(),
    };
    UnreachedCause::new(sort, because, Remedy::CHECK_THE_CHART).with_detail(name)
}

fn of_package(name: Option<&str>) -> UnreachedCause {
    let name = name.map(without_credentials);
    let because = match &name {
        Some(name) => format!("it deploys {name} from elsewhere"),
        None => "it deploys manifests from elsewhere".to_owned(),
    };
    UnreachedCause::new(UnreachedSort::Deployer, because, Remedy::CHECK_RUNNING_PODS)
        .with_detail(name)
}

/// An address such as `https://user:token@host/repo` must not bring its token into a log.
pub fn without_credentials(address: &str) -> String {
    if let Some((scheme, rest)) = address.split_once("://") {
        let authority = rest.split('/').next().unwrap_or_default();
        if let Some(at) = authority.rfind('@') {
            return format!("{scheme}://{}", &rest[at + 1..]);
        }
    }
    address.to_owned()
}

fn of_missing_api_version(config: &Config, resource: &Resource<'_>) -> Option<UnreachedCause> {
    // Without a requirement, the warning `no-api-version` says enough.
    if !config.has_requirement {
        return None;
    }
    let mut known_types = config.kinds.all().chain(pod_maker_types());
    if !known_types.any(|(_, kind)| kind == resource.kind) && !has_containers(resource.node) {
        return None;
    }
    Some(misspelt(
        "it has no apiVersion",
        "give it an `apiVersion`".to_owned(),
    ))
}

fn of_unknown_kind(config: &Config, resource: &Resource<'_>) -> Option<UnreachedCause> {
    let kinds = &config.kinds;
    let mut paths = IndexSet::new();
    let searched = MetadataPath::search(resource.node, &mut |metadata| {
        paths.insert(path_for_config(&metadata));
        Ok(())
    });
    let has_pods = !paths.is_empty() || searched.is_err();

    let mut intended = right_spelling(kinds, resource.group(), resource.kind);
    if intended.is_none() && has_pods {
        intended = nearest_built_in(kinds, resource);
    }
    if let Some((group, kind)) = intended {
        let remedy = match group {
            _ if group == resource.group() => format!("write {kind}"),
            "" => format!("write {kind}, with apiVersion: v1"),
            _ => format!("write {kind}, with apiVersion: {group}/v1"),
        };
        return Some(misspelt("its kind or its apiVersion is misspelt", remedy));
    }

    if !has_pods {
        if !runs_images(resource.node) {
            return None;
        }
        let because = "it has containers, and podstamp knows no place for their pods' keys";
        return Some(UnreachedCause::new(
            UnreachedSort::Operator,
            because,
            Remedy::CHECK_RUNNING_PODS,
        ));
    }
    // A marker gets the pods stamped, but requirements hold only for known kinds.
    if !config.has_requirement && has_marker(resource) {
        return None;
    }
    let because = "podstamp does not know its kind";
    // The schema of a Notebook has no field for the template's metadata.
    if resource.is("kubeflow.org", "Notebook") {
        let cause = UnreachedCause::new(
            UnreachedSort::UnknownKind,
            because,
            Remedy::CHECK_RUNNING_PODS,
        );
        return Some(
            cause.with_detail(Some("only the webhook can stamp its pods, with ownedPods")),
        );
    }
    let group = resource.group();
    let kind = resource.kind;
    let paths = Vec::from_iter(paths).join("', '");
    let remedy = format!(
        "add this to a config: kinds: [{{group: '{group}', kind: {kind}, paths: ['{paths}']}}]"
    );
    let cause = UnreachedCause::new(
        UnreachedSort::UnknownKind,
        because,
        Remedy::Mend(remedy.clone()),
    );
    Some(cause.with_detail(Some(remedy)))
}

fn misspelt(because: &str, remedy: String) -> UnreachedCause {
    UnreachedCause::new(
        UnreachedSort::MisspeltKind,
        because,
        Remedy::Mend(remedy.clone()),
    )
    .with_detail(Some(remedy))
}

/// The known kind of the same group that differs from `kind` only in case.
fn right_spelling<'k>(kinds: &'k Kinds, group: &str, kind: &str) -> Option<(&'k str, &'k str)> {
    let is_intended = |known: &(&str, &str)| known.0 == group && known.1.eq_ignore_ascii_case(kind);
    kinds
        .correct_spelling(group, kind)
        .or_else(|| pod_maker_types().find(is_intended))
}

/// A custom resource's group has a dot, so a group without one is a slip for one of Kubernetes' own.
fn nearest_built_in<'k>(kinds: &'k Kinds, resource: &Resource<'_>) -> Option<(&'k str, &'k str)> {
    const MOST_TYPING_ERRORS: usize = 2;
    if resource.group().contains('.') {
        return None;
    }
    let written = resource.kind.to_lowercase();
    let distance = |kind: &str| strsim::osa_distance(&kind.to_lowercase(), &written);
    let built_in = kinds.all().filter(|(group, _)| !group.contains('.'));
    let (group, kind) = built_in.min_by_key(|(_, kind)| distance(kind))?;
    if distance(kind) <= MOST_TYPING_ERRORS {
        Some((group, kind))
    } else {
        None
    }
}

pub fn describes_pods(node: Node<'_>) -> bool {
    has_containers(node) || runs_images(node)
}

/// Whether `node` holds a pod template.
fn has_containers(node: Node<'_>) -> bool {
    let mut has_found = false;
    let searched = MetadataPath::search(node, &mut |_| {
        has_found = true;
        Ok(())
    });
    has_found || searched.is_err()
}

/// Whether any map within `node` has `containers` with an `image`, even outside a pod template.
fn runs_images(node: Node<'_>) -> bool {
    let mut containers = node.find_items(&["containers"]);
    containers.any(|container| container.get("image").is_some())
        || node.items().any(runs_images)
        || node.entries().into_values().any(runs_images)
}

fn has_marker(resource: &Resource<'_>) -> bool {
    Markers::read(resource, &mut Vec::new()).is_ok_and(|markers| markers.is_marked())
}

/// As a config's `kinds` writes it, such as `spec.workers[].template.metadata`.
fn path_for_config(metadata: &MetadataPath<'_>) -> String {
    let mut text = String::new();
    for step in &metadata.path {
        match *step {
            PathStep::Key(key) | PathStep::LeadingKey(key) => {
                if !text.is_empty() {
                    text.push('.');
                }
                text += key;
            }
            PathStep::Index(_) => text += "[]",
        }
    }
    text
}
