//! The resources that select pods by label, indexed so that a pod meets only those that may match it.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;

use crate::config::Config;
use crate::k8s::{Draft, Resource, Selector, nodes_at};
use crate::stream::{InputId, LocatedResource};
use crate::yaml::Node;

/// `None` stands for every namespace.
type Namespace<'r> = Option<&'r str>;

/// The resources of one kind that share a selector.
pub struct Watcher {
    pub selector: Selector,
    /// Each with the index of its input.
    pub names: Vec<(String, InputId)>,
    /// It does the pods no harm to be selected.
    pub only_observes: bool,
}

#[derive(Default)]
pub struct Watchers<'r> {
    all: Vec<Watcher>,
    /// By a label that the selector requires. One that requires none is under each of its keys, with no value.
    by_label: HashMap<(Namespace<'r>, String, Option<String>), Vec<usize>>,
}

const POD_MONITOR: &str = "PodMonitor";

pub fn is_watcher(group: &str, kind: &str) -> bool {
    matches!(
        (group, kind),
        ("", "Service")
            | ("policy", "PodDisruptionBudget")
            | ("networking.k8s.io" | "extensions", "NetworkPolicy")
            | ("monitoring.coreos.com", POD_MONITOR)
    )
}

fn selectors(spec: Node<'_>) -> impl Iterator<Item = Selector> {
    let peers = ["ingress[].from[]", "egress[].to[]"]
        .into_iter()
        .flat_map(move |path| nodes_at(spec, path));
    let holders =
        std::iter::once(spec).chain(peers.filter(|peer| peer.get("namespaceSelector").is_none()));
    holders
        .filter_map(|holder| holder.find(&["selector"]).or(holder.find(&["podSelector"])))
        .map(Selector::from_node)
}

/// Only a PodMonitor can look beyond its own.
fn namespaces<'r>(
    resource: &Resource<'r>,
    spec: Node<'r>,
    config: &'r Config,
) -> Vec<Namespace<'r>> {
    let named: Vec<_> = spec
        .find_items(&["namespaceSelector", "matchNames"])
        .map(Node::text)
        .collect();
    match spec.find_text(&["namespaceSelector", "any"]) {
        Some("true") => vec![None],
        _ if named.is_empty() => vec![Some(config.namespace_or_default(resource.namespace))],
        _ => named,
    }
}

impl<'r> Watchers<'r> {
    pub fn of(config: &'r Config, resources: Vec<LocatedResource<'r>>) -> Self {
        let mut names = IndexMap::<_, Vec<_>>::new();
        for LocatedResource {
            resource, input, ..
        } in resources
        {
            let is_alias = |spec: &Node<'_>| spec.find_text(&["type"]) == Some("ExternalName");
            let Some(spec) = resource.node.find(&["spec"]).filter(|spec| !is_alias(spec)) else {
                continue;
            };
            let name = (
                format!("{}/{}", resource.kind, resource.name().unwrap_or_default()),
                input,
            );
            for namespace in namespaces(&resource, spec, config) {
                for selector in selectors(spec) {
                    let sharing = names
                        .entry((namespace, resource.kind, selector))
                        .or_default();
                    sharing.extend((sharing.last() != Some(&name)).then(|| name.clone()));
                }
            }
        }
        let mut uses = HashMap::<_, usize>::new();
        for (key, values) in names
            .keys()
            .flat_map(|(.., selector)| selector.required_values())
        {
            values
                .iter()
                .for_each(|value| *uses.entry((key, value)).or_default() += 1);
        }
        let mut by_label = HashMap::<_, Vec<usize>>::new();
        for (index, (namespace, _, selector)) in names.keys().enumerate() {
            // Many selectors may share one label, so each goes under its rarest.
            let popularity = |(key, values): &(_, &[String])| {
                values.iter().map(|one| uses[&(*key, one)]).sum::<usize>()
            };
            let labels: Vec<_> = match selector.required_values().min_by_key(popularity) {
                Some((key, values)) => values
                    .iter()
                    .map(|value| (key, Some(value.clone())))
                    .collect(),
                None => selector.keys().map(|key| (key, None)).collect(),
            };
            for (key, value) in labels {
                by_label
                    .entry((*namespace, key.to_owned(), value))
                    .or_default()
                    .push(index);
            }
        }
        let watcher = |((_, kind, selector), names)| Watcher {
            selector,
            names,
            only_observes: kind == POD_MONITOR,
        };
        Self {
            all: names.into_iter().map(watcher).collect(),
            by_label,
        }
    }

    /// Those whose verdict the changes to `labels` may alter, in the order of the input.
    pub fn near(&self, namespace: &'r str, labels: &Draft<'_>) -> impl Iterator<Item = &Watcher> {
        let old = labels
            .written()
            .iter()
            .map(|(key, value)| (*key, value.text()));
        let new = labels
            .differences()
            .flat_map(|(key, ..)| [(key, labels.text(key)), (key, None)]);
        let mut found = BTreeSet::<usize>::new();
        for (key, value) in old.chain(new) {
            let mut label = (Some(namespace), key.to_owned(), value.map(str::to_owned));
            found.extend(self.by_label.get(&label).into_iter().flatten());
            label.0 = None;
            found.extend(self.by_label.get(&label).into_iter().flatten());
        }
        found.into_iter().map(|index| &self.all[index])
    }
}
