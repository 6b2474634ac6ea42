//! Tells when a changed pod label takes the pods out of a selector, or puts them into one.

mod watchers;

use std::collections::HashSet;
use std::sync::{Mutex, OnceLock};

use memchr::memmem::Finder;

use self::watchers::Watchers;
use crate::config::Config;
use crate::diagnostic::{Fault, Notice, Topic, listed};
use crate::k8s::{Cause, Draft, Field, Selector, nodes_at};
use crate::repository::kustomize::Kustomizations;
use crate::stamp::{Context, Subject};
use crate::stream::{InputDocument, Release};
use crate::yaml::{self, Node, Problem};

/// Each key costs a search of the watchers' text. For more keys than this, parsing them is cheaper.
const MOST_SEARCHES: usize = 16;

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

pub struct Selectors<'r> {
    config: &'r Config,
    release: &'r Release<'r>,
    kustomizations: &'r Kustomizations,
    /// Most labels are in no selector, and then the watchers stay unparsed.
    unmentioned_keys: Mutex<HashSet<String>>,
    watchers: OnceLock<Watchers<'r>>,
}

impl<'r> Selectors<'r> {
    pub fn new(
        Context {
            config,
            release,
            kustomizations,
            ..
        }: Context<'r>,
    ) -> Self {
        Self {
            config,
            release,
            kustomizations,
            unmentioned_keys: Mutex::default(),
            watchers: OnceLock::new(),
        }
    }

    pub fn looks_up(group: &str, kind: &str) -> bool {
        watchers::is_watcher(group, kind)
    }

    pub fn check(
        &self,
        Subject {
            workload,
            address,
            notices,
            ..
        }: &mut Subject<'_>,
    ) -> Result<(), Fault> {
        let namespace = self
            .config
            .namespace_or_default(workload.resource.namespace);
        for pod in workload
            .pods()
            .iter()
            .filter(|pod| pod.site.key(Field::Labels).is_some())
        {
            let labels = &pod.labels;
            if labels.differences().next().is_none() {
                continue;
            }
            if labels
                .differences()
                .any(|(key, ..)| self.may_be_watched(key))
            {
                let watchers = self
                    .watchers
                    .get_or_init(|| Watchers::of(self.config, self.release));
                for watcher in watchers.near(namespace, labels) {
                    // A file in no build is taken to be deployed with the other targets.
                    let may_meet = |input| {
                        self.kustomizations
                            .share_a_build(address.input, input)
                            .unwrap_or(self.release.is_target(input))
                    };
                    let beside = watcher.names.iter().filter(|(_, input)| may_meet(*input));
                    if beside.clone().next().is_none() {
                        continue;
                    }
                    let names = || listed(beside.clone().map(|(name, _)| name));
                    notices.extend(deselection(labels, &watcher.selector, names));
                    notices.extend(
                        selection(labels, &watcher.selector, names)
                            .filter(|_| !watcher.only_observes),
                    );
                }
            }
            for (name, selector) in pod
                .site
                .pod_spec()
                .into_iter()
                .flat_map(|spec| own_rules(spec, namespace))
            {
                notices.extend(deselection(labels, &selector, || format!("its own {name}")));
            }
        }
        Ok(())
    }

    fn may_be_watched(&self, key: &str) -> bool {
        let (None, Ok(mut unmentioned)) = (self.watchers.get(), self.unmentioned_keys.lock())
        else {
            return true;
        };
        if unmentioned.contains(key) {
            return false;
        }
        // The search takes only a word of lower-case letters and dashes.
        let name = key.rsplit('/').next().unwrap_or_default();
        let word = name
            .split(|c: char| !c.is_ascii_lowercase() && c != '-')
            .max_by_key(|word| word.len());
        let words = [Finder::new(word.unwrap_or_default())];
        let mentions = |text| yaml::may_spell(text, &words);
        let may_watch = |entry: &&InputDocument<'_>| {
            entry
                .plain_type()
                .is_none_or(|(group, kind)| Self::looks_up(group, kind))
        };
        unmentioned.len() >= MOST_SEARCHES
            || !self.kustomizations.is_empty()
            || self
                .release
                .entries()
                .iter()
                .filter(may_watch)
                .map(InputDocument::bytes)
                .any(mentions)
            || !unmentioned.insert(key.to_owned())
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
