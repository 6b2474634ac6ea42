//! The examples that ClusterServiceVersions offer, by kind.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;

use indexmap::IndexMap;
use serde_json::Value as Json;

use crate::diagnostic::Diagnostic;
use crate::k8s::{Field, Resource};
use crate::stamp::fold;
use crate::stream::LocatedResource;
use crate::yaml::Problem;

pub const EXAMPLES: &str = "alm-examples";

/// The examples of one kind, by the name of their ClusterServiceVersion.
type Offers<'r> = BTreeMap<&'r str, Vec<Json>>;

#[derive(Default)]
pub struct Catalogue<'r> {
    /// By folded kind.
    offers: HashMap<String, Offers<'r>>,
    /// As the examples spell them.
    pub kinds: Vec<String>,
    /// Those whose examples are missing or unreadable, by name. They matter only to a service that could use them.
    broken: BTreeMap<&'r str, Diagnostic>,
    /// The names of the broken ones, by each folded kind that they own.
    broken_owners: HashMap<String, Vec<&'r str>>,
}

impl<'r> Catalogue<'r> {
    pub fn new(versions: &[LocatedResource<'r>]) -> Self {
        // OLM copies one ClusterServiceVersion into many namespaces.
        let (mut by_name, mut catalogue) = (IndexMap::new(), Self::default());
        for version in versions {
            let name = version.resource.name().unwrap_or_default();
            match examples(&version.resource) {
                Ok(examples) => drop(by_name.insert(name, examples)),
                Err(problem) => {
                    catalogue
                        .broken
                        .entry(name)
                        .or_insert_with(|| version.diagnose(problem));
                    let owned = version.resource.node.find_items(&[
                        "spec",
                        "customresourcedefinitions",
                        "owned",
                    ]);
                    for kind in owned.filter_map(|definition| definition.find_text(&["kind"])) {
                        catalogue
                            .broken_owners
                            .entry(fold(kind))
                            .or_default()
                            .push(name);
                    }
                }
            }
        }
        for (name, example) in by_name
            .into_iter()
            .flat_map(|(name, all)| all.into_iter().map(move |one| (name, one)))
        {
            let kind = example["kind"].as_str().unwrap_or_default();
            let offers = catalogue.offers.entry(fold(kind)).or_default();
            catalogue
                .kinds
                .extend(offers.is_empty().then(|| kind.to_owned()));
            offers.entry(name).or_default().push(example);
        }
        catalogue
    }

    /// Fails if the examples that `service` means for the folded `kind` may be among the unreadable ones.
    pub fn check_usable(&self, kind: &str, service: &str) -> Result<(), &Diagnostic> {
        let closeness = |name: &str| {
            name.strip_prefix(service)
                .map_or(0, |rest| 1 + u8::from(rest.starts_with('.')))
        };
        let readable = self.offers.get(kind).and_then(|offers| {
            let named = starting_with(offers, service).map(|(name, _)| closeness(name));
            named.max().or(Some(0))
        });
        let owners = self.broken_owners.get(kind).into_iter().flatten().copied();
        let named = starting_with(&self.broken, service).map(|(name, _)| *name);
        match named
            .chain(owners)
            .find(|name| Some(closeness(name)) >= readable)
        {
            Some(name) => Err(&self.broken[name]),
            None => Ok(()),
        }
    }

    /// The examples of the folded `kind`, from the one operator that `service` means.
    pub fn pick(&self, kind: &str, service: &str) -> Result<&[Json], Problem> {
        let Some(offers) = self.offers.get(kind) else {
            return Ok(&[]);
        };
        // `cache.v1` suits the service `cache` better than `cache-backup.v1` does.
        for prefix in ["", service, &format!("{service}.")] {
            let mut suiting = starting_with(offers, prefix);
            if let (Some((_, examples)), None) = (suiting.next(), suiting.next()) {
                return Ok(examples);
            }
        }
        Err(Problem::new(format!(
            "several ClusterServiceVersions offer this kind, and the service name {service} does not single one out: {}",
            offers.keys().copied().collect::<Vec<_>>().join(", ")
        ))
        .help("name the service after its operator, or leave the others out"))
    }
}

fn starting_with<'m, 'r, T>(
    by_name: &'m BTreeMap<&'r str, T>,
    prefix: &str,
) -> impl Iterator<Item = (&'m &'r str, &'m T)> {
    let from = by_name.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
    from.take_while(move |(name, _)| name.starts_with(prefix))
}

fn examples(csv: &Resource<'_>) -> Result<Vec<Json>, Problem> {
    let node = csv
        .annotation(EXAMPLES)
        .ok_or_else(|| Problem::at(csv.node.mark(), format!("it has no {EXAMPLES} annotation")))?;
    let broken = |cause: String| {
        Problem::at(
            node.mark(),
            format!("{EXAMPLES} is not a JSON list of resources: {cause}"),
        )
    };
    let examples: Vec<Json> = serde_json::from_str(node.utf8_text(EXAMPLES)?)
        .map_err(|error| broken(error.to_string()))?;
    let is_map = |value: &Json| value.is_object() || value.is_null();
    let is_sound = |example: &Json| {
        let metadata = &example["metadata"];
        example["kind"].is_string()
            && is_map(metadata)
            && Field::BOTH
                .iter()
                .all(|field| is_map(&metadata[field.key()]))
    };
    match examples.iter().position(|example| !is_sound(example)) {
        Some(index) => Err(broken(format!(
            "entry {} has no kind, or malformed metadata",
            index + 1
        ))),
        None => Ok(examples),
    }
}
