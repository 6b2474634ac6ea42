//! Changes as values: which keys of which maps get what.

use super::sorted_map::SortedMap;
use crate::yaml::tree::node::Node;

/// One step from a node to a child.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathStep<'d> {
    Key(&'d str),
    /// A key that goes before its siblings if it has to be created.
    LeadingKey(&'d str),
    Index(usize),
}

/// Data to write.
#[derive(Clone)]
pub enum NewValue<'d> {
    Text(String),
    /// A number, a boolean or null, as it is to be spelled.
    Literal(String),
    /// Whatever the node means, in its own spelling where that fits.
    Copy(Node<'d>),
    Map(Vec<(String, NewValue<'d>)>),
    List(Vec<NewValue<'d>>),
}

pub enum Edit<'d> {
    Set(NewValue<'d>),
    Remove,
    /// Edits the value, which is created if it is missing or null.
    Within(Edits<'d>),
}

/// The edits to one map or list.
#[derive(Default)]
pub struct Edits<'d> {
    pub(super) keys: SortedMap<Box<str>, Edit<'d>>,
    pub(super) items: SortedMap<usize, Edits<'d>>,
    pub(super) appended: Vec<NewValue<'d>>,
    pub(super) leads: bool,
}

impl<'d> Edits<'d> {
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && self.items.is_empty() && self.appended.is_empty()
    }

    /// The edits to the node at `path`. They take the place of a `Set` or `Remove` on the way.
    pub fn at(&mut self, path: &[PathStep<'_>]) -> &mut Self {
        path.iter().fold(self, |edits, step| match *step {
            PathStep::Index(index) => edits.items.get_or_insert_with(index, Self::default),
            PathStep::Key(key) | PathStep::LeadingKey(key) => {
                let inner = edits
                    .keys
                    .get_or_insert_with(key.into(), || Edit::Remove)
                    .make_within();
                inner.leads = matches!(step, PathStep::LeadingKey(_));
                inner
            }
        })
    }

    /// Sets the edit to one key of a map, in place of any earlier one.
    pub fn insert(&mut self, key: &str, edit: Edit<'d>) {
        *self.keys.get_or_insert_with(key.into(), || Edit::Remove) = edit;
    }

    /// Adds an item to the end of a list.
    pub fn append(&mut self, value: NewValue<'d>) {
        self.appended.push(value);
    }

    /// The edits to the keys of a map, sorted by key.
    pub fn keys(&self) -> impl Iterator<Item = (&str, &Edit<'d>)> {
        self.keys.iter().map(|(key, edit)| (&**key, edit))
    }

    #[inline]
    pub(super) fn key(&self, key: &str) -> Option<&Edit<'d>> {
        self.keys.get(key)
    }

    /// The edits to one item of a list.
    pub fn item(&self, index: usize) -> Option<&Self> {
        self.items.get(&index)
    }

    /// What `node` means once edited.
    pub fn applied_to(&self, node: Option<Node<'d>>) -> NewValue<'d> {
        if node.is_some_and(Node::is_list) || !self.appended.is_empty() {
            let items = node
                .into_iter()
                .flat_map(Node::items)
                .enumerate()
                .map(|(index, item)| {
                    self.item(index)
                        .map_or(NewValue::Copy(item), |edits| edits.applied_to(Some(item)))
                });
            return NewValue::List(items.chain(self.appended.iter().cloned()).collect());
        }
        let old = node.map(Node::entries).unwrap_or_default();
        let mut entries: Vec<_> = old
            .iter()
            .filter_map(|(&key, &value)| match self.key(key) {
                Some(edit) => Some((key.to_owned(), edit.applied_to(Some(value))?)),
                None => Some((key.to_owned(), NewValue::Copy(value))),
            })
            .collect();
        let was_sorted = old.keys().is_sorted();
        let added = self.keys().filter(|(key, _)| !old.contains_key(key));
        entries
            .extend(added.filter_map(|(key, edit)| Some((key.to_owned(), edit.applied_to(None)?))));
        entries.sort_by(|(a, _), (b, _)| {
            let trails =
                |key: &str| old.contains_key(key) || !self.key(key).is_some_and(Edit::leads);
            trails(a).cmp(&trails(b)).then(if was_sorted {
                a.cmp(b)
            } else {
                std::cmp::Ordering::Equal
            })
        });
        NewValue::Map(entries)
    }
}

impl<'d> Edit<'d> {
    fn make_within(&mut self) -> &mut Edits<'d> {
        match self {
            Self::Within(edits) => edits,
            _ => {
                *self = Self::Within(Edits::default());
                self.make_within()
            }
        }
    }

    pub(super) fn leads(&self) -> bool {
        matches!(self, Self::Within(edits) if edits.leads)
    }

    /// The value of a key that held `old`, or `None` if it is removed.
    pub fn applied_to(&self, old: Option<Node<'d>>) -> Option<NewValue<'d>> {
        match self {
            Self::Set(value) => Some(value.clone()),
            Self::Remove => None,
            Self::Within(edits) => Some(edits.applied_to(old)),
        }
    }
}

#[cfg(feature = "webhook")]
impl NewValue<'_> {
    pub fn to_json(&self) -> Result<serde_json::Value, crate::yaml::problem::Problem> {
        match self {
            Self::Text(text) => Ok(text.as_str().into()),
            Self::Literal(literal) => serde_json::from_str(literal)
                .map_err(|error| crate::yaml::problem::Problem::new(error.to_string())),
            Self::Copy(node) => node.to_json(),
            Self::Map(entries) => entries
                .iter()
                .map(|(key, value)| Ok((key.as_str(), value.to_json()?)))
                .collect(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
        }
    }
}

impl From<serde_json::Value> for NewValue<'_> {
    fn from(json: serde_json::Value) -> Self {
        match json {
            serde_json::Value::String(text) => Self::Text(text),
            serde_json::Value::Array(items) => {
                Self::List(items.into_iter().map(Self::from).collect())
            }
            serde_json::Value::Object(map) => Self::Map(
                map.into_iter()
                    .map(|(key, value)| (key, value.into()))
                    .collect(),
            ),
            literal => Self::Literal(literal.to_string()),
        }
    }
}
