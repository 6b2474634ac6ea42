//! Finds the object that a pod means, when several have its name or their namespaces differ.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::OnceLock;

use super::digest::Contents;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Source};
use crate::k8s::{Resource, Store, renaming};
use crate::kustomize::Kustomizations;
use crate::release::{Destination, Located, Release};

/// A ConfigMap, a Secret, or what stands in for one.
pub struct Object<'r> {
    pub store: Store,
    pub located: Located<'r>,
    /// A fault in an object counts only once a pod uses the object.
    contents: OnceLock<Result<Contents<'r>, Diagnostic>>,
}

impl<'r> Object<'r> {
    pub fn contents(&self) -> Result<&Contents<'r>, &Diagnostic> {
        let read = || Contents::of(self.store, &self.located.resource).map_err(|fault| self.located.diagnose(fault));
        self.contents.get_or_init(read).as_ref()
    }

    /// Its contents, if a pod has used them.
    pub fn used_contents(&self) -> Option<&Contents<'r>> {
        self.contents.get()?.as_ref().ok()
    }
}

/// Indexes of objects in the order of the input, by namespace. `None` is one that is not known.
type Namesakes<'r> = BTreeMap<Option<&'r str>, Vec<usize>>;

pub struct Directory<'r> {
    config: &'r Config,
    destination: Destination,
    pub objects: Vec<Object<'r>>,
    /// Each object is under its own file and under every folder above that.
    by_scope: HashMap<(&'r Path, Store, &'r str), Namesakes<'r>>,
    by_previous_name: HashMap<(Store, &'r str), Namesakes<'r>>,
    /// The names by which pods refer to the objects.
    pub names: BTreeSet<(Store, &'r str)>,
}

/// The workload that refers to an object.
pub struct Referrer<'a, 'd> {
    pub resource: &'a Resource<'d>,
    pub source: &'a Source,
}

/// One object that counts, and those in other files that are just as near.
pub struct Choice<'a, 'r> {
    pub object: &'a Object<'r>,
    pub rivals: Vec<&'a Object<'r>>,
}

/// The scope that holds everything.
fn everywhere() -> &'static Path {
    Path::new("")
}

/// From the narrowest to the widest.
fn scopes(destination: Destination, source: &Source) -> impl Iterator<Item = &Path> {
    let file = (destination == Destination::Files).then(|| source.location()).flatten();
    file.into_iter().flat_map(Path::ancestors).chain([everywhere()])
}

impl<'r> Directory<'r> {
    pub fn new(
        config: &'r Config,
        release: &'r Release<'r>,
        kustomizations: &Kustomizations,
        stores: &[Store],
    ) -> Result<Self, Diagnostic> {
        let wanted = |group: &str, kind: &str| Store::of(group, kind).filter(|store| stores.contains(store));
        let (mut by_scope, mut by_previous_name) = (HashMap::<_, Namesakes>::new(), HashMap::<_, Namesakes>::new());
        let (mut objects, mut names, destination) = (Vec::new(), BTreeSet::new(), release.destination);
        for located in release.resources(|group, kind| wanted(group, kind).is_some())? {
            if kustomizations.is_patch(located.input) {
                continue;
            }
            let resource = &located.resource;
            let Some(store) = wanted(resource.group(), resource.kind) else { continue };
            let Some(name) = store.produced_name(resource) else { continue };
            let (index, namespace) = (objects.len(), config.namespace_of(resource.namespace));
            for scope in scopes(destination, located.source) {
                by_scope.entry((scope, store, name)).or_default().entry(namespace).or_default().push(index);
            }
            for previous in renaming::previous_names(resource).into_iter().filter(|_| resource.name() == Some(name)) {
                by_previous_name.entry((store, previous)).or_default().entry(namespace).or_default().push(index);
            }
            names.insert((store.produces(), name));
            objects.push(Object { store, located, contents: OnceLock::new() });
        }
        Ok(Self { config, destination, objects, by_scope, by_previous_name, names })
    }

    /// What `referrer` means by `name`. There are several only if ExternalSecrets share a target.
    pub fn find(&self, store: Store, name: &str, referrer: &Referrer<'_, '_>) -> Vec<Choice<'_, 'r>> {
        let mut by_own_name = BTreeMap::<_, Vec<_>>::new();
        for object in self.renamed(store, name, referrer).unwrap_or_else(|| self.nearest(store, name, referrer)) {
            by_own_name.entry(object.located.resource.name()).or_default().push(object);
        }
        let choose = |mut equals: Vec<_>| {
            // Within one file or stream the last wins, as in the cluster.
            let is_one_unit = |a: &mut &Object<'_>, b: &mut &Object<'_>| {
                self.destination == Destination::Stream || a.located.input == b.located.input
            };
            equals.reverse();
            equals.dedup_by(is_one_unit);
            Choice { object: equals.remove(0), rivals: equals }
        };
        by_own_name.into_values().map(choose).collect()
    }

    /// The namespaces that hold an object of this name.
    pub fn namespaces(&self, store: Store, name: &str) -> Vec<Option<&'r str>> {
        let by_scope: &HashMap<(&Path, Store, &str), Namesakes<'r>> = &self.by_scope;
        by_scope.get(&(everywhere(), store, name)).into_iter().flat_map(Namesakes::keys).copied().collect()
    }

    fn renamed(&self, store: Store, name: &str, referrer: &Referrer<'_, '_>) -> Option<Vec<&Object<'r>>> {
        let by_previous_name: &HashMap<(Store, &str), Namesakes<'_>> = &self.by_previous_name;
        let (namesakes, namespace) = (by_previous_name.get(&(store, name))?, self.namespace_of(referrer));
        let indexes = in_namespace(namesakes, namespace).or_else(|| self.sole_candidate(namesakes, namespace))?;
        let mut candidates: Vec<_> = indexes.into_iter().map(|index| &self.objects[index]).collect();
        renaming::narrow(&mut candidates, |object| &object.located.resource, referrer.resource);
        Some(candidates).filter(|candidates| !candidates.is_empty())
    }

    fn nearest(&self, store: Store, name: &str, referrer: &Referrer<'_, '_>) -> Vec<&Object<'r>> {
        let by_scope: &HashMap<(&Path, Store, &str), Namesakes<'_>> = &self.by_scope;
        let outwards = || scopes(self.destination, referrer.source).filter_map(|at| by_scope.get(&(at, store, name)));
        let namespace = self.namespace_of(referrer);
        let exact = |namesakes| in_namespace(namesakes, namespace);
        let assumed = |namesakes| self.sole_candidate(namesakes, namespace);
        // A namespace that both sides state is certain at any distance.
        let indexes = match namespace {
            Some(_) => outwards().find_map(exact).or_else(|| outwards().find_map(assumed)),
            None => outwards().find_map(|namesakes| exact(namesakes).or_else(|| assumed(namesakes))),
        };
        let mut found: Vec<_> = indexes.into_iter().flatten().map(|index| &self.objects[index]).collect();
        let depth = |object: &&Object<'_>| scopes(self.destination, object.located.source).count();
        let least = found.iter().map(depth).min();
        found.retain(|object| Some(depth(object)) == least);
        found
    }

    fn namespace_of<'n>(&'n self, referrer: &Referrer<'n, 'n>) -> Option<&'n str> {
        self.config.namespace_of(referrer.resource.namespace)
    }

    /// The objects that may be meant if only one side states a namespace, unless that leaves a choice.
    fn sole_candidate(&self, namesakes: &Namesakes<'_>, namespace: Option<&str>) -> Option<Vec<usize>> {
        match namespace {
            Some(_) => namesakes.get(&None).cloned(),
            None => namesakes.values().next().filter(|_| namesakes.len() == 1).cloned(),
        }
    }
}

/// The objects in `namespace`, where one that is not known counts as `default`.
fn in_namespace(namesakes: &Namesakes<'_>, namespace: Option<&str>) -> Option<Vec<usize>> {
    let spellings = match namespace {
        None | Some("default") => &[None, Some("default")][..],
        Some(_) => &[namespace],
    };
    let mut found: Vec<_> =
        spellings.iter().filter_map(|spelling| namesakes.get(spelling)).flatten().copied().collect();
    found.sort_unstable();
    Some(found).filter(|found| !found.is_empty())
}
