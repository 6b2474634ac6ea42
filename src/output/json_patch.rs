//! The edits that the filter would splice, as a JSON Patch.

use serde_json::{Value as Json, json};

use crate::yaml::{Edit, Edits, Node, Problem};

pub fn operations(object: Node<'_>, edits: &Edits<'_>) -> Result<Vec<Json>, Problem> {
    let mut operations = Vec::new();
    collect("", object, edits, &mut operations)?;
    Ok(operations)
}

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
        let path = format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
        let old = entries.get(key).copied();
        match (edit, old) {
            (Edit::Within(edits), Some(old)) if !old.is_null() => {
                collect(&path, old, edits, operations)?
            }
            // `add` also replaces, and brings any missing parents along in its value.
            _ => operations.push(match edit.applied_to(old) {
                Some(value) => json!({"op": "add", "path": path, "value": value.to_json()?}),
                None => json!({"op": "remove", "path": path}),
            }),
        }
    }
    Ok(())
}
