//! The resources that select pods by label, indexed so that a pod meets only those that may match it.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;

use crate::config::Config;
use crate::input::{InputId, LocatedResource};
use crate::k8s::{Draft, Resource, Selector, nodes_at};
use crate::yaml::Node;

const POD_MONITOR: &str = "PodMonitor";

pub struct Watchers<'r> {
    /// In the order of the input.
    all: Vec<Watcher>,
    by_label: HashMap<IndexedLabel<'r>, Vec<WatcherId>>,
}

/// The resources of one kind and namespace that share a selector.
pub struct Watcher {
    pub selector: Selector,
    pub resources: Vec<WatchingResource>,
    /// It does the pods no harm to be selected.
    pub only_observes: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub struct WatchingResource {
    /// Such as `Service/web`.
    pub name: String,
    pub input: InputId,
}

/// An index into `Watchers::all`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct WatcherId(usize);

/// A watcher is filed under one label that its selector requires. If the selector requires no
/// value, the watcher is filed under each of its keys, with no value.
#[derive(PartialEq, Eq, Hash)]
struct IndexedLabel<'r> {
    namespaces: Namespaces<'r>,
    key: String,
    value: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Namespaces<'r> {
    All,
    Named(&'r str),
}

/// What the resources of one `Watcher` have in common.
#[derive(PartialEq, Eq, Hash)]
struct Watch<'r> {
    namespaces: Namespaces<'r>,
    kind: &'r str,
    selector: Selector,
}

pub fn is_watcher(group: &str, kind: &str) -> bool {
    matches!(
        (group, kind),
        ("", "Service")
            | ("policy", "PodDisruptionBudget")
            | ("networking.k8s.io" | "extensions", "NetworkPolicy")
            | ("monitoring.coreos.com", POD_MONITOR)
    )
}

impl<'r> Watchers<'r> {
    pub fn of(config: &'r Config, resources: Vec<LocatedResource<'r>>) -> Self {
        let mut watches = IndexMap::<_, Vec<_>>::new();
        for located in resources {
            let resource = &located.resource;
            let watching = WatchingResource {
                name: format!("{}/{}", resource.kind, resource.name().unwrap_or_default()),
                input: located.input,
            };
            for watch in watches_of(resource, config) {
                let sharing = watches.entry(watch).or_default();
                if sharing.last() != Some(&watching) {
                    sharing.push(watching.clone());
                }
            }
        }
        let by_label = index_by_label(&watches.keys().collect::<Vec<_>>());
        let all = watches.into_iter().map(|(watch, resources)| Watcher {
            selector: watch.selector,
            resources,
            only_observes: watch.kind == POD_MONITOR,
        });
        Self {
            all: all.collect(),
            by_label,
        }
    }

    /// The watchers whose verdict the changes to `labels` may alter, in the order of the input.
    pub fn near(&self, namespace: &'r str, labels: &Draft<'_>) -> impl Iterator<Item = &Watcher> {
        let mut ids = BTreeSet::new();
        for (key, old) in labels.written() {
            self.look_up(namespace, key, old.text(), &mut ids);
        }
        for key in labels.changed_keys() {
            self.look_up(namespace, key, labels.text(key), &mut ids);
            self.look_up(namespace, key, None, &mut ids);
        }
        ids.into_iter().map(|id| &self.all[id.0])
    }

    fn look_up(
        &self,
        namespace: &'r str,
        key: &str,
        value: Option<&str>,
        found: &mut BTreeSet<WatcherId>,
    ) {
        let mut label = IndexedLabel::new(Namespaces::All, key, value);
        for namespaces in [Namespaces::All, Namespaces::Named(namespace)] {
            label.namespaces = namespaces;
            if let Some(ids) = self.by_label.get(&label) {
                found.extend(ids);
            }
        }
    }
}

impl<'r> IndexedLabel<'r> {
    fn new(namespaces: Namespaces<'r>, key: &str, value: Option<&str>) -> Self {
        Self {
            namespaces,
            key: key.to_owned(),
            value: value.map(str::to_owned),
        }
    }
}

/// Many selectors may share a label, so each is filed under the rarest that it requires.
fn index_by_label<'r>(watches: &[&Watch<'r>]) -> HashMap<IndexedLabel<'r>, Vec<WatcherId>> {
    let mut counts = HashMap::<_, usize>::new();
    for watch in watches {
        for (key, values) in watch.selector.required_values() {
            for value in values {
                *counts.entry((key, value)).or_default() += 1;
            }
        }
    }
    let frequency = |&(key, values): &(&str, &[String])| -> usize {
        values.iter().map(|value| counts[&(key, value)]).sum()
    };
    let mut by_label = HashMap::<_, Vec<_>>::new();
    for (index, watch) in watches.iter().enumerate() {
        let mut file_under = |key: &str, value: Option<&str>| {
            let label = IndexedLabel::new(watch.namespaces, key, value);
            by_label.entry(label).or_default().push(WatcherId(index));
        };
        if let Some((key, values)) = watch.selector.required_values().min_by_key(frequency) {
            for value in values {
                file_under(key, Some(value));
            }
        } else {
            for key in watch.selector.keys() {
                file_under(key, None);
            }
        }
    }
    by_label
}

fn watches_of<'r>(resource: &Resource<'r>, config: &'r Config) -> Vec<Watch<'r>> {
    let mut watches = Vec::new();
    let Some(spec) = resource.node.find(&["spec"]) else {
        return watches;
    };
    // Such a Service is only a DNS alias, and its selector is ignored.
    if spec.find_text(&["type"]) == Some("ExternalName") {
        return watches;
    }
    let own_namespace = config.namespace_or_default(resource.namespace);
    for namespaces in watched_namespaces(spec, own_namespace) {
        for selector in selectors_in(spec) {
            watches.push(Watch {
                namespaces,
                kind: resource.kind,
                selector,
            });
        }
    }
    watches
}

/// Only a PodMonitor can look beyond its own namespace.
fn watched_namespaces<'r>(spec: Node<'r>, own_namespace: &'r str) -> Vec<Namespaces<'r>> {
    if spec.find_text(&["namespaceSelector", "any"]) == Some("true") {
        return vec![Namespaces::All];
    }
    let mut namespaces = Vec::new();
    for name in spec.find_items(&["namespaceSelector", "matchNames"]) {
        namespaces.push(name.text().map_or(Namespaces::All, Namespaces::Named));
    }
    if namespaces.is_empty() {
        namespaces.push(Namespaces::Named(own_namespace));
    }
    namespaces
}

/// The resource's own selector, and those of a NetworkPolicy's peers in the same namespace.
fn selectors_in(spec: Node<'_>) -> Vec<Selector> {
    let mut holders = vec![spec];
    for path in ["ingress[].from[]", "egress[].to[]"] {
        let peers = nodes_at(spec, path).into_iter();
        holders.extend(peers.filter(|peer| peer.get("namespaceSelector").is_none()));
    }
    let mut selectors = Vec::new();
    for holder in holders {
        if let Some(selector) = holder.find(&["selector"]).or(holder.find(&["podSelector"])) {
            selectors.push(Selector::from_node(selector));
        }
    }
    selectors
}
