//! Finds the ConfigMap or Secret that a pod means when no kustomization says so: the one in the nearest file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::files::{FileRole, RepositoryFiles};
use crate::config::Config;
use crate::diagnostic::Source;
use crate::input::{Address, InputId};
use crate::k8s::{ConfigKind, Resource};
use crate::run::{ConfigDirectory, ConfigNamesakes, ConfigObjects};
use crate::stamp::Candidates;

pub struct NearestConfig<'r> {
    config: &'r Config,
    files: &'r RepositoryFiles<'r>,
    /// The objects of all targets, wherever they lie.
    pub directory: ConfigDirectory<'r>,
    by_scope: HashMap<(SearchScope<'r>, ConfigKind, &'r str), ConfigNamesakes<'r>>,
    /// For each kind, the first object whose name a template computes. It may have any name.
    nameless: HashMap<ConfigKind, Address>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SearchScope<'p> {
    /// The targets in this file, or below this folder.
    Targets(&'p Path),
    /// The targets below this folder, and the context that lies in the folder itself.
    WithContext(&'p Path),
}

/// Where a workload in `source` looks: its file, its folder, and then each folder above.
fn scopes_around(source: &Source) -> impl Iterator<Item = SearchScope<'_>> {
    ancestors(source).enumerate().map(|(levels_up, path)| {
        if levels_up == 1 {
            SearchScope::WithContext(path)
        } else {
            SearchScope::Targets(path)
        }
    })
}

/// The file itself comes first.
fn ancestors(source: &Source) -> impl Iterator<Item = &Path> {
    source.location().into_iter().flat_map(Path::ancestors)
}

fn folder_of(source: &Source) -> Option<&Path> {
    source.location()?.parent()
}

impl<'r> NearestConfig<'r> {
    pub fn new(
        config: &'r Config,
        files: &'r RepositoryFiles<'r>,
        objects: &ConfigObjects<'r>,
    ) -> Self {
        let mut nearest = Self {
            config,
            files,
            directory: ConfigDirectory::default(),
            by_scope: HashMap::new(),
            nameless: HashMap::new(),
        };
        let mut target_folders = HashSet::new();
        if files.has_context() {
            target_folders.extend(files.targets.sources.iter().filter_map(folder_of));
        }
        for input in files.ids() {
            if matches!(files.role(input), FileRole::Patch | FileRole::GeneratorData) {
                continue;
            }
            let source = files.sources[input];
            let mut scopes = Vec::new();
            if files.is_target(input) {
                scopes.extend(ancestors(source).map(SearchScope::Targets));
                scopes.extend(ancestors(source).map(SearchScope::WithContext));
            } else if let Some(folder) = folder_of(source)
                && target_folders.contains(folder)
            {
                scopes.push(SearchScope::WithContext(folder));
            } else {
                continue;
            }
            nearest.add_objects(input, &scopes, objects);
        }
        nearest
    }

    fn add_objects(
        &mut self,
        input: InputId,
        scopes: &[SearchScope<'r>],
        objects: &ConfigObjects<'r>,
    ) {
        let is_template = self.files.template_tool(input).is_some();
        for object in objects.of(input) {
            if is_template && object.located.resource.name().is_none() {
                let address = object.located.address();
                self.nameless.entry(object.store).or_insert(address);
            }
            let Some(name) = object.store.produced_name(&object.located.resource) else {
                continue;
            };
            for &scope in scopes {
                let namesakes = self
                    .by_scope
                    .entry((scope, object.store, name))
                    .or_default();
                namesakes.add(object, self.config);
            }
            if self.files.is_target(input) {
                self.directory.add(object, self.config);
            } else {
                self.directory.add_names(object, self.config);
            }
        }
    }

    /// What `workload`, which is in `input`, means by `name`.
    pub fn find(
        &self,
        store: ConfigKind,
        name: &str,
        workload: &Resource<'_>,
        input: InputId,
        objects: &ConfigObjects<'r>,
    ) -> Vec<Candidates> {
        let namespace = self.config.namespace_of(workload.namespace);
        let renamed = self
            .directory
            .renamed_from(store, name, workload, namespace, objects);
        if !renamed.is_empty() {
            return self.choose(renamed, objects);
        }

        let by_scope: &HashMap<(SearchScope<'_>, ConfigKind, &str), ConfigNamesakes<'_>> =
            &self.by_scope;
        let outwards = || {
            let scopes = scopes_around(self.files.sources[input]);
            let in_scopes = scopes.filter_map(|scope| by_scope.get(&(scope, store, name)));
            in_scopes.chain(self.directory.named(store, name))
        };
        // A namespace that both sides state is certain at any distance.
        let certain = outwards().find(|namesakes| namesakes.is_certain_for(namespace));
        let nearest =
            certain.or_else(|| outwards().find(|namesakes| namesakes.may_be_meant_from(namespace)));
        match nearest {
            Some(namesakes) => {
                namesakes.choose(namespace, |addresses| self.choose(addresses, objects))
            }
            None => match self.nameless.get(&store) {
                Some(&address) => vec![Candidates::from([address])],
                None => Vec::new(),
            },
        }
    }

    /// Of the least deep files, the last wins, as it would in the cluster. The others stay as its rivals.
    fn choose(&self, mut addresses: Vec<Address>, objects: &ConfigObjects<'r>) -> Vec<Candidates> {
        // ytt merges its overlays into their namesakes, so a template makes all of them unknown.
        let is_template = |address: &&Address| self.files.template_tool(address.input).is_some();
        if let Some(&template) = addresses.iter().find(is_template) {
            return vec![Candidates::from([template])];
        }
        let source_of = |address: &Address| self.files.sources[address.input];
        let depth = |address: &Address| ancestors(source_of(address)).count();
        let least_depth = addresses.iter().map(depth).min();
        addresses.retain(|address| Some(depth(address)) == least_depth);
        addresses.sort_by_key(|address| (source_of(address).location(), *address));

        let mut by_own_name = BTreeMap::<_, Vec<Address>>::new();
        for address in addresses.into_iter().rev() {
            let Some(object) = objects.at(address) else {
                continue;
            };
            let candidates = by_own_name
                .entry(object.located.resource.name())
                .or_default();
            if candidates
                .last()
                .is_none_or(|later| later.input != address.input)
            {
                candidates.push(address);
            }
        }
        by_own_name.into_values().map(Candidates::from).collect()
    }
}
