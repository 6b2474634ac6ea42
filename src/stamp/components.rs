//! Finds the workloads that the path of a Helm value names.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::config::{PodValue, Setting};
use crate::k8s::{Field, Kinds, MetadataPath, keys};
use crate::stream::{Address, LocatedResource};

const MAX_LISTED: usize = 40;

/// `queryFrontend`, `query-frontend` and `query_frontend` are one name.
pub fn fold(name: &str) -> String {
    name.replace(['-', '_'], "").to_lowercase()
}

/// What a path can name a workload by.
pub struct Candidate<'r> {
    pub address: Address,
    pub name: &'r str,
    components: Vec<&'r str>,
    /// Its subcharts, and its `app.kubernetes.io/name` and `app` labels, folded.
    owners: Vec<String>,
    pub in_subchart: bool,
    /// Its pods' metadata, if Helm rendered it.
    rendered: Vec<MetadataPath<'r>>,
}

impl<'r> Candidate<'r> {
    fn new(
        LocatedResource {
            input,
            document,
            resource,
            ..
        }: &LocatedResource<'r>,
        kinds: &'r Kinds,
    ) -> Self {
        // A malformed template is reported later, unless its workload is skipped.
        let sites = kinds.sites(resource).unwrap_or_default();
        // Some charts label only the pods.
        let of_pods = |key| {
            sites
                .iter()
                .find_map(|site| site.holder()?.find_text(&["labels", key]))
        };
        let labels = |keys: [&'static str; 2]| {
            keys.into_iter()
                .filter_map(|key| resource.label(key).or_else(|| of_pods(key)))
        };
        let comment = || {
            document
                .leading_comments()
                .find_map(|comment| comment.trim().strip_prefix("Source:"))
        };
        let file = resource
            .annotation(keys::HELM_FILE_NAME)
            .and_then(|name| name.text())
            .or_else(comment);
        let subcharts = subcharts_of(file.unwrap_or_default());
        Self {
            address: Address {
                input: *input,
                mark: resource.node.mark(),
            },
            name: resource.name().unwrap_or_default(),
            components: labels(["app.kubernetes.io/component", "component"]).collect(),
            in_subchart: !subcharts.is_empty(),
            owners: subcharts
                .into_iter()
                .chain(labels(["app.kubernetes.io/name", "app"]))
                .map(fold)
                .collect(),
            rendered: if file.is_some() { sites } else { Vec::new() },
        }
    }

    /// The keys and values that the chart has put on its pods.
    fn rendered_entries(&self) -> impl Iterator<Item = (Field, &'r str, Option<&'r str>)> {
        let maps = self
            .rendered
            .iter()
            .flat_map(|site| Field::BOTH.map(|field| (site, field)));
        let maps = maps
            .filter_map(|(site, field)| Some((field, site.holder()?.find(&[site.key(field)?])?)));
        maps.flat_map(|(field, map)| {
            map.entries()
                .into_iter()
                .map(move |(key, value)| (field, key, value.text()))
        })
    }

    pub fn has_rendered(&self, value: &PodValue) -> bool {
        self.rendered_entries()
            .any(|(field, key, _)| field == value.field && key == value.key)
    }

    /// Whether a folded segment that comes before the component fits this workload.
    pub fn belongs_to(&self, owner: &str) -> bool {
        let words: Vec<_> = self.name.split('-').map(fold).collect();
        let spells = |words: &[String]| {
            let mut rests = words.iter().scan(owner, |rest, word| {
                *rest = rest.strip_prefix(word.as_str())?;
                Some(*rest)
            });
            rests.any(str::is_empty)
        };
        self.owners.iter().any(|own| own == owner)
            || (0..words.len()).any(|start| spells(&words[start..]))
    }
}

/// `a` and `b` of `top/charts/a/charts/b/templates/x.yaml`.
fn subcharts_of(file: &str) -> Vec<&str> {
    let segments: Vec<_> = file.trim().split(['/', '\\']).skip(1).collect();
    segments
        .chunks_exact(2)
        .take_while(|pair| pair[0] == "charts")
        .map(|pair| pair[1])
        .collect()
}

type ByValue<'r> = HashMap<Option<&'r str>, HashSet<Address>>;

/// The workloads of a release.
pub struct Components<'r> {
    pub all: Vec<Candidate<'r>>,
    /// Indexes into `all`, by folded component label.
    by_label: HashMap<String, BTreeSet<usize>>,
    /// The same by folded name, and by each end of the name that follows a `-`.
    by_name: HashMap<String, BTreeSet<usize>>,
    /// The workloads on which the chart has put a key, by its value.
    by_rendered_key: HashMap<(Field, &'r str), ByValue<'r>>,
    /// What to tell a user whose path matches none.
    pub help: String,
}

impl<'r> Components<'r> {
    pub fn new(workloads: &[LocatedResource<'r>], kinds: &'r Kinds) -> Self {
        let all: Vec<_> = workloads
            .iter()
            .map(|workload| Candidate::new(workload, kinds))
            .collect();
        let (mut by_label, mut by_name) = (
            HashMap::<_, BTreeSet<_>>::new(),
            HashMap::<_, BTreeSet<_>>::new(),
        );
        for (
            index,
            Candidate {
                name, components, ..
            },
        ) in all.iter().enumerate()
        {
            for label in components {
                by_label.entry(fold(label)).or_default().insert(index);
            }
            for end in name
                .match_indices('-')
                .map(|(at, _)| &name[at + 1..])
                .chain([*name])
            {
                by_name.entry(fold(end)).or_default().insert(index);
            }
        }
        let mut by_rendered_key = HashMap::<_, HashMap<_, HashSet<_>>>::new();
        for candidate in &all {
            for (field, key, text) in candidate.rendered_entries() {
                by_rendered_key
                    .entry((field, key))
                    .or_default()
                    .entry(text)
                    .or_default()
                    .insert(candidate.address);
            }
        }
        Self {
            help: list(&all),
            all,
            by_label,
            by_name,
            by_rendered_key,
        }
    }

    /// The workloads on which the chart has put `value` itself.
    pub fn rendered_with<'a>(&'a self, value: &'a PodValue) -> Option<&'a HashSet<Address>> {
        let by_rendered_key: &HashMap<(Field, &str), ByValue<'_>> = &self.by_rendered_key;
        let by_text = by_rendered_key.get(&(value.field, &value.key))?;
        match &value.setting {
            _ if value.is_for_helm_too() => by_text
                .values()
                .max_by_key(|workloads| workloads.iter().min()),
            Setting::Text(text) => by_text.get(&Some(text)).or_else(|| {
                let respelled = value.typed.is_some().then_some(by_text)?.iter();
                let respelled = respelled
                    .filter(|(text, _)| text.is_some_and(|text| value.is_respelled_as(text)));
                respelled
                    .min_by_key(|(text, _)| **text)
                    .map(|(_, workloads)| workloads)
            }),
            Setting::Templated => by_text.values().next(),
            Setting::Remove => None,
        }
    }

    pub fn find(&self, component: &str) -> Vec<&Candidate<'r>> {
        let component = fold(component);
        let found = self
            .by_label
            .get(&component)
            .or_else(|| self.by_name.get(&component));
        found
            .into_iter()
            .flatten()
            .map(|&index| &self.all[index])
            .collect()
    }
}

fn list(all: &[Candidate<'_>]) -> String {
    let names: BTreeSet<_> = all
        .iter()
        .map(|candidate| *candidate.components.first().unwrap_or(&candidate.name))
        .collect();
    let listed = names
        .iter()
        .copied()
        .take(MAX_LISTED)
        .collect::<Vec<_>>()
        .join(", ");
    match names.len() {
        0 => "the input holds no workloads".to_owned(),
        1..=MAX_LISTED => format!("the components are {listed}; `global` means all of them"),
        count => format!(
            "the components are {listed} and {} more",
            count - MAX_LISTED
        ),
    }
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
