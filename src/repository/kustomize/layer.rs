//! The text of a kustomization, in the parts that different files contribute.

use super::value::BuiltValue;
use crate::stream::InputId;

/// The fields of a kustomization's file, or those that Flux or Argo CD adds to it before the build.
#[derive(Clone)]
pub struct Layer {
    pub fields: BuiltValue,
    pub by: InputId,
}

/// A part of a layer, such as one item of `patches`.
#[derive(Clone, Copy)]
pub struct LayerEntry<'v> {
    pub value: &'v BuiltValue,
    pub by: InputId,
}

impl Layer {
    /// The value is null if the field is absent.
    pub fn field(&self, name: &str) -> LayerEntry<'_> {
        LayerEntry {
            value: self.fields.field(name),
            by: self.by,
        }
    }
}

/// The items of the lists with these names: first those of the first list in every layer, and so on.
pub fn entries<'v>(layers: &'v [Layer], lists: &[&str]) -> Vec<LayerEntry<'v>> {
    let mut entries = Vec::new();
    for list in lists {
        for layer in layers {
            let list = layer.field(list);
            for item in list.value.items() {
                entries.push(list.leading_to(item));
            }
        }
    }
    entries
}

impl<'v> LayerEntry<'v> {
    /// A value that this entry holds or refers to, such as the plugin's config in the file that it names.
    pub fn leading_to<'w>(self, value: &'w BuiltValue) -> LayerEntry<'w> {
        LayerEntry { value, by: self.by }
    }

    /// It is empty if the entry is no scalar.
    pub fn text(self) -> &'v str {
        self.value.scalar().unwrap_or_default()
    }
}
