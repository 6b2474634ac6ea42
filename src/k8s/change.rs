//! A change to one key. Every kind of output is a view of a list of these.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use serde::Serialize;

use super::field::Field;
use crate::yaml::{Edit, Edits, Mark, NewValue, Node, PathStep, ScalarType};

/// The value of a key.
#[derive(Clone)]
pub enum Content<'d> {
    /// Somewhere in the document, whose spelling a copy keeps.
    Written(Node<'d>),
    Text(String),
}

impl<'d> Content<'d> {
    /// `None` for a map or a list.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Written(node) => node.text(),
            Self::Text(text) => Some(text),
        }
    }

    fn to_value(&self) -> NewValue<'d> {
        match self {
            Self::Written(node) if node.scalar_type() == Some(ScalarType::Text) => {
                NewValue::Copy(*node)
            }
            _ => NewValue::Text(self.text().unwrap_or_default().to_owned()),
        }
    }
}

/// What a derived value depends on. It is true only for as long as these stay as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// The pod's containers and their images.
    pub images: bool,
    /// The ConfigMaps and Secrets that the pod uses.
    pub config: bool,
    pub name: bool,
    pub namespace: bool,
    /// The workload's own labels and annotations.
    pub metadata: bool,
}

impl Facts {
    pub fn overlap(self, other: Self) -> bool {
        self.images && other.images
            || self.config && other.config
            || self.name && other.name
            || self.namespace && other.namespace
            || self.metadata && other.metadata
    }
}

/// Why a key changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The user gave this very key and value.
    Stated,
    /// It comes from the workload's own metadata.
    Copied,
    Derived(Facts),
    /// The running workload has it so.
    Live,
    /// It is podstamp's own bookkeeping.
    Record,
}

/// Who asked for a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requester<'d> {
    Marker(&'static str),
    /// By its key in a config, such as `copyLabels`.
    Flag(&'static str),
    /// Of a config.
    Line(&'d str, usize),
    /// The webhook keeps what a running object would refuse to change.
    Webhook,
}

impl fmt::Display for Requester<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Marker(key) => out.write_str(key),
            Self::Flag(key) => write!(out, "--{}", flag_name(key)),
            Self::Line(file, line) => write!(out, "{file}:{line}"),
            Self::Webhook => out.write_str("the webhook"),
        }
    }
}

/// `copy-labels` for `copyLabels`.
pub fn flag_name(key: &str) -> String {
    key.chars()
        .flat_map(|c| {
            c.is_ascii_uppercase()
                .then_some('-')
                .into_iter()
                .chain([c.to_ascii_lowercase()])
        })
        .collect()
}

/// What a checksum covers, and what its pod names but the input lacks. Each is sorted, as `ConfigMap/settings`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Covered {
    pub covers: Vec<String>,
    pub absent: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Changed,
    Removed,
}

impl ChangeKind {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Removed => "removed",
        }
    }
}

/// One map of annotations or labels in a resource.
pub struct ChangedMap<'d> {
    /// From the resource to the map.
    pub path: Vec<PathStep<'d>>,
    /// The path as messages and reports give it.
    pub name: String,
    #[cfg_attr(
        not(feature = "webhook"),
        expect(dead_code, reason = "only the webhook treats labels apart")
    )]
    pub field: Field,
    /// How many maps at the end of `path` are left empty by the changes, and so are removed.
    pub emptied: usize,
}

pub struct Change<'d> {
    pub place: Rc<ChangedMap<'d>>,
    pub key: String,
    pub old: Option<Node<'d>>,
    /// `None` removes the key.
    pub new: Option<Content<'d>>,
    pub cause: Cause,
    pub by: Requester<'d>,
    /// Only a checksum has it.
    pub covered: Option<Arc<Covered>>,
    /// Where the old value is, or else the map that gets the key.
    pub mark: Mark,
}

impl Change<'_> {
    pub fn action(&self) -> ChangeKind {
        match (self.old, &self.new) {
            (None, _) => ChangeKind::Added,
            (Some(_), Some(_)) => ChangeKind::Changed,
            (Some(_), None) => ChangeKind::Removed,
        }
    }
}

/// The edits that make `changes` to their resource.
pub fn to_edits<'d>(changes: &[Change<'d>]) -> Edits<'d> {
    let mut edits = Edits::default();
    for changes in changes.chunk_by(|a, b| Rc::ptr_eq(&a.place, &b.place)) {
        let ChangedMap { path, emptied, .. } = &*changes[0].place;
        let (kept, removed) = path.split_at(path.len() - emptied);
        let map = edits.at(kept);
        if let Some(PathStep::Key(key) | PathStep::LeadingKey(key)) = removed.first() {
            map.insert(key, Edit::Remove);
            continue;
        }
        for change in changes {
            map.insert(
                &change.key,
                change
                    .new
                    .as_ref()
                    .map_or(Edit::Remove, |new| Edit::Set(new.to_value())),
            );
        }
    }
    edits
}
