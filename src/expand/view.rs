//! Parts of a manifest, as values for templates.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use minijinja::value::{Enumerator, Object, ObjectRepr, Value};
use serde_json::Value as Json;

use crate::yaml::{Node, ScalarType, SharedNode};

pub fn view(node: Node<'_>) -> Value {
    scalar(node).unwrap_or_else(|| View::of(node.share()))
}

/// `None` for a map or a list.
fn scalar(node: Node<'_>) -> Option<Value> {
    if node.scalar_type()? == ScalarType::Null {
        return Some(Value::from(()));
    }
    Some(number_or_boolean(node).unwrap_or_else(|| Value::from(node.text())))
}

pub fn number_or_boolean(node: Node<'_>) -> Option<Value> {
    if !matches!(node.scalar_type()?, ScalarType::Bool | ScalarType::Number) {
        return None;
    }
    match node.to_json().ok()? {
        Json::Bool(boolean) => Some(Value::from(boolean)),
        Json::Number(number) => match number.as_i64() {
            Some(integer) => Some(Value::from(integer)),
            None => number.as_f64().map(Value::from),
        },
        _ => None,
    }
}

/// A map or a list. Its children become values only when a template asks for one of them.
struct View {
    node: SharedNode,
    children: OnceLock<Value>,
}

impl View {
    fn of(node: SharedNode) -> Value {
        Value::from_object(Self {
            node,
            children: OnceLock::new(),
        })
    }

    fn children(&self) -> &Value {
        self.children.get_or_init(|| self.read_children())
    }

    fn read_children(&self) -> Value {
        let node = self.node.node();
        if node.is_list() {
            return node.items().map(|item| self.child(item)).collect();
        }
        // To the API server, the order of the keys means nothing, and a null is an absent key.
        let mut entries: BTreeMap<_, _> = node.written_pairs().into_iter().collect();
        entries.retain(|_, value| !value.is_null());
        Value::from_pairs(
            entries
                .into_iter()
                .map(|(key, value)| (key, self.child(value))),
        )
    }

    fn child(&self, node: Node<'_>) -> Value {
        scalar(node).unwrap_or_else(|| Self::of(self.node.relative(node)))
    }
}

impl fmt::Debug for View {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.children().fmt(out)
    }
}

impl Object for View {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        if self.node.node().is_list() {
            ObjectRepr::Seq
        } else {
            ObjectRepr::Map
        }
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.children().as_object()?.get_value(key)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        match self.children().as_object() {
            Some(children) => children.enumerate(),
            None => Enumerator::Empty,
        }
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        self.children().len()
    }
}
