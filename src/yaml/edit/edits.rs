//! Changes as values: which keys of which maps get what.

use super::new_value::NewValue;
use super::sorted_map::SortedMap;
use crate::yaml::tree::node::Node;

/// The edits to one map or list.
#[derive(Default)]
pub struct Edits<'d> {
    pub(super) keys: SortedMap<Box<str>, Edit<'d>>,
    pub(super) items: SortedMap<usize, Edits<'d>>,
    pub(super) appended: Vec<NewValue<'d>>,
    /// The path to these edits ends in a `PathStep::LeadingKey`.
    goes_first: bool,
}

/// The edit to one key of a map.
pub enum Edit<'d> {
    Set(NewValue<'d>),
    Remove,
    /// Edits the value, which is created if it is missing or null.
    Within(Edits<'d>),
}

/// One step from a node to a child.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathStep<'d> {
    Key(&'d str),
    /// A key that goes before its siblings if it has to be created.
    LeadingKey(&'d str),
    Index(usize),
}

impl<'d> Edits<'d> {
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && self.items.is_empty() && self.appended.is_empty()
    }

    /// The edits to the node at `path`. They take the place of a `Set` or `Remove` on the way.
    pub fn at(&mut self, path: &[PathStep<'_>]) -> &mut Self {
        let mut edits = self;
        for step in path {
            match *step {
                PathStep::Index(index) => {
                    edits = edits.items.get_or_insert_with(index, Self::default)
                }
                PathStep::Key(key) | PathStep::LeadingKey(key) => {
                    edits = edits.key_mut(key).make_within();
                    edits.goes_first = matches!(step, PathStep::LeadingKey(_));
                }
            }
        }
        edits
    }

    /// Sets the edit to one key of a map, in place of any earlier one.
    pub fn insert(&mut self, key: &str, edit: Edit<'d>) {
        *self.key_mut(key) = edit;
    }

    /// A key that has no edit yet gets `Remove`, for the caller to overwrite.
    fn key_mut(&mut self, key: &str) -> &mut Edit<'d> {
        self.keys.get_or_insert_with(key.into(), || Edit::Remove)
    }

    /// Adds an item to the end of a list.
    pub fn append(&mut self, value: NewValue<'d>) {
        self.appended.push(value);
    }

    /// The edits to the keys of a map, sorted by key.
    pub fn keys(&self) -> impl Iterator<Item = (&str, &Edit<'d>)> {
        self.keys.iter().map(|(key, edit)| (&**key, edit))
    }

    pub(super) fn key(&self, key: &str) -> Option<&Edit<'d>> {
        self.keys.get(key)
    }

    /// Like `key`, for a key of the document. Among few edits, its length alone mostly decides.
    #[inline(always)]
    pub(super) fn written_key(&self, key: Node<'_>) -> Option<&Edit<'d>> {
        let Some(few) = self.keys.few_entries() else {
            return self.key(key.key_text());
        };
        for (name, edit) in few {
            if key.is_key(name) {
                return Some(edit);
            }
        }
        None
    }

    /// The edits to one item of a list.
    pub fn item(&self, index: usize) -> Option<&Self> {
        self.items.get(&index)
    }

    /// What `node` means once edited.
    pub fn applied_to(&self, node: Option<Node<'d>>) -> NewValue<'d> {
        if node.is_some_and(Node::is_list) || !self.appended.is_empty() {
            self.applied_to_list(node)
        } else {
            self.applied_to_map(node)
        }
    }

    fn applied_to_list(&self, list: Option<Node<'d>>) -> NewValue<'d> {
        let mut items = Vec::new();
        if let Some(list) = list {
            for (index, item) in list.items().enumerate() {
                items.push(match self.item(index) {
                    Some(edits) => edits.applied_to(Some(item)),
                    None => NewValue::Copy(item),
                });
            }
        }
        items.extend_from_slice(&self.appended);
        NewValue::List(items)
    }

    /// New keys that go first do. The others keep a sorted map sorted, and otherwise go last.
    fn applied_to_map(&self, map: Option<Node<'d>>) -> NewValue<'d> {
        let old = map.map(Node::entries).unwrap_or_default();
        let mut leading = Vec::new();
        let mut entries = Vec::new();
        for (&key, &old_value) in &old {
            let value = match self.key(key) {
                Some(edit) => edit.applied_to(Some(old_value)),
                None => Some(NewValue::Copy(old_value)),
            };
            if let Some(value) = value {
                entries.push((key.to_owned(), value));
            }
        }
        for (key, edit) in self.keys() {
            if !old.contains_key(key)
                && let Some(value) = edit.applied_to(None)
            {
                let group = if edit.goes_first() {
                    &mut leading
                } else {
                    &mut entries
                };
                group.push((key.to_owned(), value));
            }
        }
        if old.keys().is_sorted() {
            entries.sort_by(|(left, _), (right, _)| left.cmp(right));
        }
        leading.append(&mut entries);
        NewValue::Map(leading)
    }
}

impl<'d> Edit<'d> {
    /// The value of a key that held `old`, or `None` if it is removed.
    pub fn applied_to(&self, old: Option<Node<'d>>) -> Option<NewValue<'d>> {
        match self {
            Self::Set(value) => Some(value.clone()),
            Self::Remove => None,
            Self::Within(edits) => Some(edits.applied_to(old)),
        }
    }

    /// Whether the key goes before its siblings if it has to be created.
    pub(super) fn goes_first(&self) -> bool {
        matches!(self, Self::Within(edits) if edits.goes_first)
    }

    fn make_within(&mut self) -> &mut Edits<'d> {
        match self {
            Self::Within(edits) => edits,
            _ => {
                *self = Self::Within(Edits::default());
                self.make_within()
            }
        }
    }
}
