//! How a checksum asks its surroundings for ConfigMaps and Secrets.

use std::sync::Arc;

use super::digest::Contents;
use crate::config::{ChecksumMode, SourcePattern};
use crate::diagnostic::Diagnostic;
use crate::input::{Address, LocatedResource};
use crate::k8s::{ConfigKind, Resource};
use crate::stamp::surroundings::Answer;

pub trait ConfigLookup {
    /// Fails if a document that a checksum of this mode could cover does not parse.
    fn require_readable(&self, mode: ChecksumMode) -> Result<(), &Diagnostic>;

    /// The objects of the kind `store` that give what `workload` calls `name`.
    /// There are several only if ExternalSecrets share a target.
    fn find(&self, store: ConfigKind, name: &str, workload: &Resource<'_>) -> Vec<Candidates>;

    /// Whether there is such an object, even if it is written nowhere and so `find` cannot return it.
    fn has(&self, store: ConfigKind, name: &str, workload: &Resource<'_>) -> bool {
        !self.find(store, name, workload).is_empty()
    }

    fn object(&self, address: Address) -> Option<ConfigObject<'_>>;

    /// The entries of an object that `find` has returned.
    fn contents(&self, address: Address) -> Result<Answer<'_, &Contents<'_>>, Diagnostic>;

    /// The names of objects, in any namespace, that match a pattern with a wildcard.
    fn names_matching(&self, pattern: &SourcePattern) -> Vec<&str>;

    /// A few of the namespaces that have an object of this name.
    fn namespaces_with(&self, store: ConfigKind, name: &str) -> Vec<String>;
}

/// The object that counts, and after it the others that the pod may just as well mean.
pub type Candidates = Arc<[Address]>;

/// A ConfigMap, a Secret, or a resource that produces a Secret.
#[derive(Clone, Copy)]
pub struct ConfigObject<'a> {
    pub store: ConfigKind,
    pub located: &'a LocatedResource<'a>,
}
