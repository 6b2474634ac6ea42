//! The fields of an object as a tree, read from its last manifest or from `managedFields`.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value as Json;

use super::schema;
use crate::yaml::Node;

#[derive(Default)]
pub struct FieldTree {
    /// A map's fields by name, or a list's items by `schema::item_key`.
    pub children: HashMap<String, FieldTree>,
    /// The value in the last manifest, if it is text.
    pub text: Option<String>,
    /// The managers of this field own all that is within it.
    pub is_atomic: bool,
    pub owners: Owners,
}

/// The sorts of manager that own a field, or something within it.
#[derive(Clone, Copy, Default)]
pub struct Owners {
    /// The tool that deploys the object now.
    pub tool: bool,
    /// A deploy tool that no longer deploys it.
    pub former_tool: bool,
    /// A person or a controller.
    pub other: bool,
    /// A former tool or a person, through kubectl.
    pub kubectl: bool,
}

impl FieldTree {
    /// `name` is the name of the field that holds `value`. An item has the name of its list.
    pub fn of_manifest(name: &str, value: &Json) -> Self {
        let mut tree = Self::default();
        match value {
            Json::Object(map) => {
                for (key, value) in map {
                    tree.children
                        .insert(key.clone(), Self::of_manifest(key, value));
                }
            }
            Json::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    let key = item_key(name, index, item);
                    tree.children.insert(key, Self::of_manifest(name, item));
                }
            }
            Json::String(text) => tree.text = Some(text.clone()),
            _ => {}
        }
        tree
    }

    /// Adds a manager's `fieldsV1`, in which `f:image` is a field and `k:{"name":"app"}` an item.
    pub fn add_managed(&mut self, name: &str, fields: Node<'_>, owners: Owners) {
        self.owners.tool |= owners.tool;
        self.owners.former_tool |= owners.former_tool;
        self.owners.other |= owners.other;
        self.owners.kubectl |= owners.kubectl;

        let entries = fields.written_pairs();
        self.is_atomic |= entries.is_empty() && !schema::is_never_atomic(name);
        for (selector, below) in entries {
            if let Some(field) = selector.strip_prefix("f:") {
                let child = self.children.entry(field.to_owned()).or_default();
                child.add_managed(field, below, owners);
            } else if let Some(merge_keys) = selector.strip_prefix("k:") {
                let item = serde_json::from_str(merge_keys).unwrap_or_default();
                let child = self.children.entry(item_key(name, 0, &item)).or_default();
                child.add_managed(name, below, owners);
            } else if selector.starts_with("v:") {
                // The items of a set, such as `finalizers`, have no keys to look them up by.
                self.is_atomic = true;
            }
        }
    }
}

fn item_key(list: &str, index: usize, item: &Json) -> String {
    let read_field = |key: &str| match item.get(key)? {
        Json::String(text) => Some(Cow::Borrowed(text.as_str())),
        other => Some(Cow::Owned(other.to_string())),
    };
    schema::item_key(list, index, read_field).into_owned()
}
