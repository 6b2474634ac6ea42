//! Merges one map into another, by the rules of a strategic merge patch.

use std::sync::Arc;

use crate::repository::kustomize::doubt::Doubt;
use crate::repository::kustomize::editor::{Editor, FieldEffect};
use crate::repository::kustomize::value::{BuiltValue, PathSegment, child_path};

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

/// What a patch does to the lists in `MERGED_LISTS`. That depends on kustomize's schema for the kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lists {
    Merged,
    Replaced,
    /// It may do either, so whatever differs between the two is unknown.
    MergedOrReplaced(Doubt),
}

/// The value of `$patch`, such as `delete` or `replace`.
pub fn directive(value: &BuiltValue) -> Option<&str> {
    value.get("$patch")?.scalar()
}

/// Merges the map `patch` into what is at `parent`.
pub fn merge_at(editor: &mut Editor<'_>, parent: &[PathSegment], patch: &BuiltValue, lists: Lists) {
    for (name, new) in patch.entries() {
        if name.starts_with('$') {
            continue;
        }
        let path = child_path(parent, PathSegment::Name(name.clone()));
        match new {
            BuiltValue::Null => editor.remove(&path),
            BuiltValue::Map(_) => merge_map(editor, &path, new, lists),
            BuiltValue::List(_) => match merge_key(name, lists) {
                Some(key) => merge_list(editor, &path, new, key, lists),
                None => editor.put(&path, new.clone()),
            },
            _ => editor.put(&path, new.clone()),
        }
    }
}

/// `old` with `patch` merged into it, and with each list that `patch` has replaced.
pub fn overlaid(old: &BuiltValue, patch: &BuiltValue) -> BuiltValue {
    merged(old, patch, Lists::Replaced)
}

/// The map `patch` without its directives and nulls.
pub fn without_directives(patch: &BuiltValue) -> BuiltValue {
    merged(&BuiltValue::Null, patch, Lists::Merged)
}

fn merged(old: &BuiltValue, patch: &BuiltValue, lists: Lists) -> BuiltValue {
    // `merge_list` doubts the outermost list, which covers the lists within its items.
    let lists = match lists {
        Lists::MergedOrReplaced(_) => Lists::Merged,
        known => known,
    };
    let mut body = match old {
        BuiltValue::Null => BuiltValue::Map(Arc::default()),
        _ => old.clone(),
    };
    merge_at(&mut Editor::new(&mut body), &[], patch, lists);
    body
}

fn merge_map(editor: &mut Editor<'_>, path: &[PathSegment], patch: &BuiltValue, lists: Lists) {
    let is_empty = patch.entries().len() == 0;
    match directive(patch) {
        Some("delete") => editor.remove(path),
        Some("replace") => editor.put(path, merged(&BuiltValue::Null, patch, lists)),
        // `emptyDir: {}` adds the map. That is not recorded, since it replaces no key within.
        _ if is_empty && editor.body.at(path).is_none() => {
            if let Some(place) = editor.body.at_mut(path) {
                *place = patch.clone();
            }
        }
        _ => merge_at(editor, path, patch, lists),
    }
}

fn merge_key(list_name: &str, lists: Lists) -> Option<&'static str> {
    if lists == Lists::Replaced {
        return None;
    }
    let (_, key) = MERGED_LISTS.iter().find(|(name, _)| *name == list_name)?;
    Some(key)
}

fn merge_list(
    editor: &mut Editor<'_>,
    path: &[PathSegment],
    patch: &BuiltValue,
    key: &str,
    lists: Lists,
) {
    let Some(list) = editor.body.at_mut(path) else {
        return;
    };
    if list.doubt().is_some() {
        return;
    }
    *list = merged_items(std::mem::take(list), patch.items(), key, lists);
    if let Lists::MergedOrReplaced(doubt) = lists {
        *list = list.or(patch, doubt);
    }
    editor.record(path, FieldEffect::Alters);
}

/// The items that the patch names come first, in its order.
fn merged_items(old: BuiltValue, patches: &[BuiltValue], key: &str, lists: Lists) -> BuiltValue {
    let replaces_list =
        |patch: &BuiltValue| directive(patch) == Some("replace") && patch.get(key).is_none();
    let mut unnamed = match old {
        BuiltValue::List(items) if !patches.iter().any(replaces_list) => {
            Arc::unwrap_or_clone(items)
        }
        _ => Vec::new(),
    };

    let mut items = Vec::new();
    for patch in patches {
        let id = patch.get(key);
        let is_only_a_directive = id.is_none() && directive(patch).is_some();
        if is_only_a_directive {
            continue;
        }
        let old_item = match unnamed.iter().position(|item| item.get(key) == id) {
            Some(index) => unnamed.remove(index),
            None => BuiltValue::Null,
        };
        match directive(patch) {
            Some("delete") => {}
            Some("replace") => items.push(merged(&BuiltValue::Null, patch, lists)),
            _ => items.push(merged(&old_item, patch, lists)),
        }
    }
    items.append(&mut unnamed);
    BuiltValue::List(Arc::new(items))
}
