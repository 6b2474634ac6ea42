//! Tells when a changed pod label takes the pods out of a selector, or puts them into one.

mod mentioned_labels;
mod watchers;

pub use self::mentioned_labels::MentionedLabels;
pub use self::watchers::{Watchers, is_watcher};
use crate::config::Config;
use crate::diagnostic::{Notice, Topic, listed};
use crate::k8s::{Cause, Draft, Field, Selector, nodes_at};
use crate::stamp::subject::Subject;
use crate::stream::InputId;
use crate::yaml::{Node, Problem};

/// The rules in a pod spec that may count on selecting the pod's own kind.
const OWN_RULES: [(&str, &str); 5] = [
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
        if pod.site.key(Field::Labels).is_none() || labels.differences().next().is_none() {
            continue;
        }
        if let Some(lookup) = lookup {
            check_watchers(lookup, namespace, labels, &mut subject.notices);
        }
        let Some(spec) = pod.site.pod_spec() else {
            continue;
        };
        for (name, selector) in own_rules(spec, namespace) {
            subject
                .notices
                .extend(deselection(labels, &selector, || format!("its own {name}")));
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
        let deployed = watcher
            .names
            .iter()
            .filter(|(_, input)| lookup.is_deployed_with(*input));
        if deployed.clone().next().is_none() {
            continue;
        }
        let names = || listed(deployed.clone().map(|(name, _)| name));
        notices.extend(deselection(labels, &watcher.selector, names));
        if !watcher.only_observes {
            notices.extend(selection(labels, &watcher.selector, names));
        }
    }
}

fn own_rules<'d>(
    spec: Node<'d>,
    namespace: &str,
) -> impl Iterator<Item = (&'static str, Selector)> {
    let looks_here = move |term: &Node<'_>| {
        let named: Vec<_> = term
            .find_items(&["namespaces"])
            .filter_map(Node::text)
            .collect();
        match term.find(&["namespaceSelector"]) {
            Some(selector) => selector.entries().is_empty() || named.contains(&namespace),
            None => named.is_empty() || named.contains(&namespace),
        }
    };
    OWN_RULES.into_iter().flat_map(move |(name, path)| {
        let selectors = nodes_at(spec, path)
            .into_iter()
            .filter(looks_here)
            .filter_map(|term| term.find(&["labelSelector"]));
        selectors.map(move |selector| (name, Selector::from_node(selector)))
    })
}

fn old_value<'d>(labels: &Draft<'d>, key: &str) -> Option<&'d str> {
    labels.written().get(key)?.text()
}

fn change_of(labels: &Draft<'_>, key: &str) -> String {
    let verb = match (old_value(labels, key), labels.text(key)) {
        (None, _) => "adding",
        (_, None) => "removing",
        _ => "changing",
    };
    format!("{verb} the pod label {key}")
}

fn deselection(
    labels: &Draft<'_>,
    selector: &Selector,
    names: impl Fn() -> String,
) -> Option<Notice> {
    let key = selector.failing_keys(|key| labels.text(key)).next()?;
    selector.matches(|key| old_value(labels, key)).then(|| {
        let message = format!(
            "{} stops {} from selecting the pods",
            change_of(labels, key),
            names()
        );
        let problem = Problem::at(labels.mark_of(key), message)
            .help("change its selector too, or leave the label");
        Topic::Deselected.warning(problem)
    })
}

/// Whoever states a label means it. A copy may bring one along by accident.
fn selection(
    labels: &Draft<'_>,
    selector: &Selector,
    names: impl Fn() -> String,
) -> Option<Notice> {
    let is_copied = |key: &str| {
        labels.has(key)
            && labels
                .request(key)
                .is_some_and(|last| last.cause == Cause::Copied)
    };
    let key = selector
        .failing_keys(|key| old_value(labels, key))
        .min_by_key(|key| !is_copied(key))?;
    selector.matches(|key| labels.text(key)).then(|| {
        let problem = Problem::at(
            labels.mark_of(key),
            format!(
                "{} makes {} select the pods",
                change_of(labels, key),
                names()
            ),
        );
        match is_copied(key) {
            true => Topic::Selected.warning(problem.help(format!(
                "if that is not wanted, add `!{key}` to the labels to copy"
            ))),
            false => Topic::Selected.note(problem),
        }
    })
}
