//! Finds the workloads that the path of a Helm value names.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::config::{PodValue, Setting};
use crate::input::{Address, LocatedResource};
use crate::k8s::{Draft, Field, Kinds, MetadataPath, keys};

const COMPONENT_LABELS: [&str; 2] = ["app.kubernetes.io/component", "component"];
const OWNER_LABELS: [&str; 2] = ["app.kubernetes.io/name", "app"];

/// How many components a message lists.
const MAX_LISTED: usize = 40;

/// The workloads of a release, by the names that a value's path may use.
pub struct Components<'r> {
    pub all: Vec<Candidate<'r>>,
    /// By folded component label.
    by_label: HashMap<String, BTreeSet<CandidateId>>,
    /// By folded name, and by each end of it: `a-b-c` is also under `bc` and `c`.
    by_name: HashMap<String, BTreeSet<CandidateId>>,
    /// The workloads on whose pods the chart has put a key.
    by_rendered_key: HashMap<(Field, &'r str), WorkloadsByValue<'r>>,
    /// What to tell a user whose path matches no workload.
    pub help: String,
}

/// An index into `Components::all`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CandidateId(usize);

/// The key `None` stands for a value that is a map or a list.
type WorkloadsByValue<'r> = HashMap<Option<&'r str>, HashSet<Address>>;

impl<'r> Components<'r> {
    pub fn new(workloads: &[LocatedResource<'r>], kinds: &'r Kinds) -> Self {
        let mut components = Self {
            all: Vec::new(),
            by_label: HashMap::new(),
            by_name: HashMap::new(),
            by_rendered_key: HashMap::new(),
            help: String::new(),
        };
        for workload in workloads {
            components.add(Candidate::new(workload, kinds));
        }
        components.help = list_components(&components.all);
        components
    }

    fn add(&mut self, candidate: Candidate<'r>) {
        let id = CandidateId(self.all.len());
        for label in &candidate.component_labels {
            self.by_label.entry(fold(label)).or_default().insert(id);
        }
        let mut name = candidate.name;
        loop {
            self.by_name.entry(fold(name)).or_default().insert(id);
            match name.split_once('-') {
                Some((_, end)) => name = end,
                None => break,
            }
        }
        for entry in &candidate.rendered {
            let by_value = self.by_rendered_key.entry((entry.field, entry.key));
            let workloads = by_value.or_default().entry(entry.value).or_default();
            workloads.insert(candidate.address);
        }
        self.all.push(candidate);
    }

    /// The workloads with this component label, or else those whose name ends in it.
    pub fn find(&self, component: &str) -> Vec<&Candidate<'r>> {
        let component = fold(component);
        let labelled = self.by_label.get(&component);
        match labelled.or_else(|| self.by_name.get(&component)) {
            Some(ids) => ids.iter().map(|id| &self.all[id.0]).collect(),
            None => Vec::new(),
        }
    }

    /// The workloads on which the chart has put `value` itself.
    pub fn rendered_with<'a>(&'a self, value: &'a PodValue) -> Option<&'a HashSet<Address>> {
        // This type shortens the keys' lifetime to that of `value`.
        let by_key: &HashMap<(Field, &str), WorkloadsByValue<'_>> = &self.by_rendered_key;
        let by_value = by_key.get(&(value.field, &value.key))?;
        if value.is_for_helm_too() {
            // The chart has run `tpl` on the value, so any text may be its result.
            let groups = by_value.values();
            return groups.max_by_key(|workloads| workloads.iter().min());
        }
        match &value.setting {
            Setting::Text(text) => match by_value.get(&Some(text)) {
                Some(workloads) => Some(workloads),
                None => rendered_in_other_spelling(by_value, value),
            },
            Setting::Templated => by_value.values().next(),
            Setting::Remove => None,
        }
    }
}

/// Helm prints the number `1.10` as `1.1`.
fn rendered_in_other_spelling<'a>(
    by_value: &'a WorkloadsByValue<'_>,
    value: &PodValue,
) -> Option<&'a HashSet<Address>> {
    value.typed.as_ref()?;
    let texts = by_value.keys().flatten();
    let text = texts.filter(|text| value.is_respelled_as(text)).min()?;
    by_value.get(&Some(*text))
}

fn list_components(all: &[Candidate<'_>]) -> String {
    let mut names = BTreeSet::new();
    for candidate in all {
        let label = candidate.component_labels.first();
        names.insert(*label.unwrap_or(&candidate.name));
    }
    let listed: Vec<_> = names.iter().copied().take(MAX_LISTED).collect();
    let listed = listed.join(", ");
    match names.len() {
        0 => "the input holds no workloads".to_owned(),
        1..=MAX_LISTED => format!("the components are {listed}; `global` means all of them"),
        count => {
            let unlisted = count - MAX_LISTED;
            format!("the components are {listed} and {unlisted} more")
        }
    }
}

/// A workload, with the names by which a path can mean it.
pub struct Candidate<'r> {
    pub address: Address,
    pub name: &'r str,
    pub in_subchart: bool,
    component_labels: Vec<&'r str>,
    /// Its subcharts, and its `app.kubernetes.io/name` and `app` labels, all folded.
    owners: Vec<String>,
    /// What the chart has put on its pods. It is empty if Helm did not render the workload.
    rendered: Vec<RenderedEntry<'r>>,
}

struct RenderedEntry<'r> {
    field: Field,
    key: &'r str,
    value: Option<&'r str>,
}

impl<'r> Candidate<'r> {
    fn new(workload: &LocatedResource<'r>, kinds: &'r Kinds) -> Self {
        let resource = &workload.resource;
        // A malformed template is reported later, unless its workload is skipped.
        let pods = kinds.pod_metadata_paths(resource).unwrap_or_default();
        let label = |key: &str| {
            // Some charts label only the pods.
            let of_pod = |pod: &MetadataPath<'r>| pod.holder()?.find_text(&["labels", key]);
            resource.label(key).or_else(|| pods.iter().find_map(of_pod))
        };
        let template_file = helm_template_of(workload);
        let subcharts = subcharts_of(template_file.unwrap_or_default());
        let mut owners: Vec<_> = subcharts.iter().copied().map(fold).collect();
        owners.extend(OWNER_LABELS.into_iter().filter_map(label).map(fold));
        Self {
            address: Address {
                input: workload.input,
                mark: resource.node.mark(),
            },
            name: resource.name().unwrap_or_default(),
            in_subchart: !subcharts.is_empty(),
            component_labels: COMPONENT_LABELS.into_iter().filter_map(label).collect(),
            owners,
            rendered: match template_file {
                Some(_) => entries_of(&pods),
                None => Vec::new(),
            },
        }
    }

    /// Whether the chart has put the key of `value` on its pods, with any text.
    pub fn has_rendered(&self, value: &PodValue) -> bool {
        let mut entries = self.rendered.iter();
        entries.any(|entry| entry.field == value.field && entry.key == value.key)
    }

    /// Whether this workload fits `owner`, a folded segment that comes before the component, as
    /// `redis` does in `redis.master.podLabels`.
    pub fn belongs_to(&self, owner: &str) -> bool {
        if self.owners.iter().any(|known| known == owner) {
            return true;
        }
        let words: Vec<_> = self.name.split('-').map(fold).collect();
        (0..words.len()).any(|start| first_words_spell(&words[start..], owner))
    }
}

/// Whether some of the first `words`, joined, are `text`.
fn first_words_spell(words: &[String], text: &str) -> bool {
    let mut rest = text;
    for word in words {
        match rest.strip_prefix(word.as_str()) {
            Some("") => return true,
            Some(after) => rest = after,
            None => return false,
        }
    }
    false
}

/// The path of the template that Helm rendered `workload` from.
fn helm_template_of<'r>(workload: &LocatedResource<'r>) -> Option<&'r str> {
    if let Some(annotation) = workload.resource.annotation(keys::HELM_FILE_NAME)
        && let Some(path) = annotation.text()
    {
        return Some(path);
    }
    let mut comments = workload.document.leading_comments();
    comments.find_map(|comment| comment.trim().strip_prefix("Source:"))
}

fn entries_of<'r>(pods: &[MetadataPath<'r>]) -> Vec<RenderedEntry<'r>> {
    let mut entries = Vec::new();
    for pod in pods {
        for field in Field::BOTH {
            let Ok(Some(map)) = Draft::node(pod, field) else {
                continue;
            };
            for (key, value) in map.entries() {
                let value = value.text();
                entries.push(RenderedEntry { field, key, value });
            }
        }
    }
    entries
}

/// `a` and `b` of `top/charts/a/charts/b/templates/x.yaml`.
fn subcharts_of(file: &str) -> Vec<&str> {
    let mut segments = file.trim().split(['/', '\\']).skip(1);
    let mut subcharts = Vec::new();
    while segments.next() == Some("charts")
        && let Some(subchart) = segments.next()
    {
        subcharts.push(subchart);
    }
    subcharts
}

/// Makes one name of `queryFrontend`, `query-frontend` and `query_frontend`.
pub fn fold(name: &str) -> String {
    name.replace(['-', '_'], "").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subcharts_come_from_the_charts_folders_only() {
        assert_eq!(
            subcharts_of(" top/charts/a/charts/b/templates/x.yaml"),
            ["a", "b"]
        );
        assert!(subcharts_of("top/templates/charts/x/y.yaml").is_empty());
        assert!(subcharts_of("charts/templates/x.yaml").is_empty());
    }
}
