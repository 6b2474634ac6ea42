//! YAML as a value whose copies share their parts, and which can be unknown.

mod from_yaml;
mod json;
mod path;

use std::sync::Arc;

use indexmap::IndexMap;

use super::doubt::Doubt;
pub use from_yaml::ImagePolicies;
pub use json::Rendering;
pub use path::{PathSegment, ValuePath, child_path};

/// Steps can double a value again and again, so they write nothing deeper than this, and copy nothing larger.
pub const MAX_DEPTH: usize = 64;
const MAX_COPIED_BYTES: usize = 64 << 10;
/// What each node counts towards `MAX_COPIED_BYTES`, besides its text.
const BYTES_PER_NODE: usize = 16;

#[derive(Clone, Default, PartialEq, Eq)]
pub enum BuiltValue {
    #[default]
    Null,
    Text(Arc<str>),
    /// A number or a boolean, as it is spelled.
    Literal(Arc<str>),
    List(Arc<Vec<BuiltValue>>),
    Map(Arc<IndexMap<Arc<str>, BuiltValue>>),
    /// The value may be anything by now. It keeps what it was before, and the reason.
    Unknown(Arc<BuiltValue>, Doubt),
}

impl From<&str> for BuiltValue {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl<K: Into<Arc<str>>> FromIterator<(K, BuiltValue)> for BuiltValue {
    fn from_iter<I: IntoIterator<Item = (K, BuiltValue)>>(entries: I) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), value));
        Self::Map(Arc::new(entries.collect()))
    }
}

// Scalars, lists and maps.
impl BuiltValue {
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(Arc::new(items.into_iter().collect()))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn scalar(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Literal(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_true(&self) -> bool {
        let text = self.scalar().unwrap_or_default();
        ["true", "yes", "on"]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(text))
    }

    /// Anything but a map has none.
    pub fn entries(&self) -> indexmap::map::Iter<'_, Arc<str>, Self> {
        match self {
            Self::Map(map) => map.iter(),
            _ => indexmap::map::Iter::default(),
        }
    }

    /// Anything but a list has none.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    fn children(&self) -> impl Iterator<Item = (PathSegment, &Self)> {
        let entries = self.entries();
        let entries = entries.map(|(name, value)| (PathSegment::Name(name.clone()), value));
        let items = self.items().iter().enumerate();
        let items = items.map(|(index, item)| (PathSegment::Index(index), item));
        entries.chain(items)
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        match self {
            Self::Map(map) => map.get(name),
            _ => None,
        }
    }

    /// Like `get`, in any letter case, which is how kustomize reads its own fields. An absent field is null.
    pub fn field(&self, name: &str) -> &Self {
        self.entries()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map_or(&Self::Null, |(_, value)| value)
    }

    /// The text of a field, unless it is absent or empty. If it is unknown, this is the text that it had before.
    pub fn text(&self, name: &str) -> Option<&str> {
        let text = self.field(name).as_before().scalar();
        text.filter(|text| !text.is_empty())
    }

    /// The scalars in a field that is a list.
    pub fn texts(&self, name: &str) -> impl Iterator<Item = &str> {
        self.field(name).items().iter().filter_map(Self::scalar)
    }

    /// Sets a key of a map. Null becomes a map, and anything else stays as it is.
    pub fn set(&mut self, name: &str, value: Self) {
        if let Some(place) = self.at_mut(&[name.into()]) {
            *place = value;
        }
    }

    /// A map with the entries whose keys pass `test`.
    pub fn with_keys(&self, test: impl Fn(&str) -> bool) -> Self {
        self.entries()
            .filter(|(key, _)| test(key))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    }
}

// Paths.
impl BuiltValue {
    /// A path that leads into an unknown value gives that unknown value.
    pub fn at(&self, path: &[PathSegment]) -> Option<&Self> {
        let mut value = self;
        for segment in path {
            if value.doubt().is_some() {
                break;
            }
            value = match segment {
                PathSegment::Name(name) => value.get(name)?,
                PathSegment::Index(index) => value.items().get(*index)?,
            };
        }
        Some(value)
    }

    /// The place at `path`, with missing maps created. `None` if something else is in the way.
    pub fn at_mut(&mut self, path: &[PathSegment]) -> Option<&mut Self> {
        if path.len() > MAX_DEPTH {
            return None;
        }
        let mut value = self;
        for segment in path {
            if value.is_null() && matches!(segment, PathSegment::Name(_)) {
                *value = Self::Map(Arc::default());
            }
            value = match (value, segment) {
                (Self::Map(map), PathSegment::Name(name)) => {
                    Arc::make_mut(map).entry(name.clone()).or_default()
                }
                (Self::List(items), PathSegment::Index(index)) => {
                    Arc::make_mut(items).get_mut(*index)?
                }
                _ => return None,
            };
        }
        Some(value)
    }

    /// The paths of the values at or below this one that pass `test`. The search does not enter those values.
    pub fn find(&self, test: &impl Fn(&[PathSegment], &Self) -> bool) -> Vec<ValuePath> {
        let mut found = Vec::new();
        self.search(&mut Vec::new(), test, &mut found);
        found
    }

    fn search(
        &self,
        path: &mut ValuePath,
        test: &impl Fn(&[PathSegment], &Self) -> bool,
        found: &mut Vec<ValuePath>,
    ) {
        if test(path, self) {
            found.push(path.clone());
            return;
        }
        for (segment, child) in self.children() {
            path.push(segment);
            child.search(path, test, found);
            path.pop();
        }
    }
}

// Unknown values.
impl BuiltValue {
    /// The value made unknown. One that is unknown already keeps its first doubt.
    pub fn doubted(&self, doubt: Doubt) -> Self {
        match self {
            Self::Unknown(..) => self.clone(),
            _ => Self::Unknown(Arc::new(self.clone()), doubt),
        }
    }

    pub fn doubt(&self) -> Option<Doubt> {
        match self {
            Self::Unknown(_, doubt) => Some(*doubt),
            _ => None,
        }
    }

    /// The value itself, or what it was before it became unknown.
    pub fn as_before(&self) -> &Self {
        match self {
            Self::Unknown(before, _) => before,
            _ => self,
        }
    }

    /// What is known of a value that is either this or `other`: the parts in which they differ are unknown.
    pub fn or(&self, other: &Self, doubt: Doubt) -> Self {
        if self == other {
            return self.clone();
        }
        match (self, other) {
            (Self::Map(_) | Self::Null, Self::Map(_)) => {
                let mut map = IndexMap::new();
                for (key, _) in self.entries().chain(other.entries()) {
                    if !map.contains_key(key) {
                        let own = self.get(key).unwrap_or(&Self::Null);
                        let others = other.get(key).unwrap_or(&Self::Null);
                        map.insert(key.clone(), own.or(others, doubt));
                    }
                }
                Self::Map(Arc::new(map))
            }
            (Self::List(own), Self::List(others)) if own.len() == others.len() => {
                let pairs = own.iter().zip(others.iter());
                Self::list(pairs.map(|(own, other)| own.or(other, doubt)))
            }
            _ => self.doubted(doubt),
        }
    }

    /// Whether a step may copy the value. If not, the copy is unknown.
    pub fn is_small(&self) -> bool {
        self.bytes_left(MAX_COPIED_BYTES, 0).is_some()
    }

    /// What remains of `budget` after this value. `None` if it is too large or too deep.
    fn bytes_left(&self, budget: usize, depth: usize) -> Option<usize> {
        if depth >= MAX_DEPTH {
            return None;
        }
        let value = self.as_before();
        let text = value.scalar().unwrap_or_default();
        let mut left = budget.checked_sub(BYTES_PER_NODE + text.len())?;
        for (_, child) in value.children() {
            left = child.bytes_left(left, depth + 1)?;
        }
        Some(left)
    }
}
