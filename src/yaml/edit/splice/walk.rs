//! Walks the edits and the tree together, down to the members that change.

use super::changes::{Changes, EntryAction};
use super::member::CollectionMember;
use super::splicer::{Impact, SpliceMode, Splicer};
use crate::yaml::edit::edits::{Edits, NewValue};
use crate::yaml::edit::pieces::Splice;
use crate::yaml::scalar::double_quoted;
use crate::yaml::tree::node::Node;
use crate::yaml::tree::slots::{Layout, Shape};

/// The sorted, disjoint splices that should make `edits`, at offsets in the document.
pub fn splices<'d>(root: Node<'d>, edits: &Edits<'d>, mode: SpliceMode) -> Vec<Splice> {
    let mut splicer = Splicer::new(root, mode);
    let step = root
        .pairs()
        .find_map(|(_, value)| splicer.step_between(root, value))
        .unwrap_or(2);
    splicer.edit_members(root, Changes::new(root, edits), step);
    if root.tree.slots.has_aliases {
        splicer.separate_aliases(root, step);
    }
    splicer.into_sorted_splices()
}

impl<'d> Splicer<'d> {
    /// The indentation step from one block map to another that it holds.
    fn step_between(&self, outer: Node<'_>, inner: Node<'_>) -> Option<usize> {
        let column = |node: Node<'_>| {
            matches!(node.shape(), Shape::Map(Layout::Block))
                .then(|| self.lines.column(node.start()))
        };
        column(inner)?
            .checked_sub(column(outer)?)
            .filter(|&step| step > 0)
    }

    fn edit_value(&mut self, member: &CollectionMember<'d>, edits: &Edits<'d>, step: usize) {
        let node = member.value;
        if node.layout().is_some() {
            let changes = Changes::new(node, edits);
            let in_place = match node.layout() {
                Some(Layout::Block) => true,
                Some(Layout::Flow) => changes.keeps_any(),
                _ => changes.keeps_any() && changes.additions.is_empty(),
            };
            if in_place {
                let step = self.step_between(member.parent, node).unwrap_or(step);
                return self.edit_members(node, changes, step);
            }
        }
        self.replace(member, &edits.applied_to(Some(node)), step);
    }

    fn edit_members(&mut self, node: Node<'d>, changes: Changes<'_, 'd>, step: usize) {
        self.record(node.id..node.id + 1, Impact::Changed);
        for (member, action) in &changes.members {
            match action {
                EntryAction::Keep => {}
                EntryAction::Replace(value) => self.replace(member, value, step),
                EntryAction::Edit(edits) => self.edit_value(member, edits, step),
                EntryAction::Remove => self.record(member.nodes(), Impact::Gone),
            }
        }
        match node.layout() {
            _ if !changes.changes_membership() => {}
            Some(Layout::Block) => self.add_and_remove_lines(node, &changes, step),
            _ => self.add_and_remove_flow_members(&changes),
        }
    }

    fn replace(&mut self, member: &CollectionMember<'d>, value: &NewValue<'d>, step: usize) {
        self.record(member.value.subtree(), Impact::Gone);
        if member.parent.layout() == Some(Layout::Block) {
            self.replace_in_block(member, value, step);
        } else {
            self.replace_in_flow(member, value);
        }
    }

    /// Writes out the old value of every remaining alias whose anchor the edits reach.
    fn separate_aliases(&mut self, node: Node<'d>, step: usize) {
        for member in CollectionMember::all(node) {
            let is_stale = |splicer: &Self, node: Node<'_>| {
                node.shape() == Shape::Alias
                    && splicer.impacts[node.resolved().id] != Impact::Untouched
                    && splicer.impacts[node.id] != Impact::Gone
            };
            if let Some(key) = member.key.filter(|&key| is_stale(self, key)) {
                self.splice(key.start()..key.end(), double_quoted(key.key_text()));
            }
            if is_stale(self, member.value) {
                self.replace(&member, &NewValue::Copy(member.value), step);
            } else if member.value.layout().is_some()
                && self.impacts[member.value.id] != Impact::Gone
            {
                self.separate_aliases(member.value, step);
            }
        }
    }
}
