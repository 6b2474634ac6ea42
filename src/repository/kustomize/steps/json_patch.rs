//! JSON patches. kustomize builds nothing if an operation fails, so one that fails is passed over.

use std::sync::Arc;

use super::target::PatchTarget;
use crate::input::InputId;
use crate::repository::kustomize::doubt::Doubt;
use crate::repository::kustomize::editor::{Editor, FieldEffect};
use crate::repository::kustomize::resource_set::ResourceSet;
use crate::repository::kustomize::value::{BuiltValue, MAX_DEPTH, PathSegment, ValuePath};

pub struct JsonPatch {
    pub target: PatchTarget,
    /// A list of maps such as `{op: add, path: /spec/replicas, value: 2}`.
    pub operations: BuiltValue,
    /// `None` if the patch is inline.
    pub file: Option<InputId>,
}

impl JsonPatch {
    pub fn apply(&self, resources: &mut ResourceSet, by: InputId) {
        resources.edit_matches(&self.target, by, |editor| {
            for operation in self.operations.items() {
                apply_operation(editor, operation, by);
            }
        });
    }
}

/// Unlike the fields of a kustomization, those of an operation count only in lower case.
fn text_of<'o>(operation: &'o BuiltValue, field: &str) -> &'o str {
    let value = operation.get(field).map(BuiltValue::as_before);
    value.and_then(BuiltValue::scalar).unwrap_or_default()
}

fn apply_operation(editor: &mut Editor<'_>, operation: &BuiltValue, by: InputId) {
    let name = text_of(operation, "op");
    let value = if name == "copy" || name == "move" {
        let from = resolve(editor.body, text_of(operation, "from"));
        editor.record(&from, FieldEffect::Reads);
        let value = match editor.body.at(&from) {
            Some(value) if value.is_small() => value.clone(),
            _ => BuiltValue::Null.doubted(Doubt::changed_by(by)),
        };
        if name == "move" {
            editor.remove(&from);
        }
        value
    } else {
        operation.get("value").cloned().unwrap_or_default()
    };

    let path = resolve(editor.body, text_of(operation, "path"));
    if name == "test" {
        editor.record(&path, FieldEffect::Reads);
        return;
    }
    editor.record(&path, FieldEffect::Relies);
    match name {
        "add" | "copy" | "move" => add(editor, &path, value),
        "replace" => editor.put(&path, value),
        "remove" => editor.remove(&path),
        _ => {}
    }
}

/// Sets a key of a map, or inserts an item into a list.
fn add(editor: &mut Editor<'_>, path: &[PathSegment], value: BuiltValue) {
    let Some((PathSegment::Index(index), list)) = path.split_last() else {
        editor.put(path, value);
        return;
    };
    if let Some(BuiltValue::List(items)) = editor.body.at_mut(list) {
        let index = items.len().min(*index);
        Arc::make_mut(items).insert(index, value);
        editor.record(list, FieldEffect::Alters);
    }
}

/// The path that a pointer such as `/spec/containers/0/image` means in `body`.
fn resolve(body: &BuiltValue, pointer: &str) -> ValuePath {
    let mut path = ValuePath::new();
    // No step writes deeper than `MAX_DEPTH`, so the rest of a longer pointer does not matter.
    for part in pointer.split('/').skip(1).take(MAX_DEPTH + 1) {
        let index = match body.at(&path) {
            Some(BuiltValue::List(items)) => list_index(part, items.len()),
            _ => None,
        };
        path.push(match index {
            Some(index) => PathSegment::Index(index),
            None => part.replace("~1", "/").replace("~0", "~").as_str().into(),
        });
    }
    path
}

/// `-` is the place after the last item, and a negative number counts from there.
fn list_index(part: &str, length: usize) -> Option<usize> {
    if part == "-" {
        return Some(length);
    }
    let index: isize = part.parse().ok()?;
    if index < 0 {
        Some(length.saturating_add_signed(index))
    } else {
        Some(index.unsigned_abs())
    }
}
