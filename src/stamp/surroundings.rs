//! All that the core may know about a workload, besides the workload itself.

use super::check::selectors::SelectorLookup;
use super::checksum::ConfigLookup;
use super::namespaces::NamespaceIndex;
use super::values::Values;
use crate::diagnostic::Source;
use crate::input::{Address, InputId};
use crate::k8s::Facts;
use crate::live::{Forecaster, RunningObjects};
use crate::yaml::Node;

/// A driver fills in what it knows. The default knows nothing.
#[derive(Clone, Copy, Default)]
pub struct Surroundings<'a> {
    pub form: Form,
    pub location: Option<Location<'a>>,
    /// Another name by which `only`, `except` and `skip` know the workload: the one that its author wrote.
    pub original_name: Option<&'a str>,
    /// The parts of the workload that may turn out otherwise than it says.
    pub unknown: Option<&'a UnknownFacts>,
    /// Helm has yet to render the workload, so any text in it that holds `{{` is unknown.
    pub is_unrendered: bool,
    /// The workload's Namespace, if that is certain. Otherwise it is looked up in `namespaces`.
    pub own_namespace: Option<Node<'a>>,
    pub namespaces: Option<&'a NamespaceIndex<'a>>,
    pub helm_values: Option<&'a Values>,
    /// The ConfigMaps and Secrets. Without them, no checksum is written.
    pub config_objects: Option<&'a dyn ConfigLookup>,
    /// The Services, NetworkPolicies and other resources that select pods by label.
    pub pod_selectors: Option<&'a dyn SelectorLookup>,
    pub live: LiveObjects<'a>,
    /// The caller also wants to know the keys that are already right.
    pub lists_kept_keys: bool,
}

/// How close a resource is to what the cluster will get.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Form {
    /// It goes to the cluster as it is.
    #[default]
    Final,
    /// It is kept, so it may hold the stamps of an earlier run, and placeholders that are filled in later.
    Stored,
    /// It is stored, and may gain containers, labels and markers before it is deployed.
    Incomplete,
    /// It is only a part of a resource, and may lack even an `apiVersion`.
    Fragment,
}

impl Form {
    /// Whether the resource has every field that it will be deployed with.
    pub fn is_complete(self) -> bool {
        matches!(self, Self::Final | Self::Stored)
    }
}

/// Where a workload is written.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    pub source: &'a Source,
    pub address: Address,
}

/// What is known of the cluster.
#[derive(Clone, Copy, Default)]
pub struct LiveObjects<'a> {
    /// The release to carry keys over from, if a rule names one.
    pub previous: Option<&'a RunningObjects<'a>>,
    pub running: Option<&'a RunningObjects<'a>>,
    /// It is there if the caller wants to know what deploying the result does.
    pub forecaster: Option<&'a Forecaster<'a>>,
}

/// An answer of the surroundings.
pub enum Answer<'a, T> {
    Known(T),
    Unknown(UnreadableInput<'a>),
}

/// An input that has an answer, and is faulty or has yet to be rendered.
#[derive(Clone, Copy)]
pub struct UnreadableInput<'a> {
    pub input: InputId,
    pub file: &'a str,
    /// How the user can get the answer.
    pub help: Option<&'static str>,
}

/// The parts of a workload that a selection cannot be sure of.
#[derive(Clone, Default)]
pub struct UnknownFacts {
    pub facts: Facts,
    pub all_labels: bool,
    pub labels: Vec<String>,
    /// Whether a rule applies if its selection depends on one of these.
    pub selects_in_doubt: bool,
}

impl UnknownFacts {
    pub fn has_label(&self, key: &str) -> bool {
        self.all_labels || self.labels.iter().any(|label| label == key)
    }
}
