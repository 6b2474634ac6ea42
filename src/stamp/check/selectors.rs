//! Tells when a changed pod label takes the pods out of a selector, or puts them into one.

mod mentioned_labels;
mod watchers;

pub use self::mentioned_labels::MentionedLabels;
use self::watchers::WatchingResource;
pub use self::watchers::{Watchers, is_watcher};
use crate::config::Config;
use crate::diagnostic::{Notice, Topic, listed};
use crate::input::InputId;
use crate::k8s::{Cause, Draft, Field, Selector, nodes_at};
use crate::stamp::subject::Subject;
use crate::yaml::{Node, Problem};

/// The scheduling rules of a pod spec, each with its name for messages and its path. Such a rule
/// often selects the workload's own pods, to spread them over nodes.
const SCHEDULING_RULES: [(&str, &str); 5] = [
    ("topology spread constraint", "topologySpreadConstraints[]"),
    (
        "pod affinity",
        "affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[]",
    ),
    (
        "pod affinity",
        "affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution[].podAffinityTerm",
    ),
    (
        "pod anti-affinity",
        "affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[]",
    ),
    (
        "pod anti-affinity",
        "affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[].podAffinityTerm",
    ),
];

/// How this check asks its surroundings for the resources that select pods by label.
pub trait SelectorLookup {
    /// `None` if it is plain that no selector has a key that changes in `labels`.
    fn watchers(&self, labels: &Draft<'_>) -> Option<&Watchers<'_>>;

    /// Whether the resources of `input` are deployed together with the workload.
    fn is_deployed_with(&self, input: InputId) -> bool;
}

pub fn check(config: &Config, subject: &mut Subject<'_>, lookup: Option<&dyn SelectorLookup>) {
    let namespace = config.namespace_or_default(subject.workload.resource.namespace);
    for pod in subject.workload.pods() {
        let labels = &pod.labels;
        if pod.location.key(Field::Labels).is_none() || !labels.is_changed() {
            continue;
        }
        if let Some(lookup) = lookup {
            check_watchers(lookup, namespace, labels, &mut subject.notices);
        }
        if let Some(spec) = pod.location.pod_spec() {
            check_scheduling_rules(spec, namespace, labels, &mut subject.notices);
        }
    }
}

fn check_watchers(
    lookup: &dyn SelectorLookup,
    namespace: &str,
    labels: &Draft<'_>,
    notices: &mut Vec<Notice>,
) {
    let Some(watchers) = lookup.watchers(labels) else {
        return;
    };
    for watcher in watchers.near(namespace, labels) {
        let selector = &watcher.selector;
        let is_deployed = |resource: &&WatchingResource| lookup.is_deployed_with(resource.input);
        let deployed = || watcher.resources.iter().filter(is_deployed);
        if deployed().next().is_none() {
            continue;
        }
        let names = || listed(deployed().map(|resource| &resource.name));
        if let Some(key) = deselecting_key(labels, selector) {
            notices.push(deselected_warning(labels, key, &names()));
        } else if !watcher.only_observes
            && let Some(key) = selecting_key(labels, selector)
        {
            notices.push(selected_notice(labels, key, &names()));
        }
    }
}

fn check_scheduling_rules(
    pod_spec: Node<'_>,
    namespace: &str,
    labels: &Draft<'_>,
    notices: &mut Vec<Notice>,
) {
    for (name, path) in SCHEDULING_RULES {
        for term in nodes_at(pod_spec, path) {
            if covers_own_namespace(term, namespace)
                && let Some(selector) = term.find(&["labelSelector"])
                && let Some(key) = deselecting_key(labels, &Selector::from_node(selector))
            {
                notices.push(deselected_warning(labels, key, &format!("its own {name}")));
            }
        }
    }
}

/// Whether an affinity term surely looks at pods in `namespace`, which is that of its own pod.
fn covers_own_namespace(term: Node<'_>, namespace: &str) -> bool {
    let named = term.find_items(&["namespaces"]).filter_map(Node::text);
    let named: Vec<_> = named.collect();
    if named.contains(&namespace) {
        return true;
    }
    match term.find(&["namespaceSelector"]) {
        Some(selector) => selector.entries().is_empty(),
        None => named.is_empty(),
    }
}

/// The label whose change takes the pods out of `selector`, if they were in it.
fn deselecting_key<'s>(labels: &Draft<'_>, selector: &'s Selector) -> Option<&'s str> {
    let key = selector.failing_keys(|key| labels.text(key)).next()?;
    let was_selected = selector.matches(|key| old_value(labels, key));
    was_selected.then_some(key)
}

/// The label whose change puts the pods into `selector`. Of several, a copied one is named.
fn selecting_key<'s>(labels: &Draft<'_>, selector: &'s Selector) -> Option<&'s str> {
    let failed_before = selector.failing_keys(|key| old_value(labels, key));
    let key = failed_before.min_by_key(|key| !is_copied(labels, key))?;
    let is_selected = selector.matches(|key| labels.text(key));
    is_selected.then_some(key)
}

fn deselected_warning(labels: &Draft<'_>, key: &str, selectors: &str) -> Notice {
    let change = describe_change(labels, key);
    let message = format!("{change} stops {selectors} from selecting the pods");
    let help = "change its selector too, or leave the label";
    Topic::Deselected.warning(Problem::at(labels.mark_of(key), message).help(help))
}

/// Whoever states a label means it, so that gets a note. A copy may bring a label along by accident.
fn selected_notice(labels: &Draft<'_>, key: &str, selectors: &str) -> Notice {
    let change = describe_change(labels, key);
    let message = format!("{change} makes {selectors} select the pods");
    let problem = Problem::at(labels.mark_of(key), message);
    if !is_copied(labels, key) {
        return Topic::Selected.note(problem);
    }
    let help = format!("if that is not wanted, add `!{key}` to the labels to copy");
    Topic::Selected.warning(problem.help(help))
}

fn describe_change(labels: &Draft<'_>, key: &str) -> String {
    let verb = match (old_value(labels, key), labels.text(key)) {
        (None, _) => "adding",
        (_, None) => "removing",
        _ => "changing",
    };
    format!("{verb} the pod label {key}")
}

fn is_copied(labels: &Draft<'_>, key: &str) -> bool {
    let request = labels.request(key);
    request.is_some_and(|request| request.value.is_some() && request.cause == Cause::Copied)
}

fn old_value<'d>(labels: &Draft<'d>, key: &str) -> Option<&'d str> {
    labels.written().get(key)?.text()
}
