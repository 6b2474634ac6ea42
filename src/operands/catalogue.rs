//! The examples that ClusterServiceVersions offer, by kind.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;

use indexmap::IndexMap;
use serde_json::Value as Json;

use crate::diagnostic::Diagnostic;
use crate::input::LocatedResource;
use crate::k8s::Resource;
use crate::stamp::fold;
use crate::yaml::Problem;

pub const EXAMPLES: &str = "alm-examples";

/// The examples of one kind, by the name of their ClusterServiceVersion.
type Offers<'r> = BTreeMap<&'r str, Vec<Json>>;

/// A kind is "folded" if `fold` has made its spellings equal, such as `EtcdCluster` and
/// `etcdCluster`. A CSV is a ClusterServiceVersion.
#[derive(Default)]
pub struct Catalogue<'r> {
    offers_by_folded_kind: HashMap<String, Offers<'r>>,
    /// The kinds on offer, as the examples spell them.
    pub kinds: Vec<String>,
    /// The CSVs whose examples are missing or unreadable, by name. Such a fault is an error only
    /// for a service that could use those examples.
    broken_csvs: BTreeMap<&'r str, Diagnostic>,
    /// The names of the broken CSVs, by each folded kind that they own.
    broken_owners: HashMap<String, Vec<&'r str>>,
}

impl<'r> Catalogue<'r> {
    pub fn new(csvs: &[LocatedResource<'r>]) -> Self {
        let mut catalogue = Self::default();
        // OLM copies one CSV into many namespaces, so each name counts once.
        let mut examples_by_name = IndexMap::new();
        for csv in csvs {
            let name = csv.resource.name().unwrap_or_default();
            match read_examples(&csv.resource) {
                Ok(examples) => {
                    examples_by_name.insert(name, examples);
                }
                Err(problem) => catalogue.add_broken(name, csv, problem),
            }
        }
        for (name, examples) in examples_by_name {
            for example in examples {
                catalogue.add_example(name, example);
            }
        }
        catalogue
    }

    fn add_example(&mut self, csv_name: &'r str, example: Json) {
        let kind = example["kind"].as_str().unwrap_or_default();
        let offers = self.offers_by_folded_kind.entry(fold(kind)).or_default();
        if offers.is_empty() {
            self.kinds.push(kind.to_owned());
        }
        offers.entry(csv_name).or_default().push(example);
    }

    fn add_broken(&mut self, name: &'r str, csv: &LocatedResource<'r>, problem: Problem) {
        if !self.broken_csvs.contains_key(name) {
            self.broken_csvs.insert(name, csv.diagnose(problem));
        }
        let owned = &["spec", "customresourcedefinitions", "owned"];
        for definition in csv.resource.node.find_items(owned) {
            if let Some(kind) = definition.find_text(&["kind"]) {
                self.broken_owners.entry(fold(kind)).or_default().push(name);
            }
        }
    }

    /// Fails if a broken CSV suits `service` at least as well as any that offers the kind.
    pub fn check_usable(&self, folded_kind: &str, service: &str) -> Result<(), &Diagnostic> {
        let mut best_offer = NameMatch::None;
        if let Some(offers) = self.offers_by_folded_kind.get(folded_kind) {
            for (name, _) in starting_with(offers, service) {
                best_offer = best_offer.max(NameMatch::of(name, service));
            }
        }
        let named = starting_with(&self.broken_csvs, service).map(|(name, _)| name);
        let owners = self.broken_owners.get(folded_kind);
        let owners = owners.map_or(&[][..], Vec::as_slice);
        for name in named.chain(owners) {
            if NameMatch::of(name, service) >= best_offer {
                return Err(&self.broken_csvs[name]);
            }
        }
        Ok(())
    }

    /// The examples of a kind, from the one CSV that `service` means.
    pub fn pick(&self, folded_kind: &str, service: &str) -> Result<&[Json], Problem> {
        let Some(offers) = self.offers_by_folded_kind.get(folded_kind) else {
            return Ok(&[]);
        };
        // Each prefix is stricter than the last, until only one CSV is left.
        for prefix in ["", service, &format!("{service}.")] {
            let mut candidates = starting_with(offers, prefix);
            if let Some((_, examples)) = candidates.next()
                && candidates.next().is_none()
            {
                return Ok(examples);
            }
        }
        let names: Vec<_> = offers.keys().copied().collect();
        let problem = Problem::new(format!(
            "several ClusterServiceVersions offer this kind, and the service name {service} does \
             not single one out: {}",
            names.join(", ")
        ));
        Err(problem.help("name the service after its operator, or leave the others out"))
    }
}

/// How well the name of a CSV suits a service, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NameMatch {
    None,
    /// As `cache-backup.v1` suits the service `cache`.
    Prefix,
    /// As `cache.v1` suits the service `cache`.
    UpToVersion,
}

impl NameMatch {
    fn of(csv_name: &str, service: &str) -> Self {
        match csv_name.strip_prefix(service) {
            Some(rest) if rest.starts_with('.') => Self::UpToVersion,
            Some(_) => Self::Prefix,
            None => Self::None,
        }
    }
}

fn starting_with<'m, 'r, T>(
    by_name: &'m BTreeMap<&'r str, T>,
    prefix: &str,
) -> impl Iterator<Item = (&'m &'r str, &'m T)> {
    let from_prefix = by_name.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
    from_prefix.take_while(move |(name, _)| name.starts_with(prefix))
}

fn read_examples(csv: &Resource<'_>) -> Result<Vec<Json>, Problem> {
    let Some(annotation) = csv.annotation(EXAMPLES) else {
        let message = format!("it has no {EXAMPLES} annotation");
        return Err(Problem::at(csv.node.mark(), message));
    };
    let unreadable = |cause: String| {
        let message = format!("{EXAMPLES} is not a JSON list of resources: {cause}");
        Problem::at(annotation.mark(), message)
    };
    let text = annotation.utf8_text(EXAMPLES)?;
    let examples: Vec<Json> =
        serde_json::from_str(text).map_err(|error| unreadable(error.to_string()))?;
    for (index, example) in examples.iter().enumerate() {
        if !is_resource(example) {
            let cause = format!("entry {} has no kind, or malformed metadata", index + 1);
            return Err(unreadable(cause));
        }
    }
    Ok(examples)
}

fn is_resource(example: &Json) -> bool {
    let is_map_or_null = |value: &Json| value.is_object() || value.is_null();
    let metadata = &example["metadata"];
    example["kind"].is_string()
        && is_map_or_null(metadata)
        && is_map_or_null(&metadata["annotations"])
        && is_map_or_null(&metadata["labels"])
}
