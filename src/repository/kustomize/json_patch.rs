//! JSON patches. kustomize builds nothing if an operation fails, so one that fails is passed over.

use std::sync::Arc;

use super::built_resource::{Editor, FieldEffect};
use super::value::{BuiltValue, PathSegment};

/// The path that `pointer` means in `body`. The end of a list is the place after its last item.
fn resolve(body: &BuiltValue, pointer: &str) -> Vec<PathSegment> {
    let mut path = Vec::new();
    for part in pointer.split('/').skip(1).take(100) {
        let length = if let Some(BuiltValue::List(items)) = body.at(&path) {
            Some(items.len())
        } else {
            None
        };
        path.push(match (length, part.parse::<isize>()) {
            (Some(length), _) if part == "-" => PathSegment::Index(length),
            (Some(length), Ok(back @ ..0)) => {
                PathSegment::Index(length.saturating_add_signed(back))
            }
            (Some(_), Ok(index)) => PathSegment::Index(index.unsigned_abs()),
            _ => part.replace("~1", "/").replace("~0", "~").as_str().into(),
        });
    }
    path
}

fn add(editor: &mut Editor<'_>, path: &[PathSegment], value: BuiltValue) {
    let Some((PathSegment::Index(index), parent)) = path.split_last() else {
        return editor.put(path, value);
    };
    if let Some(BuiltValue::List(items)) = editor.body.at_mut(parent) {
        let place = items.len().min(*index);
        Arc::make_mut(items).insert(place, value);
        editor.note(parent, FieldEffect::Alters);
    }
}

pub fn apply(editor: &mut Editor<'_>, operation: &BuiltValue) {
    let name = operation.text("op").unwrap_or_default();
    let locate = |editor: &mut Editor<'_>, field| {
        let path = resolve(editor.body, operation.text(field).unwrap_or_default());
        editor.note(
            &path,
            if field == "from" || name == "test" {
                FieldEffect::Reads
            } else {
                FieldEffect::Relies
            },
        );
        path
    };
    let value = match name {
        "copy" | "move" => {
            let from = locate(editor, "from");
            let value = editor
                .body
                .at(&from)
                .cloned()
                .and_then(BuiltValue::if_small)
                .unwrap_or_else(|| BuiltValue::Null.doubted(editor.blame()));
            if name == "move" {
                editor.remove(&from);
            }
            value
        }
        _ => operation.field("value").clone(),
    };
    let path = locate(editor, "path");
    match name {
        "add" | "copy" | "move" => add(editor, &path, value),
        "replace" => editor.put(&path, value),
        "remove" => editor.remove(&path),
        _ => {}
    }
}
