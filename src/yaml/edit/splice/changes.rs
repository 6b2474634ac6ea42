//! Decides what becomes of each written member of a map or list, and where new ones go.

use super::member::CollectionMember;
use crate::yaml::edit::edits::{Edit, Edits};
use crate::yaml::edit::new_value::NewValue;
use crate::yaml::edit::sorted_map::SortedMap;
use crate::yaml::tree::node::Node;

pub struct MemberChanges<'e, 'd> {
    pub written: Vec<WrittenMember<'e, 'd>>,
    /// In the order in which they are to appear.
    pub additions: Vec<Addition<'e, 'd>>,
}

pub struct WrittenMember<'e, 'd> {
    pub member: CollectionMember<'d>,
    pub action: MemberAction<'e, 'd>,
}

pub enum MemberAction<'e, 'd> {
    Keep,
    Remove,
    Replace(&'e NewValue<'d>),
    Edit(&'e Edits<'d>),
}

pub struct Addition<'e, 'd> {
    /// The index of the written member that this one precedes.
    pub before: usize,
    /// `None` in a list.
    pub key: Option<&'e str>,
    pub value: NewValue<'d>,
}

impl WrittenMember<'_, '_> {
    pub fn stays(&self) -> bool {
        !matches!(self.action, MemberAction::Remove)
    }
}

impl<'e, 'd: 'e> MemberChanges<'e, 'd> {
    pub fn new(node: Node<'d>, edits: &'e Edits<'d>) -> Self {
        let mut written = Vec::with_capacity(8);
        for member in CollectionMember::all(node) {
            written.push(WrittenMember {
                member,
                action: MemberAction::Keep,
            });
        }
        let mut changes = Self {
            written,
            additions: Vec::new(),
        };
        if node.is_map() {
            changes.decide_for_map(edits);
        } else {
            changes.decide_for_list(edits);
        }
        changes
    }

    pub fn keeps_any(&self) -> bool {
        self.written.iter().any(WrittenMember::stays)
    }

    pub fn adds_or_removes(&self) -> bool {
        !self.additions.is_empty() || !self.written.iter().all(WrittenMember::stays)
    }

    fn decide_for_list(&mut self, edits: &'e Edits<'d>) {
        for (index, written) in self.written.iter_mut().enumerate() {
            if let Some(of_item) = edits.item(index) {
                written.action = MemberAction::Edit(of_item);
            }
        }
        for value in &edits.appended {
            self.additions.push(Addition {
                before: self.written.len(),
                key: None,
                value: value.clone(),
            });
        }
    }

    fn decide_for_map(&mut self, edits: &'e Edits<'d>) {
        let map = EditedMap::new(&self.written, edits);
        for (index, written) in self.written.iter_mut().enumerate() {
            written.action = map.action(index, &written.member);
        }
        if map.dissolves_merges {
            self.add_merged_entries(&map);
        }
        self.add_new_keys(&map);
        self.additions.sort_by_key(|addition| addition.before);
    }

    /// Writes out, in place of each `<<`, the entries that it brought and that no edit names.
    fn add_merged_entries(&mut self, map: &EditedMap<'e, 'd>) {
        for (&key, winner) in map.winners.iter() {
            if winner.is_merged && map.edits.key(key).is_none() {
                self.additions.push(Addition {
                    before: winner.index + 1,
                    key: Some(key),
                    value: NewValue::Copy(winner.value),
                });
            }
        }
    }

    /// Adds each edited key that has no written entry to edit.
    fn add_new_keys(&mut self, map: &EditedMap<'e, 'd>) {
        let mut leading = Vec::new();
        let mut others = Vec::new();
        for (key, edit) in map.edits.keys() {
            let winner = map.winners.get(key);
            if winner.is_some_and(|winner| winner.is_editable) {
                continue;
            }
            let old = winner.map(|winner| winner.value);
            if let Some(value) = edit.applied_to(old) {
                let group = if edit.goes_first() {
                    &mut leading
                } else {
                    &mut others
                };
                group.push((key, value));
            }
        }
        if leading.is_empty() && others.is_empty() {
            return;
        }

        // A `<<` overrides the keys before it, so new keys go after the last one.
        let last_merge = self
            .written
            .iter()
            .rposition(|written| written.member.is_merge());
        let first = last_merge.map_or(0, |index| index + 1);
        for (key, value) in leading {
            self.additions.push(Addition {
                before: first,
                key: Some(key),
                value,
            });
        }
        let neighbours = &self.written[first..];
        let is_sorted = neighbours.is_sorted_by_key(|written| written.member.key_text());
        for (key, value) in others {
            let place = if is_sorted {
                neighbours.partition_point(|written| written.member.key_text() < key)
            } else {
                neighbours.len()
            };
            self.additions.push(Addition {
                before: first + place,
                key: Some(key),
                value,
            });
        }
    }
}

/// What the edits to a map find in it.
struct EditedMap<'e, 'd> {
    edits: &'e Edits<'d>,
    /// An edit removes a key that a `<<` brings. That takes writing the merged maps out.
    dissolves_merges: bool,
    /// For the edited keys, or for all keys if the merges are dissolved.
    winners: SortedMap<&'d str, Winner<'d>>,
}

/// The written member that gives a key its value. Of several with that key, it is the last.
#[derive(Clone, Copy)]
struct Winner<'d> {
    index: usize,
    value: Node<'d>,
    /// The member is a `<<` that brings the key.
    is_merged: bool,
    /// The member has the key itself, and a colon after it.
    is_editable: bool,
}

impl<'e, 'd> EditedMap<'e, 'd> {
    fn new(written: &[WrittenMember<'e, 'd>], edits: &'e Edits<'d>) -> Self {
        let mut map = Self {
            edits,
            dissolves_merges: written
                .iter()
                .any(|written| brings_removed_key(&written.member, edits)),
            winners: SortedMap::default(),
        };
        for (index, written) in written.iter().enumerate() {
            map.note_winners(index, &written.member);
        }
        map
    }

    fn concerns(&self, key: Node<'d>) -> bool {
        self.dissolves_merges || self.edits.written_key(key).is_some()
    }

    fn note_winners(&mut self, index: usize, member: &CollectionMember<'d>) {
        if member.is_merge() {
            member.value.each_merged_entry(&mut |key, value| {
                if self.concerns(key) {
                    let winner = Winner {
                        index,
                        value,
                        is_merged: true,
                        is_editable: false,
                    };
                    self.winners.insert(key.key_text(), winner);
                }
            });
        } else if member.key.is_some_and(|key| self.concerns(key)) {
            let winner = Winner {
                index,
                value: member.value,
                is_merged: false,
                is_editable: member.after_indicator().is_some(),
            };
            self.winners.insert(member.key_text(), winner);
        }
    }

    fn action(&self, index: usize, member: &CollectionMember<'d>) -> MemberAction<'e, 'd> {
        if member.is_merge() {
            return if self.dissolves_merges {
                MemberAction::Remove
            } else {
                MemberAction::Keep
            };
        }
        if !member.key.is_some_and(|key| self.concerns(key)) {
            return MemberAction::Keep;
        }
        let key = member.key_text();
        let Some(winner) = self.winners.get(key) else {
            return MemberAction::Keep;
        };
        match self.edits.key(key) {
            // The merged value, which overrides this one, is going to be written out.
            None if winner.is_merged => MemberAction::Remove,
            None => MemberAction::Keep,
            Some(Edit::Remove) => MemberAction::Remove,
            Some(_) if !winner.is_editable => MemberAction::Remove,
            Some(_) if winner.index != index => MemberAction::Keep,
            Some(Edit::Set(value)) => MemberAction::Replace(value),
            Some(Edit::Within(inner)) => MemberAction::Edit(inner),
        }
    }
}

/// Whether `member` is a `<<` that brings a key which `edits` remove.
fn brings_removed_key(member: &CollectionMember<'_>, edits: &Edits<'_>) -> bool {
    let mut came_from_walk = false;
    if member.is_merge() {
        member.value.each_merged_entry(&mut |key, _| {
            came_from_walk |= matches!(edits.written_key(key), Some(Edit::Remove));
        });
    }
    came_from_walk
}
