//! Warns when a changed pod label takes the pods out of a Service, a PodDisruptionBudget or a NetworkPolicy.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::config::Config;
use crate::diagnostic::{Fault, Topic};
use crate::k8s::{Resource, Selector};
use crate::release::Release;
use crate::stamp::{Context, Subject};
use crate::yaml::{Node, Problem};

/// The selectors that rely on a label, by namespace and key, each with the name of its resource.
type Watchers<'r> = HashMap<(&'r str, String), Vec<(String, Selector)>>;

pub struct Selectors<'r> {
    config: &'r Config,
    release: &'r Release<'r>,
    /// A Service only tests for equality, so a new label never needs these to be read.
    services: OnceLock<Watchers<'r>>,
    policies: OnceLock<Watchers<'r>>,
}

fn is_service(group: &str, kind: &str) -> bool {
    (group, kind) == ("", "Service")
}

fn is_policy(group: &str, kind: &str) -> bool {
    matches!((group, kind), ("policy", "PodDisruptionBudget") | ("networking.k8s.io" | "extensions", "NetworkPolicy"))
}

/// The selectors by which `resource` picks pods of its own namespace.
fn selectors<'d>(resource: &Resource<'d>) -> impl Iterator<Item = Node<'d>> + use<'d> {
    let spec = resource.node.find(&["spec"]);
    let peers = move |rules, peers| {
        spec.into_iter().flat_map(move |spec| spec.find_items(&[rules])).flat_map(move |rule| rule.find_items(&[peers]))
    };
    let local =
        peers("ingress", "from").chain(peers("egress", "to")).filter(|peer| peer.get("namespaceSelector").is_none());
    spec.into_iter().chain(local).filter_map(|holder| holder.find(&["selector"]).or(holder.find(&["podSelector"])))
}

impl<'r> Selectors<'r> {
    pub fn new(Context { config, release, .. }: Context<'r>) -> Self {
        Self { config, release, services: OnceLock::new(), policies: OnceLock::new() }
    }

    fn index(&self, wanted: fn(&str, &str) -> bool) -> Watchers<'r> {
        let mut watchers = Watchers::new();
        for found in self.release.readable_resources(wanted) {
            let namespace = self.config.namespace_or_default(found.resource.namespace);
            let name = format!("{} {}", found.resource.kind, found.resource.name().unwrap_or_default());
            for selector in selectors(&found.resource).map(Selector::from_node) {
                for key in selector.keys() {
                    watchers.entry((namespace, key.to_owned())).or_default().push((name.clone(), selector.clone()));
                }
            }
        }
        watchers
    }

    pub fn looks_up(group: &str, kind: &str) -> bool {
        is_service(group, kind) || is_policy(group, kind)
    }

    pub fn check(&self, Subject { workload, notices, .. }: &mut Subject<'_>) -> Result<(), Fault> {
        let namespace = self.config.namespace_or_default(workload.resource.namespace);
        for labels in workload.pods().iter().map(|pod| &pod.labels) {
            for (key, old, request) in labels.differences() {
                let services = old.map(|_| self.services.get_or_init(|| self.index(is_service)));
                let indexes = services.into_iter().chain([self.policies.get_or_init(|| self.index(is_policy))]);
                let watchers = indexes.filter_map(|index: &Watchers<'_>| index.get(&(namespace, key.to_owned())));
                for (name, selector) in watchers.flatten() {
                    let did_select = selector.matches(|key| labels.written().get(key)?.text());
                    if did_select && selector.failing_keys(|key| labels.text(key)).any(|failing| failing == key) {
                        let verb = match (old, &request.value) {
                            (None, _) => "adding",
                            (_, None) => "removing",
                            _ => "changing",
                        };
                        let message = format!("{verb} the pod label {key} stops {name} from selecting the pods");
                        let problem = Problem::at(labels.mark_of(key), message);
                        notices.push(
                            Topic::Deselected.warning(problem.help("change its selector too, or leave the label")),
                        );
                    }
                }
            }
        }
        Ok(())
    }
}
