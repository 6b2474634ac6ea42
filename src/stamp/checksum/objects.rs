//! The ConfigMaps, the Secrets and what stands in for them.

use std::sync::OnceLock;

use super::digest::Contents;
use crate::diagnostic::Diagnostic;
use crate::k8s::Store;
use crate::stream::{Address, LocatedResource, Release};

pub struct Object<'r> {
    pub store: Store,
    pub located: LocatedResource<'r>,
    /// A fault in an object counts only once a pod uses the object.
    contents: OnceLock<Result<Contents<'r>, Diagnostic>>,
}

impl<'r> Object<'r> {
    pub fn contents(&self) -> Result<&Contents<'r>, &Diagnostic> {
        let read = || {
            Contents::of(self.store, &self.located.resource)
                .map_err(|fault| self.located.diagnose(fault))
        };
        self.contents.get_or_init(read).as_ref()
    }

    /// Its contents, if a pod has used them.
    pub fn used_contents(&self) -> Option<&Contents<'r>> {
        self.contents.get()?.as_ref().ok()
    }
}

/// An input is read when it is first asked about.
pub struct Objects<'r> {
    release: &'r Release<'r>,
    by_input: Vec<OnceLock<Vec<Object<'r>>>>,
}

impl<'r> Objects<'r> {
    pub fn new(release: &'r Release<'r>) -> Self {
        Self {
            release,
            by_input: release.sources.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn of(&self, input: usize) -> &[Object<'r>] {
        self.by_input[input].get_or_init(|| {
            let object = |located: LocatedResource<'r>| {
                Some(Object {
                    store: Store::of(located.resource.group(), located.resource.kind)?,
                    located,
                    contents: OnceLock::new(),
                })
            };
            let found = self
                .release
                .resources_of(input, |group, kind| Store::of(group, kind).is_some());
            found.into_iter().filter_map(object).collect()
        })
    }

    pub fn at(&self, address: Address) -> Option<&Object<'r>> {
        let objects = self.of(address.input);
        objects
            .binary_search_by_key(&address, |object| object.located.address())
            .ok()
            .map(|place| &objects[place])
    }

    /// Those of the targets that have been read.
    pub fn read(&self) -> impl Iterator<Item = &Object<'r>> {
        self.by_input[..self.release.targets]
            .iter()
            .filter_map(OnceLock::get)
            .flatten()
    }
}
