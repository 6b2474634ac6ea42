//! Decides what becomes of each written member of a map or list, and where new ones go.

use std::cell::LazyCell;

use super::member::CollectionMember;
use crate::yaml::edit::edits::{Edit, Edits, NewValue};
use crate::yaml::edit::sorted_map::SortedMap;
use crate::yaml::tree::node::Node;

pub enum EntryAction<'e, 'd> {
    Keep,
    Remove,
    Replace(&'e NewValue<'d>),
    Edit(&'e Edits<'d>),
}

pub struct Addition<'e, 'd> {
    /// The index of the written member that this one precedes.
    pub before: usize,
    pub key: Option<&'e str>,
    pub value: NewValue<'d>,
}

pub struct Changes<'e, 'd> {
    pub members: Vec<(CollectionMember<'d>, EntryAction<'e, 'd>)>,
    /// In the order in which they are to appear.
    pub additions: Vec<Addition<'e, 'd>>,
}

/// The last written member to give a key its value.
#[derive(Clone, Copy)]
struct Winner<'d> {
    index: usize,
    value: Node<'d>,
    is_merged: bool,
}

impl EntryAction<'_, '_> {
    pub fn stays(&self) -> bool {
        !matches!(self, Self::Remove)
    }
}

impl<'e, 'd: 'e> Changes<'e, 'd> {
    pub fn new(node: Node<'d>, edits: &'e Edits<'d>) -> Self {
        let members = CollectionMember::all(node);
        if node.is_map() {
            return Self::for_map(members, edits);
        }
        let before = members.len();
        let actions = (0..).map(|index| {
            edits
                .item(index)
                .map_or(EntryAction::Keep, EntryAction::Edit)
        });
        Self {
            members: members.into_iter().zip(actions).collect(),
            additions: edits
                .appended
                .iter()
                .map(|value| Addition {
                    before,
                    key: None,
                    value: value.clone(),
                })
                .collect(),
        }
    }

    pub fn keeps_any(&self) -> bool {
        self.members.iter().any(|(_, action)| action.stays())
    }

    pub fn changes_membership(&self) -> bool {
        !self.additions.is_empty() || self.members.iter().any(|(_, action)| !action.stays())
    }

    fn for_map(members: Vec<CollectionMember<'d>>, edits: &'e Edits<'d>) -> Self {
        let is_merge = |member: &CollectionMember<'_>| member.key.is_some_and(Node::is_merge_key);
        let name = |member: &CollectionMember<'d>| member.key.map_or("", Node::key_text);

        // A merged key cannot be taken back, so removing one writes the merged maps out.
        let mut dissolves_merges = false;
        for member in members.iter().filter(|member| is_merge(member)) {
            member.value.each_merged_entry(&mut |key, _| {
                dissolves_merges |= matches!(edits.key(key.key_text()), Some(Edit::Remove));
            });
        }
        let mut winners = SortedMap::default();
        let mut enter = |key: &'d str, winner: Winner<'d>| {
            if dissolves_merges || edits.key(key).is_some() {
                *winners.get_or_insert_with(key, || winner) = winner;
            }
        };
        for (index, member) in members.iter().enumerate() {
            if is_merge(member) {
                member.value.each_merged_entry(&mut |key, value| {
                    enter(
                        key.key_text(),
                        Winner {
                            index,
                            value,
                            is_merged: true,
                        },
                    );
                });
            } else {
                enter(
                    name(member),
                    Winner {
                        index,
                        value: member.value,
                        is_merged: false,
                    },
                );
            }
        }
        let is_editable = |winner: &Winner<'_>| {
            !winner.is_merged && members[winner.index].after_indicator().is_some()
        };

        let action = |(index, member): (usize, &CollectionMember<'d>)| {
            if is_merge(member) {
                return if dissolves_merges {
                    EntryAction::Remove
                } else {
                    EntryAction::Keep
                };
            }
            let Some(winner) = winners.get(name(member)) else {
                return EntryAction::Keep;
            };
            match edits.key(name(member)) {
                None if dissolves_merges && winner.is_merged => EntryAction::Remove,
                None => EntryAction::Keep,
                Some(Edit::Remove) => EntryAction::Remove,
                Some(_) if !is_editable(winner) => EntryAction::Remove,
                Some(_) if winner.index != index => EntryAction::Keep,
                Some(Edit::Set(value)) => EntryAction::Replace(value),
                Some(Edit::Within(inner)) => EntryAction::Edit(inner),
            }
        };
        let actions: Vec<_> = members.iter().enumerate().map(action).collect();

        let mut additions = Vec::new();
        if dissolves_merges {
            let merged = winners
                .iter()
                .filter(|(key, winner)| winner.is_merged && edits.key(key).is_none());
            additions.extend(merged.map(|(key, winner)| Addition {
                before: winner.index + 1,
                key: Some(*key),
                value: NewValue::Copy(winner.value),
            }));
        }
        // A `<<` overrides the keys before it, so new keys go after the last one.
        let first = members
            .iter()
            .rposition(is_merge)
            .map_or(0, |index| index + 1);
        let is_sorted = LazyCell::new(|| members[first..].iter().map(name).is_sorted());
        let leading = edits.keys().filter(|(_, edit)| edit.leads());
        for (key, edit) in leading.chain(edits.keys().filter(|(_, edit)| !edit.leads())) {
            let winner = winners.get(key);
            if !winner.is_some_and(is_editable)
                && let Some(value) = edit.applied_to(winner.map(|winner| winner.value))
            {
                let before = match (edit.leads(), *is_sorted) {
                    (true, _) => first,
                    (false, true) => {
                        first + members[first..].partition_point(|member| name(member) < key)
                    }
                    (false, false) => members.len(),
                };
                additions.push(Addition {
                    before,
                    key: Some(key),
                    value,
                });
            }
        }
        additions.sort_by_key(|addition| addition.before);
        Self {
            members: members.into_iter().zip(actions).collect(),
            additions,
        }
    }
}
