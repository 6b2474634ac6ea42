//! What a run needs from a driver.

use std::collections::BTreeMap;

use super::account::UnbuiltSource;
use super::result::Run;
use crate::diagnostic::{Diagnostic, Fault};
use crate::input::{Address, InputId};
use crate::k8s::{ConfigKind, Resource};
use crate::stamp::app::{self, KeptnApp};
use crate::stamp::{Location, Stamped, Stamper, is_watcher};

pub trait Driver: Sync {
    fn stamper(&self) -> &Stamper<'_>;

    /// Gives the core the surroundings of `resource`. Resources come in parallel.
    fn stamp<'d>(
        &'d self,
        resource: &Resource<'d>,
        location: Location<'_>,
    ) -> Result<Stamped<'d>, Fault>;

    /// Whether a resource in `input` has to be parsed even though its text shows no marker.
    fn needs_unmarked(&self, input: InputId, group: &str, kind: &str) -> bool;

    /// Whether a resource of this type may be looked up later, so that its tree is worth keeping.
    fn keeps_tree(&self, group: &str, kind: &str) -> bool;

    /// Whether the documents of `input` are only parts of resources.
    fn holds_fragments(&self, input: InputId) -> bool;

    /// `None` if the driver builds all that the Argo CD or Flux object at `address` deploys, and accounts for it there.
    fn unbuilt_source(&self, address: Address) -> Option<UnbuiltSource>;

    /// Adds what only the whole run shows.
    fn finish(&self, apps: KeptnApps, run: &mut Run) -> Result<(), Diagnostic>;
}

/// The workloads whose app needs a Keptn request.
pub type KeptnApps = BTreeMap<Address, KeptnApp>;

/// Which resources the caller wants an outcome for. It never changes what a run decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interest {
    Nothing,
    /// Those that had to be read anyway.
    Changes,
    Workloads,
    Everything,
}

/// Whether the surroundings of a workload may include a resource of this type.
pub fn is_looked_up(group: &str, kind: &str) -> bool {
    ConfigKind::of(group, kind).is_some()
        || is_watcher(group, kind)
        || (group, kind) == (app::GROUP, app::REQUEST_KIND)
}
