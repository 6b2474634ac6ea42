//! Parts of a manifest or of a config, as values for templates.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use minijinja::value::{Enumerator, Object, ObjectRepr, Value};
use serde_json::Value as Json;

use crate::yaml::{Node, Problem, ScalarType, SharedNode};

/// A map or a list. Its members become values when one is first asked for.
struct View {
    node: SharedNode,
    members: OnceLock<Value>,
}

pub fn view(node: Node<'_>) -> Value {
    value_of(node, || node.share())
}

fn value_of(node: Node<'_>, share: impl FnOnce() -> SharedNode) -> Value {
    match node.scalar_type() {
        None => Value::from_object(View {
            node: share(),
            members: OnceLock::new(),
        }),
        Some(ScalarType::Null) => ().into(),
        Some(_) => typed(node).unwrap_or_else(|| node.text().into()),
    }
}

/// A number or a boolean.
fn typed(node: Node<'_>) -> Option<Value> {
    node.scalar_type()
        .filter(|kind| matches!(kind, ScalarType::Bool | ScalarType::Number))?;
    match node.to_json().ok()? {
        Json::Number(number) => number
            .as_i64()
            .map(Value::from)
            .or(number.as_f64().map(Value::from)),
        other => other.as_bool().map(Value::from),
    }
}

impl View {
    /// As to the API server, a null is an absent key, and the order of the keys means nothing.
    fn members(&self) -> &Value {
        self.members.get_or_init(|| {
            let (node, value) = (self.node.node(), |member| {
                value_of(member, || self.node.relative(member))
            });
            if node.is_list() {
                return node.items().map(value).collect();
            }
            let entries: BTreeMap<_, _> = node.written_pairs().into_iter().collect();
            Value::from_pairs(
                entries
                    .into_iter()
                    .filter(|(_, member)| !member.is_null())
                    .map(|(key, member)| (key, value(member))),
            )
        })
    }
}

impl fmt::Debug for View {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.members().fmt(out)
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
        self.members().as_object()?.get_value(key)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        self.members()
            .as_object()
            .map_or(Enumerator::Empty, |members| members.enumerate())
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        self.members().len()
    }
}

/// An entry of a config's `vars`. By itself, a scalar is text, as it is in `--var`.
pub fn variable(name: &str, node: Node<'_>) -> Result<Value, Problem> {
    if node.is_map() || node.is_list() {
        member_of_table(name, node)
    } else {
        node.utf8_text(name).map(Value::from)
    }
}

/// `3` and `false` keep their types. `1.10` and `0123` are text, since a number would print differently.
fn member_of_table(name: &str, node: Node<'_>) -> Result<Value, Problem> {
    if node.is_list() {
        return node
            .items()
            .map(|item| member_of_table(name, item))
            .collect();
    }
    if node.is_map() {
        let entries = node
            .entries()
            .into_iter()
            .filter(|(_, value)| !value.is_null());
        let entries: Result<Vec<_>, _> = entries
            .map(|(key, value)| Ok((key, member_of_table(key, value)?)))
            .collect();
        return entries.map(Value::from_pairs);
    }
    let text = node.utf8_text(name)?;
    Ok(typed(node)
        .filter(|typed| typed.to_string().to_lowercase() == text)
        .unwrap_or(text.into()))
}
