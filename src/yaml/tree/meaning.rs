//! Reads a document's meaning: aliases followed, merges applied, the last duplicate winning.

use std::collections::HashSet;
use std::ops::Range;

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::node::{Node, Tree};
use super::record::{Shape, Spelling, Style, Tag};
use super::table::Children;
use crate::yaml::problem::{Mark, Problem};
use crate::yaml::scalar::{self, Number, ScalarType};

impl Tree<'_> {
    /// `None` for a document that is empty, only comments, or `null`.
    pub fn root(&self) -> Option<Node<'_>> {
        if self.nodes.records().is_empty() || self.node(0).is_null() {
            return None;
        }
        Some(self.node(0))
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
    pub fn written_range(self) -> Range<usize> {
        let written = self.resolved();
        written.mark().offset()..written.end_mark().offset()
    }

    pub fn is_map(self) -> bool {
        matches!(self.resolved().shape(), Shape::Map(_))
    }

    pub fn is_list(self) -> bool {
        matches!(self.resolved().shape(), Shape::List(_))
    }

    pub fn is_null(self) -> bool {
        let Some(scalar) = self.scalar() else {
            return false;
        };
        match scalar.tag {
            Some(tag) => tag == Tag::Core(ScalarType::Null),
            None => scalar.style == Style::Plain && self.raw_text().is_some_and(scalar::is_null),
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
        let subject = || format!("the value of {}", name.escape_debug());
        if let Some(scalar) = self.scalar()
            && scalar.spelling == Spelling::InvalidUtf8
        {
            let problem = Problem::at(self.mark(), subject() + " is not valid UTF-8");
            return Err(problem.help("save the file as UTF-8"));
        }
        let Some(text) = self.text() else {
            let problem = self.mistyped(&subject(), "text");
            return Err(problem.help("quote it, or write it as a `|` block"));
        };
        Ok(text)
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
        if self.tree.nodes.has_merge_keys {
            return self.get_with_merges(key);
        }
        let mut found = None;
        for (name, value) in self.resolved().pairs() {
            if name.is_key(key) {
                found = Some(value);
            }
        }
        found
    }

    #[cold]
    fn get_with_merges(self, key: &str) -> Option<Self> {
        let mut found = None;
        self.each_entry(&mut |name, value| {
            if name.is_key(key) {
                found = Some(value);
            }
        });
        found
    }

    /// Follows `keys` through nested maps. A null counts as absent.
    pub fn find(self, keys: &[&str]) -> Option<Self> {
        let mut node = self;
        for key in keys {
            node = node.get(key)?;
        }
        if node.is_null() { None } else { Some(node) }
    }

    /// The text at `keys`, unless it is empty.
    pub fn find_text(self, keys: &[&str]) -> Option<&'d str> {
        self.find(keys)?.text().filter(|text| !text.is_empty())
    }

    /// The items of the list at `keys`.
    pub fn find_items(self, keys: &[&str]) -> impl Iterator<Item = Self> + use<'d> {
        let ids = self.find(keys).map(Self::item_ids).unwrap_or_default();
        ids.map(move |id| self.tree.node(id))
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
        let mut pairs = Vec::with_capacity(self.resolved().pairs().count());
        self.each_entry(&mut |key, value| pairs.push((key.key_text(), value)));
        pairs
    }

    /// Where `key` is written, or else the map.
    pub fn key_mark(self, key: &str) -> Mark {
        let mut place = self;
        for (name, _) in self.resolved().pairs() {
            if name.is_key(key) {
                place = name;
            }
        }
        place.mark()
    }

    /// The first key that is written a second time, and where.
    pub fn repeated_key(self) -> Option<(&'d str, Mark)> {
        let mut seen = HashSet::new();
        for (key, _) in self.resolved().pairs() {
            if !key.is_merge_key() && !seen.insert(key.key_text()) {
                return Some((key.key_text(), key.mark()));
            }
        }
        None
    }

    /// The items of a list. Anything else has none.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.item_ids().map(move |id| self.tree.node(id))
    }

    fn item_ids(self) -> Children<'d> {
        if self.is_list() {
            self.tree.nodes.children(self.resolved().id)
        } else {
            Children::default()
        }
    }

    pub fn to_json(self) -> Result<Json, Problem> {
        let text = self.text().unwrap_or_default();
        let json = match self.scalar_type() {
            None if self.is_list() => return self.items().map(Self::to_json).collect(),
            None => return self.map_to_json(),
            Some(ScalarType::Null) => Some(Json::Null),
            Some(ScalarType::Text) => Some(self.utf8_text("a field")?.into()),
            Some(ScalarType::Bool) => scalar::boolean(text).map(Json::Bool),
            Some(ScalarType::Number) => json_number(text).map(Json::Number),
        };
        json.ok_or_else(|| Problem::at(self.mark(), "JSON cannot hold this value"))
    }

    fn map_to_json(self) -> Result<Json, Problem> {
        let mut object = serde_json::Map::new();
        for (key, value) in self.entries() {
            object.insert(key.to_owned(), value.to_json()?);
        }
        Ok(Json::Object(object))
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
        // The value is one map or a list of maps, so only one of these two visits finds entries.
        self.each_entry(visit);
        let maps: Vec<_> = self.items().collect();
        for map in maps.into_iter().rev() {
            map.each_entry(visit);
        }
    }
}

fn json_number(text: &str) -> Option<serde_json::Number> {
    match scalar::number(text)? {
        Number::Integer(value) => serde_json::Number::from_i128(value),
        Number::Float(value) => serde_json::Number::from_f64(value),
    }
}
