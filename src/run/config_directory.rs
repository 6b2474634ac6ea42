//! Finds ConfigMaps and Secrets by the name and the namespace that a pod gives.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::config_objects::{ConfigObjects, StoredObject};
use crate::config::{Config, SourcePattern};
use crate::input::{Address, Memo};
use crate::k8s::{ConfigKind, Resource, renaming};
use crate::stamp::Candidates;

/// A message names no more.
const MOST_NAMESPACES: usize = 5;

#[derive(Default)]
pub struct ConfigDirectory<'r> {
    by_name: HashMap<(ConfigKind, &'r str), ConfigNamesakes<'r>>,
    /// A KRM function sees objects that kustomize has renamed, and references that it has not repaired yet.
    by_previous_name: HashMap<(ConfigKind, &'r str), ConfigNamesakes<'r>>,
    /// The names by which pods refer to the objects, and the same spelled backwards.
    names: BTreeSet<(ConfigKind, &'r str)>,
    names_by_ending: BTreeMap<(ConfigKind, String), &'r str>,
    matches_by_pattern: Memo<String, Arc<[&'r str]>>,
}

/// The objects of one kind and name.
#[derive(Default)]
pub struct ConfigNamesakes<'r> {
    /// Each list is in the order of the input. `None` is a namespace that is not known.
    by_namespace: BTreeMap<Option<&'r str>, Vec<Address>>,
    /// By the namespace of the workload.
    chosen: Memo<Option<String>, Vec<Candidates>>,
}

impl<'r> ConfigDirectory<'r> {
    /// Makes `object` known to every workload.
    pub fn add(&mut self, object: &StoredObject<'r>, config: &'r Config) {
        let resource = &object.located.resource;
        if let Some(name) = object.store.produced_name(resource) {
            self.by_name
                .entry((object.store, name))
                .or_default()
                .add(object, config);
            self.add_names(object, config);
        }
    }

    /// Makes only the names of `object` known, for patterns and for kustomize's renaming.
    pub fn add_names(&mut self, object: &StoredObject<'r>, config: &'r Config) {
        let resource = &object.located.resource;
        let Some(name) = object.store.produced_name(resource) else {
            return;
        };
        if resource.name() == Some(name) {
            for previous in renaming::previous_names(resource) {
                let namesakes = self
                    .by_previous_name
                    .entry((object.store, previous))
                    .or_default();
                namesakes.add(object, config);
            }
        }
        let produced = object.store.produces();
        self.names.insert((produced, name));
        self.names_by_ending
            .insert((produced, backwards(name)), name);
    }

    pub fn named<'a>(
        &'a self,
        store: ConfigKind,
        name: &'a str,
    ) -> Option<&'a ConfigNamesakes<'a>> {
        let by_name: &HashMap<(ConfigKind, &str), ConfigNamesakes<'_>> = &self.by_name;
        by_name.get(&(store, name))
    }

    /// The objects that were called `name` before kustomize renamed them, and that `workload` may mean.
    pub fn renamed_from(
        &self,
        store: ConfigKind,
        name: &str,
        workload: &Resource<'_>,
        namespace: Option<&str>,
        objects: &ConfigObjects<'r>,
    ) -> Vec<Address> {
        let by_previous_name: &HashMap<(ConfigKind, &str), ConfigNamesakes<'r>> =
            &self.by_previous_name;
        let Some(namesakes) = by_previous_name.get(&(store, name)) else {
            return Vec::new();
        };
        let addresses = namesakes.meant_from(namespace).into_iter().flatten();
        let mut candidates: Vec<_> = addresses
            .filter_map(|&address| objects.at(address))
            .collect();
        renaming::narrow(&mut candidates, |object| &object.located.resource, workload);
        candidates
            .iter()
            .map(|object| object.located.address())
            .collect()
    }

    /// A few of the namespaces that have an object of this name.
    pub fn namespaces_with(&self, store: ConfigKind, name: &str) -> Vec<String> {
        let Some(namesakes) = self.named(store, name) else {
            return Vec::new();
        };
        let namespaces = namesakes.by_namespace.keys().take(MOST_NAMESPACES);
        namespaces
            .map(|namespace| namespace.unwrap_or("default").to_owned())
            .collect()
    }

    pub fn names_matching(&self, pattern: &SourcePattern) -> Vec<&'r str> {
        let names = self.matches_by_pattern.get(pattern.text.clone(), || {
            let mut names = self.names_that_start_or_end_like(pattern);
            names.retain(|name| pattern.matches(pattern.store, name));
            names.into()
        });
        names.to_vec()
    }

    /// The names that start as the pattern does, or those that end as it does, whichever are fewer.
    fn names_that_start_or_end_like(&self, pattern: &SourcePattern) -> Vec<&'r str> {
        let store = pattern.store;
        let [start, end] = pattern.fixed_ends();
        let ending = backwards(end);
        let names: &BTreeSet<(ConfigKind, &str)> = &self.names;
        let by_start = names
            .range((store, start)..)
            .take_while(|(other_store, name)| *other_store == store && name.starts_with(start));
        let by_end = self
            .names_by_ending
            .range((store, ending.clone())..)
            .take_while(|((other_store, name), _)| {
                *other_store == store && name.starts_with(&ending)
            });
        // Both are followed in step, so the shorter one ends the count.
        let fewer = by_start.clone().zip(by_end.clone()).count();
        if by_start.clone().nth(fewer).is_some() {
            return by_end.map(|(_, name)| *name).collect();
        }
        let own_name = |name: &str| self.names_by_ending.get(&(store, backwards(name))).copied();
        by_start.filter_map(|(_, name)| own_name(name)).collect()
    }
}

fn backwards(name: &str) -> String {
    name.chars().rev().collect()
}

impl<'r> ConfigNamesakes<'r> {
    pub fn add(&mut self, object: &StoredObject<'r>, config: &'r Config) {
        let namespace = config.namespace_of(object.located.resource.namespace);
        self.by_namespace
            .entry(namespace)
            .or_default()
            .push(object.located.address());
    }

    /// Whether the workload states a namespace, and one of the objects is in it.
    pub fn is_certain_for(&self, namespace: Option<&str>) -> bool {
        namespace.is_some() && !self.in_namespace(namespace).is_empty()
    }

    pub fn may_be_meant_from(&self, namespace: Option<&str>) -> bool {
        !self.meant_from(namespace).is_empty()
    }

    /// Lets `choose` pick among the objects that a workload in `namespace` may mean, and remembers its answer.
    pub fn choose(
        &self,
        namespace: Option<&str>,
        choose: impl FnOnce(Vec<Address>) -> Vec<Candidates>,
    ) -> Vec<Candidates> {
        let key = match namespace {
            Some(namespace) if self.is_certain_for(Some(namespace)) => Some(namespace.to_owned()),
            // All other namespaces share the objects that state none.
            Some(_) => Some(String::new()),
            None => None,
        };
        self.chosen.get(key, || {
            let addresses = self.meant_from(namespace).into_iter().flatten();
            choose(addresses.copied().collect())
        })
    }

    /// Those in `namespace`. If only one side states a namespace, others may be meant, unless that leaves a choice.
    fn meant_from<'a>(&'a self, namespace: Option<&'a str>) -> Vec<&'a Vec<Address>> {
        let exact = self.in_namespace(namespace);
        if !exact.is_empty() {
            exact
        } else if namespace.is_some() {
            Vec::from_iter(self.by_namespace.get(&None))
        } else if self.by_namespace.len() == 1 {
            self.by_namespace.values().collect()
        } else {
            Vec::new()
        }
    }

    /// A namespace that is not known counts as `default`.
    fn in_namespace<'a>(&'a self, namespace: Option<&'a str>) -> Vec<&'a Vec<Address>> {
        let by_namespace: &BTreeMap<Option<&str>, Vec<Address>> = &self.by_namespace;
        let spellings = match namespace {
            None | Some("default") => &[None, Some("default")][..],
            Some(_) => &[namespace],
        };
        spellings
            .iter()
            .filter_map(|spelling| by_namespace.get(spelling))
            .collect()
    }
}
