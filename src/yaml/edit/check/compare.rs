//! Compares what the edited text means with the old meaning plus the edits.

use indexmap::IndexMap;

use super::abridge::{Omission, PLACEHOLDER};
use crate::yaml::edit::edits::{Edit, Edits};
use crate::yaml::edit::new_value::NewValue;
use crate::yaml::scalar::ScalarType;
use crate::yaml::tree::node::Node;
use crate::yaml::tree::record::Layout;

/// Up to this many lookups in one map are faster without a table.
const MAX_SCANS: usize = 8;

/// Whether `new`, which was read from an abridged text, means what `old` does after `edits`.
pub fn is_edited<'d>(
    new: Node<'_>,
    old: Node<'d>,
    edits: &Edits<'d>,
    omissions: &[Omission],
) -> bool {
    let mut comparison = Comparison {
        old_root: old,
        omissions,
        confirmed: 0,
    };
    comparison.is_edited(new, Some(old), edits) && comparison.confirmed == omissions.len()
}

struct Comparison<'c> {
    old_root: Node<'c>,
    omissions: &'c [Omission],
    /// The number of placeholders that were found where they belong.
    confirmed: usize,
}

/// Two maps whose unedited keys are written in the same order.
#[derive(Default)]
struct Alignment<'n, 'd> {
    /// The number of placeholders in the new map, each where it belongs.
    placeholders: usize,
    /// The new and the old value of each other key.
    values: Vec<(Node<'n>, Node<'d>)>,
}

/// Finds the values of a map by key.
enum Lookup<'d> {
    Scan(Option<Node<'d>>),
    Table(IndexMap<&'d str, Node<'d>>),
}

impl<'d> Lookup<'d> {
    fn new(map: Option<Node<'d>>, lookups: usize) -> Self {
        match map {
            Some(map) if lookups > MAX_SCANS => Self::Table(map.entries()),
            _ => Self::Scan(map),
        }
    }

    fn get(&self, key: &str) -> Option<Node<'d>> {
        match self {
            Self::Scan(map) => map.as_ref()?.get(key),
            Self::Table(entries) => entries.get(key).copied(),
        }
    }
}

impl<'c> Comparison<'c> {
    /// `old` is `None` for a map or list that the edits create.
    fn is_edited<'d>(&mut self, new: Node<'_>, old: Option<Node<'d>>, edits: &Edits<'d>) -> bool {
        if new.is_list() {
            let should_be_map = old.is_some_and(Node::is_map) || !edits.keys.is_empty();
            return !should_be_map && self.has_items(new, old, edits);
        }
        let should_be_list =
            old.is_some_and(Node::is_list) || !edits.items.is_empty() || !edits.appended.is_empty();
        if should_be_list || !new.is_map() {
            return false;
        }
        self.has_edited_keys(new, old, edits)
            && self.has_other_keys(new.resolved(), old.map(Node::resolved), edits)
    }

    fn has_items<'d>(&mut self, new: Node<'_>, old: Option<Node<'d>>, edits: &Edits<'d>) -> bool {
        let mut new_items = new.items();
        if let Some(old) = old {
            for (index, old_item) in old.items().enumerate() {
                let Some(new_item) = new_items.next() else {
                    return false;
                };
                let is_right = match edits.item(index) {
                    Some(of_item) => self.is_edited(new_item, Some(old_item), of_item),
                    None => self.is_same(new_item, old_item),
                };
                if !is_right {
                    return false;
                }
            }
        }
        self.are_values(new_items, &edits.appended)
    }

    fn has_edited_keys<'d>(
        &mut self,
        new: Node<'_>,
        old: Option<Node<'d>>,
        edits: &Edits<'d>,
    ) -> bool {
        let nested = edits
            .keys()
            .filter(|(_, edit)| matches!(edit, Edit::Within(_)));
        let old = Lookup::new(old, nested.count());
        let new = Lookup::new(Some(new), edits.keys.len());
        edits.keys().all(|(key, edit)| match (edit, new.get(key)) {
            (Edit::Remove, found) => found.is_none(),
            (Edit::Set(value), Some(found)) => self.is_value(found, value),
            (Edit::Within(inner), Some(found)) => self.is_edited(found, old.get(key), inner),
            (_, None) => false,
        })
    }

    /// Whether the two maps agree on every key that `edits` do not name.
    fn has_other_keys<'d>(
        &mut self,
        new: Node<'_>,
        old: Option<Node<'d>>,
        edits: &Edits<'d>,
    ) -> bool {
        if let Some(old) = old
            && let Some(alignment) = self.align(new, old, edits)
        {
            self.confirmed += alignment.placeholders;
            return alignment
                .values
                .into_iter()
                .all(|(new, old)| self.is_same(new, old));
        }
        // The map has merges or was written anew. This confirms no placeholder, so any in it fails the check.
        let new = new.entries();
        let old = old.map(Node::entries).unwrap_or_default();
        let is_edited = |key: &str| edits.key(key).is_some();
        if !new
            .keys()
            .all(|key| is_edited(key) || old.contains_key(key))
        {
            return false;
        }
        for (key, &old_value) in &old {
            if !is_edited(key)
                && !new
                    .get(key)
                    .is_some_and(|&new_value| self.is_same(new_value, old_value))
            {
                return false;
            }
        }
        true
    }

    /// `None` if either map has a `<<`, or their unedited keys differ or are in another order.
    fn align<'n, 'd>(
        &self,
        new_map: Node<'n>,
        old_map: Node<'d>,
        edits: &Edits<'d>,
    ) -> Option<Alignment<'n, 'd>> {
        if new_map.has_merge_key() || old_map.has_merge_key() {
            return None;
        }
        let is_unedited = |key: Node<'_>| edits.written_key(key).is_none();
        let mut alignment = Alignment::default();
        let mut old_pairs = old_map.pairs();
        for (new_key, new_value) in new_map.pairs() {
            if !is_unedited(new_key) {
                continue;
            }
            let (old_key, mut old_value) = old_pairs.find(|&(key, _)| is_unedited(key))?;
            if !new_key.is_key(old_key.key_text()) {
                return None;
            }
            let Some(omission) = self.omission(old_key, new_value) else {
                alignment.values.push((new_value, old_value));
                continue;
            };
            if !is_in_place(new_map, new_key, old_map, old_key) {
                return None;
            }
            // The placeholder stands for all the old entries up to the omission's last.
            while old_value.id != omission.last_value {
                (_, old_value) = old_pairs.next()?;
            }
            alignment.placeholders += 1;
        }
        if old_pairs.any(|(key, _)| is_unedited(key)) {
            return None;
        }
        Some(alignment)
    }

    /// The omission that starts at `old_key`, if `new` is its placeholder.
    fn omission(&self, old_key: Node<'_>, new: Node<'_>) -> Option<&'c Omission> {
        // A copied value can come from another document, whose node ids mean something else.
        let is_in_document = std::ptr::addr_eq(old_key.tree, self.old_root.tree);
        if !is_in_document || new.spelling() != PLACEHOLDER {
            return None;
        }
        let index = self
            .omissions
            .binary_search_by_key(&old_key.id, |omission| omission.first_key)
            .ok()?;
        let omission = &self.omissions[index];
        (omission.placeholder == new.start()).then_some(omission)
    }

    fn is_same(&mut self, new: Node<'_>, old: Node<'_>) -> bool {
        if old.scalar().is_none() {
            return self.is_edited(new, Some(old), &Edits::default());
        }
        let is_written_alike = new.scalar() == old.scalar() && new.raw_text() == old.raw_text();
        is_written_alike || new.scalar_type() == old.scalar_type() && new.text() == old.text()
    }

    fn is_value(&mut self, new: Node<'_>, value: &NewValue<'_>) -> bool {
        let is_text = new.scalar_type() == Some(ScalarType::Text);
        match value {
            NewValue::Text(text) => is_text && new.text() == Some(text),
            NewValue::Literal(literal) => !is_text && new.spelling() == literal,
            NewValue::Copy(old) => self.is_same(new, *old),
            NewValue::List(items) => new.is_list() && self.are_values(new.items(), items),
            NewValue::Map(entries) => new.is_map() && self.has_entries(new, entries),
        }
    }

    /// Whether `nodes` are these values, and no more.
    fn are_values<'n>(
        &mut self,
        mut nodes: impl Iterator<Item = Node<'n>>,
        values: &[NewValue<'_>],
    ) -> bool {
        for value in values {
            if !nodes.next().is_some_and(|node| self.is_value(node, value)) {
                return false;
            }
        }
        nodes.next().is_none()
    }

    /// Whether `map` has these entries, and no more.
    fn has_entries(&mut self, map: Node<'_>, entries: &[(String, NewValue<'_>)]) -> bool {
        let found = map.entries();
        for (key, value) in entries {
            if !found
                .get(key.as_str())
                .is_some_and(|&node| self.is_value(node, value))
            {
                return false;
            }
        }
        found.len() == entries.len()
    }
}

/// Whether the text that was left out after a key would read as it did. Columns mean nothing between brackets.
fn is_in_place(new_map: Node<'_>, new_key: Node<'_>, old_map: Node<'_>, old_key: Node<'_>) -> bool {
    let column = |key: Node<'_>| key.tree.text.lines().column(key.outer_start());
    new_map.layout() == old_map.layout()
        && (old_map.layout() != Some(Layout::Block) || column(new_key) == column(old_key))
}
