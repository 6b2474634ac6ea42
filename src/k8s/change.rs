//! A change to one key. Every kind of output is a view of a list of these.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use serde::Serialize;

use super::field::Field;
use crate::yaml::{Edit, Edits, Mark, NewValue, Node, PathStep, ScalarType};

pub struct Change<'d> {
    pub place: Rc<ChangedMap<'d>>,
    pub key: String,
    pub old: Option<Node<'d>>,
    /// `None` removes the key.
    pub new: Option<Content<'d>>,
    pub cause: Cause,
    pub by: Requester<'d>,
    /// Set only for a checksum.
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

/// The edits that make `changes` to their resource. The changes to one map must be adjacent.
pub fn to_edits<'d>(changes: &[Change<'d>]) -> Edits<'d> {
    let mut edits = Edits::default();
    for changes_to_map in changes.chunk_by(|a, b| Rc::ptr_eq(&a.place, &b.place)) {
        let map = &changes_to_map[0].place;
        let kept_levels = map.path.len() - map.emptied_levels;
        let (kept, removed) = map.path.split_at(kept_levels);
        let map_edits = edits.at(kept);
        if let Some(PathStep::Key(key) | PathStep::LeadingKey(key)) = removed.first() {
            map_edits.insert(key, Edit::Remove);
            continue;
        }
        for change in changes_to_map {
            let edit = match &change.new {
                Some(new) => Edit::Set(new.to_new_value()),
                None => Edit::Remove,
            };
            map_edits.insert(&change.key, edit);
        }
    }
    edits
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
    pub emptied_levels: usize,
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

/// The value of a key.
#[derive(Clone)]
pub enum Content<'d> {
    /// A value of the document. A copy keeps its spelling, such as its quotes.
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

    fn to_new_value(&self) -> NewValue<'d> {
        match self {
            Self::Written(node) if node.scalar_type() == Some(ScalarType::Text) => {
                NewValue::Copy(*node)
            }
            _ => NewValue::Text(self.text().unwrap_or_default().to_owned()),
        }
    }
}

/// Why a key changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The user gave this very key and value.
    Stated,
    /// The value comes from the workload's own metadata.
    Copied,
    /// The value was worked out from these facts, or is a default of `--if-absent`.
    Derived(Facts),
    /// The running workload has this value.
    Live,
    /// The key is podstamp's own bookkeeping, such as `podstamp/declared`.
    Record,
}

/// What a derived value depends on. The value is true only for as long as these stay as they are.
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
    /// Text that Helm has yet to render, such as `{{ .Values.account }}`.
    pub unrendered_text: bool,
}

impl Facts {
    pub fn overlap(self, other: Self) -> bool {
        (self.images && other.images)
            || (self.config && other.config)
            || (self.name && other.name)
            || (self.namespace && other.namespace)
            || (self.metadata && other.metadata)
            || (self.unrendered_text && other.unrendered_text)
    }
}

/// Who asked for a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requester<'d> {
    Marker(&'static str),
    /// A flag, named by its key in a config, such as `copyLabels`.
    Flag(&'static str),
    /// The name of a config file, and a line of it.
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
    let mut name = String::with_capacity(key.len() + 2);
    for character in key.chars() {
        if character.is_ascii_uppercase() {
            name.push('-');
        }
        name.push(character.to_ascii_lowercase());
    }
    name
}

/// The objects behind a checksum. Each list is sorted, and has names such as `ConfigMap/settings`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Covered {
    pub covers: Vec<String>,
    /// The pod uses these, but the input lacks them.
    pub absent: Vec<String>,
}
