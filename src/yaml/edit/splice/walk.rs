//! Walks the edits and the tree together, down to the members that change.

use super::changes::{MemberAction, MemberChanges, WrittenMember};
use super::member::CollectionMember;
use super::splicer::{Impact, SpliceMode, Splicer};
use crate::yaml::edit::edits::Edits;
use crate::yaml::edit::new_value::NewValue;
use crate::yaml::edit::pieces::Splice;
use crate::yaml::quoting::double_quoted;
use crate::yaml::tree::node::Node;
use crate::yaml::tree::record::{Layout, Shape};

/// The indentation of new lines, in a document that shows none.
const DEFAULT_STEP: usize = 2;

/// The sorted, disjoint splices that should make `edits`, at offsets in the document.
pub fn splices<'d>(root: Node<'d>, edits: &Edits<'d>, mode: SpliceMode) -> Vec<Splice> {
    let mut splicer = Splicer::new(root, mode);
    let step = root
        .pairs()
        .find_map(|(_, value)| splicer.step_between(root, value))
        .unwrap_or(DEFAULT_STEP);
    splicer.edit_members(root, MemberChanges::new(root, edits), step);
    if root.tree.nodes.has_aliases {
        splicer.separate_aliases(root, step);
    }
    splicer.into_sorted_splices()
}

impl<'d> Splicer<'d> {
    /// The indentation step from one block map to another that it holds.
    fn step_between(&self, outer: Node<'_>, inner: Node<'_>) -> Option<usize> {
        let is_block_map = |node: Node<'_>| matches!(node.shape(), Shape::Map(Layout::Block));
        if !is_block_map(outer) || !is_block_map(inner) {
            return None;
        }
        let outer_column = self.lines.column(outer.start());
        let inner_column = self.lines.column(inner.start());
        if inner_column > outer_column {
            Some(inner_column - outer_column)
        } else {
            None
        }
    }

    /// Edits the members of the value where they are written, or else writes the whole value anew.
    fn edit_value(&mut self, member: &CollectionMember<'d>, edits: &Edits<'d>, step: usize) {
        let node = member.value;
        if let Some(layout) = node.layout() {
            let changes = MemberChanges::new(node, edits);
            let is_editable = match layout {
                Layout::Block => true,
                Layout::Flow => changes.keeps_any(),
                Layout::Pair => changes.keeps_any() && changes.additions.is_empty(),
            };
            if is_editable {
                let step = self.step_between(member.parent, node).unwrap_or(step);
                self.edit_members(node, changes, step);
                return;
            }
        }
        self.replace(member, &edits.applied_to(Some(node)), step);
    }

    fn edit_members(&mut self, node: Node<'d>, changes: MemberChanges<'_, 'd>, step: usize) {
        self.record(node.id..node.id + 1, Impact::Changed);
        for WrittenMember { member, action } in &changes.written {
            match action {
                MemberAction::Keep => {}
                MemberAction::Replace(value) => self.replace(member, value, step),
                MemberAction::Edit(edits) => self.edit_value(member, edits, step),
                MemberAction::Remove => self.record(member.node_ids(), Impact::Gone),
            }
        }
        if !changes.adds_or_removes() {
            return;
        }
        if node.layout() == Some(Layout::Block) {
            self.add_and_remove_lines(node, &changes, step);
        } else {
            self.add_and_remove_flow_members(&changes);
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
            if let Some(key) = member.key
                && self.is_stale_alias(key)
            {
                self.splice(key.start()..key.end(), double_quoted(key.key_text()));
            }
            let value = member.value;
            if self.is_stale_alias(value) {
                self.replace(&member, &NewValue::Copy(value), step);
            } else if value.layout().is_some() && self.impacts[value.id] != Impact::Gone {
                self.separate_aliases(value, step);
            }
        }
    }

    /// Whether `node` is an alias that stays, while its anchor's value changes or goes.
    fn is_stale_alias(&self, node: Node<'d>) -> bool {
        node.shape() == Shape::Alias
            && self.impacts[node.resolved().id] != Impact::Untouched
            && self.impacts[node.id] != Impact::Gone
    }
}
