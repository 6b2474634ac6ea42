//! YAML as a value whose copies share their parts, and which can be unknown.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::yaml::{Node, ScalarType};

/// Steps can double a value again and again, so one that they copy or make becomes unknown beyond these.
const MOST_DEPTH: usize = 64;
const MOST_COPIED_BYTES: usize = 64 << 10;

pub const IMAGE_POLICY: &[u8] = b"$imagepolicy";

#[derive(Clone, Default, PartialEq, Eq)]
pub enum BuiltValue {
    #[default]
    Null,
    Text(Arc<str>),
    /// A number or a boolean, as it is spelled.
    Literal(Arc<str>),
    List(Arc<Vec<BuiltValue>>),
    Map(Arc<IndexMap<Arc<str>, BuiltValue>>),
    /// It may be anything by now. This is what it was before.
    Unknown(Arc<BuiltValue>, Blame),
}

/// One step of a path.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum PathSegment {
    Name(Arc<str>),
    Index(usize),
}

/// The file that makes something unknown, by the index of its input.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Blame {
    pub why: Why,
    pub by: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Why {
    TooLarge,
    /// Flux's image automation rewrites the value in the file.
    ImagePolicy,
    Changes,
    /// A generator makes a ConfigMap or a Secret whose name has no hash.
    Generated,
    /// Flux fills in a `${VAR}`.
    Placeholder,
    /// kustomize repairs a reference to an object that it has renamed.
    Renamed,
    /// The build has resources that are not in the repository.
    Unseen,
    /// A generator makes a ConfigMap or a Secret, and the hash in its name restarts the pods.
    Hashed,
}

/// How unknown values are written. Whatever comes out alike both ways does not depend on them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rendering {
    AsBefore,
    Otherwise,
}

impl From<&str> for PathSegment {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl PathSegment {
    pub fn path(names: &[&str]) -> Vec<Self> {
        names.iter().map(|&name| name.into()).collect()
    }

    pub fn name(&self) -> &str {
        if let Self::Name(name) = self {
            name
        } else {
            ""
        }
    }
}

impl From<&str> for BuiltValue {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl<K: Into<Arc<str>>> FromIterator<(K, BuiltValue)> for BuiltValue {
    fn from_iter<I: IntoIterator<Item = (K, BuiltValue)>>(entries: I) -> Self {
        Self::Map(Arc::new(
            entries
                .into_iter()
                .map(|(key, value)| (key.into(), value))
                .collect(),
        ))
    }
}

impl BuiltValue {
    /// `watched` is the text of the node's file and the index of that input, if the file mentions an image policy.
    pub fn of(node: Node<'_>, watched: Option<(&[u8], usize)>) -> Self {
        let text = || node.text().unwrap_or_default().into();
        let scalar = match node.scalar_type() {
            None if node.is_list() => {
                return Self::list(node.items().map(|item| Self::of(item, watched)));
            }
            None => {
                return node
                    .written_pairs()
                    .into_iter()
                    .map(|(key, value)| (key, Self::of(value, watched)))
                    .collect();
            }
            Some(ScalarType::Null) => Self::Null,
            Some(ScalarType::Text) => Self::Text(text()),
            Some(_) => Self::Literal(text()),
        };
        let has_policy = |(file, _): &(&[u8], usize)| {
            let rest = file[node.end_mark().offset()..]
                .split(|&byte| byte == b'\n')
                .next()
                .unwrap_or_default();
            rest.trim_ascii_start().starts_with(b"#")
                && memchr::memmem::find(rest, IMAGE_POLICY).is_some()
        };
        match watched.filter(has_policy) {
            Some((_, by)) => scalar.doubted(Blame {
                why: Why::ImagePolicy,
                by,
            }),
            None => scalar,
        }
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(Arc::new(items.into_iter().collect()))
    }

    pub fn doubted(&self, blame: Blame) -> Self {
        if self.blame().is_some() {
            self.clone()
        } else {
            Self::Unknown(Arc::new(self.clone()), blame)
        }
    }

    /// Itself, unless it is too large to be copied.
    pub fn if_small(self) -> Option<Self> {
        fn spend(value: &BuiltValue, depth: usize, left: usize) -> Option<usize> {
            let left = left
                .checked_sub(16 + value.as_before().scalar().map_or(0, str::len))
                .filter(|_| depth < MOST_DEPTH)?;
            value
                .as_before()
                .children()
                .try_fold(left, |left, (_, child)| spend(child, depth + 1, left))
        }
        spend(&self, 0, MOST_COPIED_BYTES).map(|_| self)
    }

    pub fn blame(&self) -> Option<Blame> {
        if let Self::Unknown(_, blame) = self {
            Some(*blame)
        } else {
            None
        }
    }

    /// Itself, or what it was before it became unknown.
    pub fn as_before(&self) -> &Self {
        if let Self::Unknown(before, _) = self {
            before
        } else {
            self
        }
    }

    pub fn scalar(&self) -> Option<&str> {
        if let Self::Text(text) | Self::Literal(text) = self {
            Some(text)
        } else {
            None
        }
    }

    pub fn is_true(&self) -> bool {
        self.scalar().is_some_and(|text| {
            ["true", "yes", "on"]
                .iter()
                .any(|yes| yes.eq_ignore_ascii_case(text))
        })
    }

    /// Anything but a map has none.
    pub fn entries(&self) -> impl Iterator<Item = (&Arc<str>, &Self)> {
        (if let Self::Map(map) = self {
            Some(map.iter())
        } else {
            None
        })
        .into_iter()
        .flatten()
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self {
            items
        } else {
            &[]
        }
    }

    pub fn children(&self) -> impl Iterator<Item = (PathSegment, &Self)> {
        let items = self
            .items()
            .iter()
            .enumerate()
            .map(|(index, item)| (PathSegment::Index(index), item));
        self.entries()
            .map(|(name, value)| (PathSegment::Name(name.clone()), value))
            .chain(items)
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        if let Self::Map(map) = self {
            map.get(name)
        } else {
            None
        }
    }

    /// Whatever lies within an unknown value is that value.
    pub fn at(&self, path: &[PathSegment]) -> Option<&Self> {
        path.iter().try_fold(self, |parent, key| match key {
            _ if parent.blame().is_some() => Some(parent),
            PathSegment::Name(name) => parent.get(name),
            PathSegment::Index(index) => parent.items().get(*index),
        })
    }

    /// The place at `path`, with missing maps created. `None` if something else is in the way.
    pub fn at_mut(&mut self, path: &[PathSegment]) -> Option<&mut Self> {
        (path.len() <= MOST_DEPTH).then_some(())?;
        path.iter().try_fold(self, |parent, key| {
            if matches!((&*parent, key), (Self::Null, PathSegment::Name(_))) {
                *parent = Self::Map(Arc::default());
            }
            match (parent, key) {
                (Self::Map(map), PathSegment::Name(name)) => {
                    Some(Arc::make_mut(map).entry(name.clone()).or_default())
                }
                (Self::List(items), PathSegment::Index(index)) => {
                    Arc::make_mut(items).get_mut(*index)
                }
                _ => None,
            }
        })
    }

    /// kustomize reads its own fields in any letter case. It is null if it is absent.
    pub fn field(&self, name: &str) -> &Self {
        self.entries()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map_or(&Self::Null, |(_, value)| value)
    }

    /// The text of a field, unless it is absent or empty.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.field(name)
            .as_before()
            .scalar()
            .filter(|text| !text.is_empty())
    }

    pub fn texts(&self, name: &str) -> impl Iterator<Item = &str> {
        self.field(name).items().iter().filter_map(Self::scalar)
    }

    /// The paths of the values at or below this one that pass `test`. The search does not enter those.
    pub fn find(&self, test: &impl Fn(&[PathSegment], &Self) -> bool) -> Vec<Vec<PathSegment>> {
        fn search(
            value: &BuiltValue,
            path: &mut Vec<PathSegment>,
            test: &impl Fn(&[PathSegment], &BuiltValue) -> bool,
            found: &mut Vec<Vec<PathSegment>>,
        ) {
            if test(path, value) {
                return found.push(path.clone());
            }
            for (key, child) in value.children() {
                path.push(key);
                search(child, path, test, found);
                path.pop();
            }
        }
        let mut found = Vec::new();
        search(self, &mut Vec::new(), test, &mut found);
        found
    }

    /// What is known of something that is either this or `other`.
    pub fn or(&self, other: &Self, blame: Blame) -> Self {
        match (self, other) {
            _ if self == other => self.clone(),
            (Self::Map(_) | Self::Null, Self::Map(_)) => {
                let keys = self.entries().chain(other.entries()).map(|(key, _)| key);
                let either = |key| {
                    self.get(key)
                        .unwrap_or(&Self::Null)
                        .or(other.get(key).unwrap_or(&Self::Null), blame)
                };
                keys.map(|key| (key.clone(), either(key))).collect()
            }
            (Self::List(own), Self::List(others)) if own.len() == others.len() => Self::list(
                own.iter()
                    .zip(others.iter())
                    .map(|(own, other)| own.or(other, blame)),
            ),
            _ => self.doubted(blame),
        }
    }

    /// Appends it to `json`.
    pub fn render(&self, rendering: Rendering, json: &mut String) {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        match self {
            Self::Null => json.push_str("null"),
            Self::Literal(text) if serde_json::from_str::<serde_json::Value>(text).is_ok() => {
                json.push_str(text)
            }
            Self::Text(text) | Self::Literal(text) => json.push_str(&quoted(text)),
            Self::Unknown(before, _) if rendering == Rendering::AsBefore => {
                before.render(rendering, json)
            }
            Self::Unknown(before, _) => match &**before {
                Self::Literal(_) => json.push_str("73019"),
                Self::Null | Self::Text(_) => json.push_str("\"unknown-to-podstamp\""),
                _ => json.push_str("null"),
            },
            Self::List(_) | Self::Map(_) => {
                let is_map = matches!(self, Self::Map(_));
                let is_there = |value: &Self| {
                    rendering == Rendering::Otherwise
                        || value.blame().is_none()
                        || *value.as_before() != Self::Null
                };
                json.push(if is_map { '{' } else { '[' });
                for (place, (key, value)) in self
                    .children()
                    .filter(|(_, value)| is_there(value))
                    .enumerate()
                {
                    json.push_str(if place > 0 { "," } else { "" });
                    if is_map {
                        json.extend([&quoted(key.name()), ":"]);
                    }
                    value.render(rendering, json);
                }
                json.push(if is_map { '}' } else { ']' });
            }
        }
    }
}
