//! Finds the object that a pod means, when several have its name or their namespaces differ.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::objects::Objects;
use crate::config::{Config, SourcePattern};
use crate::diagnostic::Source;
use crate::k8s::{Resource, Store, renaming};
use crate::stream::{Address, Destination, FileRole, Memo, Release};

/// In the order of the input, by namespace. `None` is one that is not known.
type Namesakes<'r> = BTreeMap<Option<&'r str>, Vec<Address>>;

/// A file or a folder. Context is seen only from its own folder, and so has scopes of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope<'p> {
    Within(&'p Path),
    WithContext(&'p Path),
    Everywhere,
}

/// The objects that count for one name. Each comes first in a list, before those in other files that are just as near.
pub type Choices = Arc<[Arc<[Address]>]>;

pub struct Directory<'r> {
    config: &'r Config,
    release: &'r Release<'r>,
    by_scope: HashMap<(Scope<'r>, Store, &'r str), Namesakes<'r>>,
    by_previous_name: HashMap<(Store, &'r str), Namesakes<'r>>,
    /// The names by which pods refer to the objects, and the same spelled backwards.
    names: BTreeSet<(Store, &'r str)>,
    by_ending: BTreeMap<(Store, String), &'r str>,
    /// By the address of the `Namesakes`, and the namespace.
    chosen: Memo<(usize, Option<String>), Choices>,
    matches: Memo<String, Arc<[&'r str]>>,
}

/// The workload that refers to an object.
pub struct Referrer<'a, 'd> {
    pub resource: &'a Resource<'d>,
    pub source: &'a Source,
}

/// From the narrowest to the widest.
fn scopes(destination: Destination, source: &Source) -> impl Iterator<Item = Scope<'_>> {
    let file = (destination == Destination::Files)
        .then(|| source.location())
        .flatten();
    let scope = |(up, path)| {
        if up == 1 {
            Scope::WithContext(path)
        } else {
            Scope::Within(path)
        }
    };
    file.into_iter()
        .flat_map(Path::ancestors)
        .enumerate()
        .map(scope)
        .chain([Scope::Everywhere])
}

impl<'r> Directory<'r> {
    pub fn new(config: &'r Config, release: &'r Release<'r>, objects: &Objects<'r>) -> Self {
        let (by_scope, by_previous_name, names, by_ending, chosen, matches) = Default::default();
        let mut all = Self {
            config,
            release,
            by_scope,
            by_previous_name,
            names,
            by_ending,
            chosen,
            matches,
        };
        let folder_of = |input: usize| release.sources[input].location()?.parent();
        let has_context = release.sources.len() > release.targets;
        let folders: HashSet<_> = (0..release.targets)
            .filter(|_| has_context)
            .filter_map(folder_of)
            .collect();
        let is_seen = |&input: &usize| {
            release.is_target(input) || folder_of(input).is_some_and(|it| folders.contains(it))
        };
        let inputs = (0..release.sources.len())
            .filter(|&input| {
                !matches!(
                    release.role(input),
                    FileRole::Patch | FileRole::GeneratorData
                )
            })
            .filter(is_seen);
        for object in inputs.flat_map(|input| objects.of(input)) {
            let (store, located, resource) =
                (object.store, &object.located, &object.located.resource);
            let Some(name) = store.produced_name(resource) else {
                continue;
            };
            let (address, namespace) = (located.address(), config.namespace_of(resource.namespace));
            let is_target = release.is_target(located.input);
            for scope in scopes(release.destination, located.source) {
                let both = match scope {
                    Scope::Within(path) | Scope::WithContext(path) if is_target => {
                        vec![Scope::Within(path), Scope::WithContext(path)]
                    }
                    _ if is_target || matches!(scope, Scope::WithContext(_)) => vec![scope],
                    _ => continue,
                };
                for scope in both {
                    all.by_scope
                        .entry((scope, store, name))
                        .or_default()
                        .entry(namespace)
                        .or_default()
                        .push(address);
                }
            }
            for previous in renaming::previous_names(resource)
                .into_iter()
                .filter(|_| resource.name() == Some(name))
            {
                all.by_previous_name
                    .entry((store, previous))
                    .or_default()
                    .entry(namespace)
                    .or_default()
                    .push(address);
            }
            all.names.insert((store.produces(), name));
            all.by_ending
                .insert((store.produces(), name.chars().rev().collect()), name);
        }
        all
    }

    /// What `referrer` means by `name`. There are several only if ExternalSecrets share a target.
    pub fn find(
        &self,
        store: Store,
        name: &str,
        referrer: &Referrer<'_, '_>,
        objects: &Objects<'r>,
    ) -> Choices {
        let namespace = self.config.namespace_of(referrer.resource.namespace);
        let by_previous_name: &HashMap<(Store, &str), Namesakes<'_>> = &self.by_previous_name;
        if let Some(namesakes) = by_previous_name.get(&(store, name)) {
            let all = candidates(namesakes, namespace).into_iter().flatten();
            let mut candidates: Vec<_> = all.filter_map(|&address| objects.at(address)).collect();
            renaming::narrow(
                &mut candidates,
                |object| &object.located.resource,
                referrer.resource,
            );
            if !candidates.is_empty() {
                return self.choose(
                    candidates
                        .iter()
                        .map(|object| object.located.address())
                        .collect(),
                    objects,
                );
            }
        }

        let by_scope: &HashMap<(Scope<'_>, Store, &str), Namesakes<'_>> = &self.by_scope;
        let outwards = || {
            scopes(self.release.destination, referrer.source)
                .filter_map(|at| by_scope.get(&(at, store, name)))
        };
        // A namespace that both sides state is certain at any distance.
        let certain = outwards().find(|namesakes| {
            namespace.is_some() && !in_namespace(namesakes, namespace).is_empty()
        });
        let Some(namesakes) = certain
            .or_else(|| outwards().find(|namesakes| !candidates(namesakes, namespace).is_empty()))
        else {
            return Choices::default();
        };
        // Many namespaces may share the objects that state none.
        let stated = namespace
            .filter(|_| certain.is_some())
            .map(str::to_owned)
            .or(namespace.map(|_| String::new()));
        self.chosen
            .get((std::ptr::from_ref(namesakes).addr(), stated), || {
                self.choose(
                    candidates(namesakes, namespace)
                        .into_iter()
                        .flatten()
                        .copied()
                        .collect(),
                    objects,
                )
            })
    }

    /// Of the least deep, the last wins, as in the cluster.
    fn choose(&self, mut found: Vec<Address>, objects: &Objects<'r>) -> Choices {
        let (release, mut by_own_name) = (self.release, BTreeMap::<_, Vec<Address>>::new());
        let depth = |Address { input, .. }: &Address| {
            scopes(release.destination, release.sources[*input]).count()
        };
        let least = found.iter().map(depth).min();
        found.retain(|address| Some(depth(address)) == least);
        found.sort_by_key(|&Address { input, mark }| {
            (
                release.sources[input]
                    .location()
                    .filter(|_| !release.is_stream()),
                input,
                mark,
            )
        });
        for object in found
            .into_iter()
            .rev()
            .filter_map(|address| objects.at(address))
        {
            let equals = by_own_name
                .entry(object.located.resource.name())
                .or_default();
            if equals.last().is_none_or(|Address { input, .. }| {
                !release.is_stream() && *input != object.located.input
            }) {
                equals.push(object.located.address());
            }
        }
        by_own_name.into_values().map(Arc::from).collect()
    }

    /// The namespaces that hold an object of this name.
    pub fn namespaces(&self, store: Store, name: &str) -> impl Iterator<Item = &str> {
        let by_scope: &HashMap<(Scope<'_>, Store, &str), Namesakes<'r>> = &self.by_scope;
        let namesakes = by_scope.get(&(Scope::Everywhere, store, name));
        let few: Vec<_> = namesakes
            .into_iter()
            .flat_map(Namesakes::keys)
            .take(MOST_NAMESPACES)
            .copied()
            .collect();
        few.into_iter()
            .map(|namespace| namespace.unwrap_or("default"))
    }

    /// Only the names that start or end as the pattern does are tried.
    pub fn names_matching(&self, pattern: &SourcePattern) -> Arc<[&'r str]> {
        self.matches.get(pattern.text.clone(), || {
            let (store, [start, end]) = (pattern.store, pattern.fixed_ends());
            let backwards: String = end.chars().rev().collect();
            let names: &BTreeSet<(Store, &str)> = &self.names;
            let by_start = names
                .range((store, start)..)
                .take_while(|(of, name)| *of == store && name.starts_with(start));
            let by_end = self.by_ending.range((store, backwards.clone())..);
            let by_end =
                by_end.take_while(|((of, name), _)| *of == store && name.starts_with(&backwards));
            // Both are followed in step, so the shorter one ends the search.
            let count = by_start.clone().zip(by_end.clone()).count();
            let tried: Vec<&str> = match by_start.clone().nth(count) {
                None => by_start.map(|(_, name)| *name).collect(),
                Some(_) => by_end.map(|(_, name)| *name).collect(),
            };
            let own = |name: &str| {
                self.by_ending
                    .get(&(store, name.chars().rev().collect()))
                    .copied()
            };
            tried
                .into_iter()
                .filter(|name| pattern.matches(store, name))
                .filter_map(own)
                .collect()
        })
    }
}

/// A message names no more.
const MOST_NAMESPACES: usize = 5;

/// The objects in `namespace`, where one that is not known counts as `default`.
fn in_namespace<'n>(
    namesakes: &'n Namesakes<'n>,
    namespace: Option<&'n str>,
) -> Vec<&'n Vec<Address>> {
    let spellings = match namespace {
        None | Some("default") => &[None, Some("default")][..],
        Some(_) => &[namespace],
    };
    spellings
        .iter()
        .filter_map(|spelling| namesakes.get(spelling))
        .collect()
}

/// Those in `namespace`. If only one side states a namespace, others may be meant, unless that leaves a choice.
fn candidates<'n>(
    namesakes: &'n Namesakes<'n>,
    namespace: Option<&'n str>,
) -> Vec<&'n Vec<Address>> {
    match (in_namespace(namesakes, namespace), namespace) {
        (exact, _) if !exact.is_empty() => exact,
        (_, Some(_)) => namesakes.get(&None).into_iter().collect(),
        (_, None) => namesakes
            .values()
            .take(usize::from(namesakes.len() == 1))
            .collect(),
    }
}
