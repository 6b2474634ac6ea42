//! The edits that the filter would splice, as a JSON Patch.

use serde_json::{Value as Json, json};

use crate::yaml::{Edit, Edits, Node, Problem};

pub fn operations(object: Node<'_>, edits: &Edits<'_>) -> Result<Vec<Json>, Problem> {
    let mut operations = Vec::new();
    collect("", object, edits, &mut operations)?;
    Ok(operations)
}

/// Adds the operations for the `edits` of `node`, which is at the JSON Pointer `pointer`.
fn collect<'d>(
    pointer: &str,
    node: Node<'d>,
    edits: &Edits<'d>,
    operations: &mut Vec<Json>,
) -> Result<(), Problem> {
    for (index, item) in node.items().enumerate() {
        if let Some(edits) = edits.item(index) {
            collect(&format!("{pointer}/{index}"), item, edits, operations)?;
        }
    }
    let entries = node.entries();
    for (key, edit) in edits.keys() {
        let path = format!("{pointer}/{}", escape_for_pointer(key));
        let old = entries.get(key).copied();
        if let Edit::Within(edits) = edit
            && let Some(old) = old
            && !old.is_null()
        {
            collect(&path, old, edits, operations)?;
            continue;
        }
        let operation = match edit.applied_to(old) {
            // `add` also replaces a value. Maps that are missing above a key are part of `value`.
            Some(value) => json!({"op": "add", "path": path, "value": value.to_json()?}),
            None => json!({"op": "remove", "path": path}),
        };
        operations.push(operation);
    }
    Ok(())
}

fn escape_for_pointer(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}
