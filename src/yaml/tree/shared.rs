//! A node that keeps its document alive, for code that cannot borrow it.

use std::sync::Arc;

use super::node::{Node, Tree};
use super::record::NodeId;
use super::text::DocumentText;

#[derive(Clone)]
pub struct SharedNode {
    tree: Arc<Tree<'static>>,
    id: NodeId,
}

impl Node<'_> {
    /// The first call for a document copies its text and its flat list of nodes. Nothing is parsed again.
    pub fn share(self) -> SharedNode {
        let tree = self
            .tree
            .shared
            .get_or_init(|| Arc::new(owning_copy(self.tree)));
        SharedNode {
            tree: Arc::clone(tree),
            id: self.id,
        }
    }
}

impl SharedNode {
    pub fn node(&self) -> Node<'_> {
        self.tree.node(self.id)
    }

    /// Shares `other`, which is a node of the same document.
    pub fn relative(&self, other: Node<'_>) -> Self {
        Self {
            tree: Arc::clone(&self.tree),
            id: other.id,
        }
    }
}

/// A copy that can be read but not edited, since it lacks any bytes that were masked.
fn owning_copy(tree: &Tree<'_>) -> Tree<'static> {
    let readable = tree.text.readable.to_string().into();
    let text = DocumentText::new(readable, tree.text.range.clone(), tree.text.dialect);
    Tree::new(text, tree.nodes.clone())
}
