//! What the core returns for one resource.

use std::hash::Hash;

use indexmap::IndexSet;
use serde::Serialize;

use super::app::KeptnApp;
use super::check::inspection::Inspection;
use super::check::requirements::UnmetRequirement;
use super::kept::KeptKey;
use crate::diagnostic::{Fault, Notice};
use crate::k8s::Change;
use crate::live::Forecast;

#[derive(Default)]
pub struct Stamped<'d> {
    pub skip: Option<Skip>,
    pub changes: Vec<Change<'d>>,
    /// Empty unless the surroundings ask for them.
    pub kept_keys: Vec<KeptKey>,
    pub skipped_keys: Vec<SkippedKey>,
    pub notices: Vec<Notice>,
    pub inspection: Inspection,
    pub unmet: Vec<UnmetRequirement>,
    pub forecast: Option<Forecast>,
    /// The Keptn app that needs a request, if a rule asks for that.
    pub app: Option<KeptnApp>,
}

/// Why a resource was left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    NotAWorkload,
    Marked,
    Named,
    NotSelected,
    NoTemplate,
    Encrypted,
    /// The driver has a reason of its own.
    Other(&'static str),
}

/// A key that was asked for and not written.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct SkippedKey {
    pub key: String,
    pub reason: &'static str,
}

impl Stamped<'_> {
    pub fn skipped(skip: Skip, notices: Vec<Notice>) -> Self {
        Self {
            skip: Some(skip),
            notices,
            ..Self::default()
        }
    }

    /// For a resource that must not be edited. `unedited` is what came of taking it through the steps with no edits,
    /// since requirements still hold for it.
    pub fn not_editable(skip: Skip, notice: Notice, unedited: Result<Self, Fault>) -> Self {
        let mut stamped = Self::skipped(skip, vec![notice]);
        match unedited {
            Ok(unedited) => {
                stamped.inspection = unedited.inspection;
                stamped.unmet = unedited.unmet;
            }
            Err(_) => stamped.inspection = Inspection::blocked(skip.reason()),
        }
        stamped
    }

    /// A marker and a flag that pick the same key both remark on it, and once is enough.
    pub fn drop_repeats(&mut self) {
        drop_repeats(&mut self.skipped_keys);
        drop_repeats(&mut self.notices);
        drop_repeats(&mut self.unmet);
    }
}

fn drop_repeats<T: Eq + Hash>(items: &mut Vec<T>) {
    if items.len() > 1 {
        let distinct: IndexSet<T> = items.drain(..).collect();
        items.extend(distinct);
    }
}

impl Skip {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NotAWorkload => "its kind is not a known workload",
            Self::Marked => "podstamp/skip is true",
            Self::Named => "--skip or a config's `skip` names it",
            Self::NotSelected => "it has no marker, and no flag or rule selects it",
            Self::NoTemplate => "it has no pod template",
            Self::Encrypted => "it is encrypted by SOPS",
            Self::Other(reason) => reason,
        }
    }
}

impl SkippedKey {
    pub fn new(key: &str, reason: &'static str) -> Self {
        Self {
            key: key.to_owned(),
            reason,
        }
    }
}
