//! Strategic merge patches.

use std::sync::Arc;

use super::built_resource::{Editor, FieldEffect};
use super::value::{BuiltValue, PathSegment};

/// The lists whose items are merged, each with the key that identifies an item. Any other list is replaced.
const MERGED_LISTS: [(&str, &str); 11] = [
    ("containers", "name"),
    ("env", "name"),
    ("ephemeralContainers", "name"),
    ("hostAliases", "ip"),
    ("imagePullSecrets", "name"),
    ("initContainers", "name"),
    ("ports", "containerPort"),
    ("topologySpreadConstraints", "topologyKey"),
    ("volumeDevices", "devicePath"),
    ("volumeMounts", "mountPath"),
    ("volumes", "name"),
];

/// Whether kustomize knows how to merge the lists of a kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Schema {
    Known,
    Absent,
    /// `openapi` replaces the schemas.
    Custom,
}

pub fn directive(value: &BuiltValue) -> Option<&str> {
    value.get("$patch")?.scalar()
}

/// Merges the map `patch` into what is at `path`.
pub fn apply(editor: &mut Editor<'_>, path: &[PathSegment], patch: &BuiltValue, schema: Schema) {
    for (name, new) in patch.entries().filter(|(name, _)| !name.starts_with('$')) {
        let path = &[path, &[PathSegment::Name(name.clone())]].concat();
        let key = MERGED_LISTS
            .iter()
            .find(|(list, _)| **name == **list)
            .map(|(_, key)| *key);
        match (
            new,
            directive(new),
            key.filter(|_| schema != Schema::Absent),
        ) {
            (BuiltValue::Null, ..) | (_, Some("delete"), _) => editor.remove(path),
            (BuiltValue::Map(_), Some("replace"), _) => {
                editor.put(path, merged(&BuiltValue::Null, new, schema))
            }
            (BuiltValue::Map(map), ..) if map.is_empty() && editor.body.at(path).is_none() => {
                editor
                    .body
                    .at_mut(path)
                    .into_iter()
                    .for_each(|place| *place = new.clone());
            }
            (BuiltValue::Map(_), ..) => apply(editor, path, new, schema),
            (BuiltValue::List(items), _, Some(key)) => {
                let blame = editor.blame();
                let Some(list) = editor
                    .body
                    .at_mut(path)
                    .filter(|list| list.blame().is_none())
                else {
                    continue;
                };
                merge_items(list, items, key, schema);
                if schema == Schema::Custom {
                    *list = list.or(new, blame);
                }
                editor.note(path, FieldEffect::Alters);
            }
            _ => editor.put(path, new.clone()),
        }
    }
}

/// `old` with `patch` merged into it.
pub fn merged(old: &BuiltValue, patch: &BuiltValue, schema: Schema) -> BuiltValue {
    // The doubt about a custom schema is settled for the outermost list.
    let schema = if schema == Schema::Custom {
        Schema::Known
    } else {
        schema
    };
    let mut body = if *old == BuiltValue::Null {
        BuiltValue::Map(Arc::default())
    } else {
        old.clone()
    };
    apply(&mut Editor::apart(&mut body), &[], patch, schema);
    body
}

/// The items that the patch names come first, in its order.
fn merge_items(list: &mut BuiltValue, patches: &[BuiltValue], key: &str, schema: Schema) {
    let replaces = patches
        .iter()
        .any(|patch| directive(patch) == Some("replace") && patch.get(key).is_none());
    let mut rest = match std::mem::take(list) {
        BuiltValue::List(items) if !replaces => Arc::unwrap_or_clone(items),
        _ => Vec::new(),
    };
    let mut named = Vec::new();
    for patch in patches
        .iter()
        .filter(|patch| patch.get(key).is_some() || directive(patch).is_none())
    {
        let place = rest.iter().position(|item| item.get(key) == patch.get(key));
        let old = place
            .map(|place| rest.remove(place))
            .filter(|_| directive(patch) != Some("replace"));
        named.extend(
            (directive(patch) != Some("delete"))
                .then(|| merged(&old.unwrap_or_default(), patch, schema)),
        );
    }
    rest.splice(..0, named);
    *list = BuiltValue::List(Arc::new(rest));
}
