//! Compares what the edited text means with the old meaning plus the edits.

use std::cell::Cell;

use indexmap::IndexMap;

use super::abridge::{Omission, PLACEHOLDER};
use crate::yaml::edit::edits::{Edit, Edits, NewValue};
use crate::yaml::scalar::ScalarType;
use crate::yaml::tree::node::Node;
use crate::yaml::tree::slots::Layout;

/// Up to this many lookups in one map are faster without a table.
const MAX_SCANS: usize = 8;

/// Whether `new`, which was read from an abridged text, means what `old` does after `edits`.
pub fn is_edited<'d>(
    new: Node<'_>,
    old: Node<'d>,
    edits: &Edits<'d>,
    omissions: &[Omission],
) -> bool {
    let comparison = Comparison {
        old_root: old,
        omissions,
        confirmed: Cell::new(0),
    };
    comparison.is_edited(new, Some(old), edits) && comparison.confirmed.get() == omissions.len()
}

struct Comparison<'c> {
    old_root: Node<'c>,
    omissions: &'c [Omission],
    /// The number of placeholders that were found where they belong.
    confirmed: Cell<usize>,
}

/// What stands in the new map for one or more entries of the old one.
enum Counterpart<'n, 'd> {
    Placeholder,
    Value { new: Node<'n>, old: Node<'d> },
}

/// Finds the values of a map by key.
enum Lookup<'d> {
    Scan(Option<Node<'d>>),
    Table(IndexMap<&'d str, Node<'d>>),
}

impl<'d> Lookup<'d> {
    fn new(map: Option<Node<'d>>, lookups: usize) -> Self {
        map.filter(|_| lookups > MAX_SCANS)
            .map_or(Self::Scan(map), |map| Self::Table(map.entries()))
    }

    fn get(&self, key: &str) -> Option<Node<'d>> {
        match self {
            Self::Scan(map) => map.as_ref()?.get(key),
            Self::Table(entries) => entries.get(key).copied(),
        }
    }
}

impl Comparison<'_> {
    fn is_edited<'d>(&self, new: Node<'_>, old: Option<Node<'d>>, edits: &Edits<'d>) -> bool {
        if new.is_list() {
            edits.keys.is_empty()
                && !old.is_some_and(Node::is_map)
                && self.has_items(new, old, edits)
        } else {
            new.is_map()
                && !old.is_some_and(Node::is_list)
                && edits.items.is_empty()
                && edits.appended.is_empty()
                && self.has_edited_keys(new, old, edits)
                && self.has_other_keys(new.resolved(), old.map(Node::resolved), edits)
        }
    }

    fn has_items<'d>(&self, new: Node<'_>, old: Option<Node<'d>>, edits: &Edits<'d>) -> bool {
        let mut new_items = new.items();
        let kept = old
            .into_iter()
            .flat_map(Node::items)
            .enumerate()
            .all(|(index, old)| {
                new_items.next().is_some_and(|new| match edits.item(index) {
                    Some(edits) => self.is_edited(new, Some(old), edits),
                    None => self.is_same(new, old),
                })
            });
        kept && edits.appended.iter().all(|value| {
            new_items
                .next()
                .is_some_and(|new| self.is_value(new, value))
        }) && new_items.next().is_none()
    }

    fn has_edited_keys<'d>(&self, new: Node<'_>, old: Option<Node<'d>>, edits: &Edits<'d>) -> bool {
        let nested = edits
            .keys()
            .filter(|(_, edit)| matches!(edit, Edit::Within(_)))
            .count();
        let (new, old) = (
            Lookup::new(Some(new), edits.keys.len()),
            Lookup::new(old, nested),
        );
        edits.keys().all(|(key, edit)| match (edit, new.get(key)) {
            (Edit::Remove, found) => found.is_none(),
            (Edit::Set(value), Some(new)) => self.is_value(new, value),
            (Edit::Within(edits), Some(new)) => self.is_edited(new, old.get(key), edits),
            (_, None) => false,
        })
    }

    /// Whether the two maps agree on every key that `edits` do not name.
    fn has_other_keys<'d>(&self, new: Node<'_>, old: Option<Node<'d>>, edits: &Edits<'d>) -> bool {
        if let Some(old) = old.filter(|old| !new.has_merge_key() && !old.has_merge_key())
            && self.all_in_order(new, old, edits, |_| true)
        {
            return self.all_in_order(new, old, edits, |counterpart| match counterpart {
                Counterpart::Value { new, old } => self.is_same(new, old),
                Counterpart::Placeholder => {
                    self.confirmed.update(|count| count + 1);
                    true
                }
            });
        }
        // The map has merges or was written anew. This confirms no placeholder, so any in it fails the check.
        let (new, old) = (new.entries(), old.map(Node::entries).unwrap_or_default());
        let is_unedited = |key: &str| edits.key(key).is_none();
        new.keys()
            .all(|key| !is_unedited(key) || old.contains_key(key))
            && old.iter().all(|(key, &old)| {
                !is_unedited(key) || new.get(key).is_some_and(|&new| self.is_same(new, old))
            })
    }

    /// Whether the unedited keys of both maps are written in the same order, and each passes `test`.
    fn all_in_order<'n, 'd>(
        &self,
        new_map: Node<'n>,
        old_map: Node<'d>,
        edits: &Edits<'d>,
        test: impl Fn(Counterpart<'n, 'd>) -> bool,
    ) -> bool {
        let is_unedited = |(key, _): &(Node<'_>, Node<'_>)| edits.key(key.key_text()).is_none();
        let mut old_pairs = old_map.pairs();
        let all_pass = new_map.pairs().filter(is_unedited).all(|(new_key, new)| {
            let Some((old_key, old)) = old_pairs.find(is_unedited) else {
                return false;
            };
            let counterpart = match self.omission(old_key, new) {
                None => Counterpart::Value { new, old },
                Some(_) if !is_in_place(new_map, new_key, old_map, old_key) => return false,
                Some(omission) => {
                    if old.id != omission.last_value {
                        old_pairs.find(|(_, value)| value.id == omission.last_value);
                    }
                    Counterpart::Placeholder
                }
            };
            new_key.is_key(old_key.key_text()) && test(counterpart)
        });
        all_pass && old_pairs.find(is_unedited).is_none()
    }

    /// The omission that starts at `old_key`, if `new` is its placeholder.
    fn omission(&self, old_key: Node<'_>, new: Node<'_>) -> Option<&Omission> {
        if new.spelling() != PLACEHOLDER || !std::ptr::addr_eq(old_key.tree, self.old_root.tree) {
            return None;
        }
        let index = self
            .omissions
            .binary_search_by_key(&old_key.id, |omission| omission.first_key)
            .ok()?;
        Some(&self.omissions[index]).filter(|omission| omission.placeholder == new.start())
    }

    fn is_same(&self, new: Node<'_>, old: Node<'_>) -> bool {
        match old.scalar() {
            Some(scalar) if new.scalar() == Some(scalar) && new.raw_text() == old.raw_text() => {
                true
            }
            Some(_) => new.scalar_type() == old.scalar_type() && new.text() == old.text(),
            None => self.is_edited(new, Some(old), &Edits::default()),
        }
    }

    fn is_value(&self, new: Node<'_>, value: &NewValue<'_>) -> bool {
        let is_text = new.scalar_type() == Some(ScalarType::Text);
        match value {
            NewValue::Text(text) => is_text && new.text() == Some(text),
            NewValue::Literal(literal) => !is_text && new.spelling() == literal,
            NewValue::Copy(old) => self.is_same(new, *old),
            NewValue::List(items) => {
                new.is_list()
                    && new.items().count() == items.len()
                    && new
                        .items()
                        .zip(items)
                        .all(|(new, item)| self.is_value(new, item))
            }
            NewValue::Map(entries) => {
                let found = new.entries();
                let holds = |(key, value): &(String, _)| {
                    found
                        .get(key.as_str())
                        .is_some_and(|&new| self.is_value(new, value))
                };
                new.is_map() && found.len() == entries.len() && entries.iter().all(holds)
            }
        }
    }
}

/// Whether the text that was left out after a key would read as it did. Columns mean nothing between brackets.
fn is_in_place(new_map: Node<'_>, new_key: Node<'_>, old_map: Node<'_>, old_key: Node<'_>) -> bool {
    let column = |key: Node<'_>| key.tree.text.lines().column(key.lead());
    new_map.layout() == old_map.layout()
        && (old_map.layout() != Some(Layout::Block) || column(new_key) == column(old_key))
}
