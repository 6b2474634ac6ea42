//! The values of `--var`, and of a config's `vars`.

use std::collections::BTreeMap;
use std::sync::Arc;

use minijinja::value::{Enumerator, Object, Value};

use super::view::number_or_boolean;
use crate::yaml::{Node, Problem};

pub type Vars = BTreeMap<String, TemplateVariable>;
pub type TemplateVariable = Value;

/// What a template sees as `vars`. Its type tells it from a table, in which a row may be missing
/// without an error.
#[derive(Debug)]
pub struct SetVars(Vars);

impl SetVars {
    pub fn of(vars: &Vars) -> Self {
        let mut set_vars = vars.clone();
        set_vars.retain(|name, _| is_set(vars, name));
        Self(set_vars)
    }
}

impl Object for SetVars {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.0.get(key.as_str()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.0.keys().map(Value::from).collect())
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(self.0.len())
    }
}

/// An empty variable counts as missing.
pub fn is_set(vars: &Vars, name: &str) -> bool {
    match vars.get(name) {
        Some(value) => value.as_str() != Some(""),
        None => false,
    }
}

/// Reads an entry of a config's `vars`. By itself, a scalar is text, as it is in `--var`.
pub fn read_variable(name: &str, node: Node<'_>) -> Result<TemplateVariable, Problem> {
    if node.is_map() || node.is_list() {
        read_typed(name, node)
    } else {
        Ok(Value::from(node.utf8_text(name)?))
    }
}

/// `3` and `false` keep their types. `1.10` and `0123` are text, since a number would print differently.
fn read_typed(name: &str, node: Node<'_>) -> Result<Value, Problem> {
    if node.is_list() {
        return node.items().map(|item| read_typed(name, item)).collect();
    }
    if node.is_map() {
        let mut entries = Vec::new();
        for (key, value) in node.entries() {
            if !value.is_null() {
                entries.push((key, read_typed(key, value)?));
            }
        }
        return Ok(Value::from_pairs(entries));
    }
    let text = node.utf8_text(name)?;
    match number_or_boolean(node) {
        Some(typed) if typed.to_string().to_lowercase() == text => Ok(typed),
        _ => Ok(Value::from(text)),
    }
}
