//! A node that keeps its document alive, for code that cannot borrow it.

use std::sync::Arc;

use super::node::{Node, Tree};
use super::slots::NodeId;
use super::text::Text;

#[derive(Clone)]
pub struct SharedNode {
    tree: Arc<Tree<'static>>,
    id: NodeId,
}

impl Node<'_> {
    /// The first call for a document copies its text and its flat list of nodes. Nothing is parsed again.
    pub fn share(self) -> SharedNode {
        let Tree {
            text,
            slots,
            shared,
        } = self.tree;
        let copy = || {
            let (readable, range) = (text.readable.to_string().into(), text.range.clone());
            let text = Text {
                readable,
                unmasked: None,
                separators: Vec::new(),
                range,
                dialect: text.dialect,
            };
            Arc::new(Tree {
                text,
                slots: slots.clone(),
                shared: Default::default(),
            })
        };
        SharedNode {
            tree: Arc::clone(shared.get_or_init(copy)),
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
