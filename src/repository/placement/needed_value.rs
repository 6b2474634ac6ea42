//! One key of a workload, and the value that a build needs it to have.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::k8s::{Cause, Covered, Facts, Field, Requester};
use crate::repository::kustomize::Doubt;

#[derive(Clone)]
pub struct NeededValue<'r> {
    /// `None` removes the key.
    pub text: Option<String>,
    pub cause: Cause,
    pub by: Requester<'r>,
    pub covered: Option<Arc<Covered>>,
    /// If there are any, `text` may be wrong.
    pub doubts: BTreeSet<Doubt>,
    /// The files could never have had this stamp. Withholding it leaves nothing false, so it is no warning.
    pub is_only_lacking: bool,
    pub selector: SelectorFit,
    /// The user gave this value. A default of `--if-absent` is not stated.
    pub is_stated: bool,
}

/// How the new value of a label suits the workload's own selector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SelectorFit {
    NotSelected,
    Meets,
    Breaks,
}

/// One annotation or label of a workload, in whichever file or build.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KeyLocation {
    pub map: MapLocation,
    pub key: String,
}

/// One map of annotations or labels of a workload, in whichever file or build.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MapLocation {
    /// The identity of the metadata, such as `spec.template.metadata`.
    pub metadata_path: String,
    pub field: Field,
}

impl<'r> NeededValue<'r> {
    pub fn new(text: Option<&str>, cause: Cause, by: Requester<'r>) -> Self {
        Self {
            text: text.map(str::to_owned),
            cause,
            by,
            covered: None,
            doubts: BTreeSet::new(),
            is_only_lacking: false,
            selector: SelectorFit::NotSelected,
            is_stated: false,
        }
    }

    pub fn as_removal(&self) -> Self {
        Self::new(None, self.cause, self.by)
    }

    pub fn is_removal(&self) -> bool {
        self.text.is_none()
    }

    /// Whether it takes a key off the workload, because the pods get that key.
    pub fn is_move(&self) -> bool {
        self.is_removal() && self.cause == Cause::Copied
    }

    /// Whether the value is worked out from the manifest. An old stamp is false, so it is better removed than left.
    pub fn is_stamp(&self) -> bool {
        matches!(self.cause, Cause::Derived(facts) if facts != Facts::default())
    }

    pub fn is_doubtful_stamp(&self) -> bool {
        self.is_stamp() && !self.doubts.is_empty()
    }

    pub fn rests_on_spec(&self) -> bool {
        matches!(self.cause, Cause::Derived(facts) if facts.images || facts.config)
    }
}

impl KeyLocation {
    /// Whether both are the same annotation or the same label, on whichever metadata.
    pub fn has_same_name(&self, other: &Self) -> bool {
        self.key == other.key && self.map.field == other.map.field
    }
}

impl MapLocation {
    pub fn new(metadata_path: &str, field: Field) -> Self {
        Self {
            metadata_path: metadata_path.to_owned(),
            field,
        }
    }

    pub fn key(&self, key: &str) -> KeyLocation {
        KeyLocation {
            map: self.clone(),
            key: key.to_owned(),
        }
    }
}
