//! Reads a document's meaning: aliases followed, merges applied, the last duplicate winning.

use indexmap::IndexMap;

use super::node::{Node, Tree};
use super::slots::{Scalar, Shape, Spelling, Style, Tag};
use crate::yaml::problem::{Mark, Problem};
use crate::yaml::scalar::{self, Number, ScalarType};

impl Tree<'_> {
    /// `None` for a document that is empty, only comments, or `null`.
    pub fn root(&self) -> Option<Node<'_>> {
        (!self.slots.all().is_empty())
            .then(|| self.node(0))
            .filter(|root| !root.is_null())
    }
}

impl<'d> Node<'d> {
    pub fn mark(self) -> Mark {
        self.tree.text.mark(self.start())
    }

    pub fn end_mark(self) -> Mark {
        self.tree.text.mark(self.end())
    }

    /// Where the value is written in its input. For an alias, that is at the anchor.
    pub fn written_range(self) -> std::ops::Range<usize> {
        self.resolved().mark().offset()..self.resolved().end_mark().offset()
    }

    pub fn is_map(self) -> bool {
        matches!(self.resolved().shape(), Shape::Map(_))
    }

    pub fn is_list(self) -> bool {
        matches!(self.resolved().shape(), Shape::List(_))
    }

    pub fn is_null(self) -> bool {
        match self.scalar() {
            Some(Scalar {
                tag: None,
                style: Style::Plain,
                ..
            }) => self.raw_text().is_some_and(scalar::is_null),
            Some(Scalar { tag, .. }) => tag == Some(Tag::Core(ScalarType::Null)),
            None => false,
        }
    }

    /// `None` for a map or a list.
    pub fn scalar_type(self) -> Option<ScalarType> {
        let scalar = self.scalar()?;
        Some(match (scalar.tag, scalar.style) {
            (Some(Tag::Core(tagged)), _) => tagged,
            (None, Style::Plain) => scalar::resolve(self.raw_text()?),
            _ => ScalarType::Text,
        })
    }

    /// A scalar's text, whatever its type. Null is the empty text, as in an annotation.
    pub fn text(self) -> Option<&'d str> {
        if self.is_null() {
            Some("")
        } else {
            self.raw_text()
        }
    }

    /// Like `text`, for a value that is going to be written somewhere. `name` is for the error.
    pub fn utf8_text(self, name: &str) -> Result<&'d str, Problem> {
        let name = || format!("the value of {}", name.escape_debug());
        if self
            .scalar()
            .is_some_and(|scalar| scalar.spelling == Spelling::InvalidUtf8)
        {
            return Err(Problem::at(self.mark(), name() + " is not valid UTF-8")
                .help("save the file as UTF-8"));
        }
        self.text().ok_or_else(|| {
            self.mistyped(&name(), "text")
                .help("quote it, or write it as a `|` block")
        })
    }

    /// Whether the node is a scalar with a tag that YAML does not define.
    pub fn has_foreign_tag(self) -> bool {
        self.scalar()
            .is_some_and(|scalar| scalar.tag == Some(Tag::Other))
    }

    /// The node's type with its article, for messages.
    pub fn describe(self) -> &'static str {
        match self.scalar_type() {
            Some(ScalarType::Null) => "null",
            Some(ScalarType::Bool) => "a boolean",
            Some(ScalarType::Number) => "a number",
            Some(ScalarType::Text) => "text",
            None if self.is_map() => "a map",
            None => "a list",
        }
    }

    /// The error for a node that should have been something else.
    pub fn mistyped(self, name: &str, expected: &str) -> Problem {
        Problem::at(
            self.mark(),
            format!("{name} must be {expected}, but is {}", self.describe()),
        )
    }

    /// The value of `key`, null included. This scans the map, so loops should use `entries`.
    pub fn get(self, key: &str) -> Option<Self> {
        if !self.tree.slots.has_merge_keys {
            return self
                .resolved()
                .pairs()
                .filter(|(name, _)| name.is_key(key))
                .last()
                .map(|(_, value)| value);
        }
        let mut found = None;
        self.each_entry(&mut |name, value| {
            if name.key_text() == key {
                found = Some(value);
            }
        });
        found
    }

    /// Follows `keys` through nested maps. A null counts as absent.
    pub fn find(self, keys: &[&str]) -> Option<Self> {
        keys.iter()
            .try_fold(self, |node, key| node.get(key))
            .filter(|node| !node.is_null())
    }

    /// The text at `keys`, unless it is empty.
    pub fn find_text(self, keys: &[&str]) -> Option<&'d str> {
        self.find(keys)?.text().filter(|text| !text.is_empty())
    }

    /// The items of the list at `keys`.
    pub fn find_items(self, keys: &[&str]) -> impl Iterator<Item = Self> + use<'d> {
        self.find(keys).into_iter().flat_map(Self::items)
    }

    /// The entries of a map. Anything else has none.
    pub fn entries(self) -> IndexMap<&'d str, Self> {
        let mut entries = IndexMap::with_capacity(self.resolved().pairs().count());
        self.each_entry(&mut |key, value| {
            entries.insert(key.key_text(), value);
        });
        entries
    }

    /// Like `entries`, with no index: a key that is written twice comes twice.
    pub fn written_pairs(self) -> Vec<(&'d str, Self)> {
        let mut pairs = Vec::new();
        self.each_entry(&mut |key, value| pairs.push((key.key_text(), value)));
        pairs
    }

    /// Where `key` is written, or else the map.
    pub fn key_mark(self, key: &str) -> Mark {
        let written = self
            .resolved()
            .pairs()
            .filter(|(name, _)| name.key_text() == key);
        written.last().map_or(self, |(name, _)| name).mark()
    }

    /// The first key that is written a second time, and where.
    pub fn repeated_key(self) -> Option<(&'d str, Mark)> {
        let mut seen = std::collections::HashSet::new();
        let mut keys = self
            .resolved()
            .pairs()
            .map(|(key, _)| key)
            .filter(|key| !key.is_merge_key());
        keys.find(|key| !seen.insert(key.key_text()))
            .map(|key| (key.key_text(), key.mark()))
    }

    /// The items of a list. Anything else has none.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.is_list()
            .then(|| self.resolved().children())
            .into_iter()
            .flatten()
    }

    pub fn to_json(self) -> Result<serde_json::Value, Problem> {
        use serde_json::Value as Json;
        let text = self.text().unwrap_or_default();
        let json = match self.scalar_type() {
            None if self.is_list() => return self.items().map(Self::to_json).collect(),
            None => {
                return self
                    .entries()
                    .into_iter()
                    .map(|(key, value)| Ok((key, value.to_json()?)))
                    .collect();
            }
            Some(ScalarType::Null) => Some(Json::Null),
            Some(ScalarType::Text) => Some(self.utf8_text("a field")?.into()),
            Some(ScalarType::Bool) => scalar::boolean(text).map(Json::Bool),
            Some(ScalarType::Number) => match scalar::number(text) {
                Some(Number::Integer(value)) => {
                    serde_json::Number::from_i128(value).map(Json::Number)
                }
                Some(Number::Float(value)) => serde_json::Number::from_f64(value).map(Json::Number),
                None => None,
            },
        };
        json.ok_or_else(|| Problem::at(self.mark(), "JSON cannot hold this value"))
    }

    /// Visits entries so that, of two with one key, the one that kubectl keeps comes later.
    fn each_entry(self, visit: &mut impl FnMut(Self, Self)) {
        for (key, value) in self.resolved().pairs() {
            if key.is_merge_key() {
                value.each_merged_entry(visit);
            } else {
                visit(key, value);
            }
        }
    }

    /// Visits the entries that this value of a `<<` brings. Of several maps, the first wins.
    pub(in crate::yaml) fn each_merged_entry(self, visit: &mut impl FnMut(Self, Self)) {
        self.each_entry(visit);
        for map in self.items().collect::<Vec<_>>().into_iter().rev() {
            map.each_entry(visit);
        }
    }
}
