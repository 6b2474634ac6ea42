//! The result of a run.

use serde::Serialize;

use super::account::Account;
use crate::diagnostic::{Collector, Diagnostic, ResourceId};
use crate::input::InputId;
use crate::k8s::{Cause, Change, ChangeKind, Covered, Field};
use crate::live::{EarlierWorkload, Forecast};
use crate::stamp::app::KeptnApp;
use crate::stamp::{KeptKey, Skip, SkippedKey};
use crate::yaml::Splice;

#[derive(Default)]
pub struct Run {
    /// For each input, in order.
    pub splices: Vec<Vec<Splice>>,
    pub created: Vec<Created>,
    /// Whether `splices` hold the created resources already, as the items of a `ResourceList`.
    pub created_are_placed: bool,
    pub outcomes: Vec<ResourceOutcome>,
    pub skipped_inputs: Vec<SkippedInput>,
    /// The workloads that only the earlier manifests have.
    pub gone: Vec<EarlierWorkload>,
    /// Warnings and notes.
    pub messages: Collector,
    /// Why a gate does not pass. Unless the job lists them, they are an error.
    pub failures: Vec<GateFailure>,
    pub account: Account,
    /// Some rule has a requirement.
    pub is_gate: bool,
}

/// A resource to add to the release.
pub struct Created {
    /// The input that it belongs with.
    pub input: InputId,
    pub id: ResourceId,
    pub body: serde_json::Value,
}

impl Created {
    /// The request that makes Keptn create `app`.
    pub fn keptn_request(app: &KeptnApp, input: InputId) -> Self {
        Self {
            input,
            id: app.id(),
            body: app.request(),
        }
    }
}

/// An input that holds no manifests.
pub struct SkippedInput {
    pub input: InputId,
    pub reason: &'static str,
}

pub struct GateFailure {
    pub kind: FailureKind,
    pub diagnostic: Diagnostic,
}

#[derive(Clone, Copy)]
pub enum FailureKind {
    /// A pod lacks a required key of this field, or has a wrong value for it.
    Requirement(Field),
    Unreached,
}

/// What became of one resource.
pub struct ResourceOutcome {
    pub input: InputId,
    /// Where it starts in its input.
    pub offset: usize,
    pub id: ResourceId,
    pub skip: Option<Skip>,
    pub changes: Vec<KeyChange>,
    /// Empty unless the job lists them.
    pub kept_keys: Vec<KeptKey>,
    pub skipped_keys: Vec<SkippedKey>,
    /// Only a workload has one, and only if outcomes were asked for.
    pub forecast: Option<Forecast>,
}

impl ResourceOutcome {
    /// For a workload that `input` builds or changes, and that is written in a file which is not edited.
    pub fn unchanged(input: InputId, id: ResourceId, forecast: Forecast) -> Self {
        Self {
            input,
            offset: 0,
            id,
            skip: None,
            changes: Vec::new(),
            kept_keys: Vec::new(),
            skipped_keys: Vec::new(),
            forecast: Some(forecast),
        }
    }
}

/// What is kept of a change once its document is freed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct KeyChange {
    #[serde(skip)]
    pub action: ChangeKind,
    #[serde(skip)]
    pub cause: Cause,
    /// The map's path within the resource.
    pub map: String,
    pub key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The marker, the flag, or the config's file and line.
    pub by: String,
    #[serde(flatten)]
    pub covered: Option<Covered>,
    /// Where its input has the old value, or else the map that gets the key.
    #[serde(skip)]
    pub offset: usize,
}

impl From<Change<'_>> for KeyChange {
    fn from(change: Change<'_>) -> Self {
        Self {
            action: change.action(),
            cause: change.cause,
            map: change.place.name.clone(),
            old: change.old.and_then(|old| old.text()).map(str::to_owned),
            value: change
                .new
                .as_ref()
                .and_then(|new| new.text())
                .map(str::to_owned),
            by: change.by.to_string(),
            covered: change.covered.as_deref().cloned(),
            offset: change.mark.offset(),
            key: change.key,
        }
    }
}
