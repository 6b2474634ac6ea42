//! The text of a kustomization, in the parts that different files contribute.

use std::collections::HashMap;
use std::sync::Arc;

use super::value::BuiltValue;
use crate::input::{Address, InputId};
use crate::yaml::{Mark, Node};

/// The fields of a kustomization's file, or those that Flux or Argo CD adds to it before the build.
#[derive(Clone)]
pub struct Layer {
    pub fields: BuiltValue,
    pub by: InputId,
    /// Where the kustomization, or the object of Flux or Argo CD, starts.
    pub mark: Mark,
    /// Where the items of each list are, by the list's name in lower case. Only a kustomization's file has these.
    item_marks: Arc<HashMap<String, Vec<Mark>>>,
}

/// A part of a layer, such as one item of `patches`.
#[derive(Clone, Copy)]
pub struct LayerEntry<'v> {
    pub value: &'v BuiltValue,
    pub by: InputId,
    pub mark: Mark,
}

impl Layer {
    pub fn new(fields: BuiltValue, written_at: Address) -> Self {
        Self {
            fields,
            by: written_at.input,
            mark: written_at.mark,
            item_marks: Arc::default(),
        }
    }

    /// `fields` are those of `root`.
    pub fn of_file(fields: BuiltValue, by: InputId, root: Node<'_>) -> Self {
        let mut item_marks = HashMap::new();
        for (name, value) in root.written_pairs() {
            if value.is_list() {
                let marks = value.items().map(Node::mark).collect();
                item_marks.insert(name.to_ascii_lowercase(), marks);
            }
        }
        Self {
            fields,
            by,
            mark: root.mark(),
            item_marks: Arc::new(item_marks),
        }
    }

    /// The value is null if the field is absent.
    pub fn field(&self, name: &str) -> LayerEntry<'_> {
        LayerEntry {
            value: self.fields.field(name),
            by: self.by,
            mark: self.mark,
        }
    }

    fn item_mark(&self, list: &str, index: usize) -> Option<Mark> {
        let marks = self.item_marks.get(&list.to_ascii_lowercase())?;
        marks.get(index).copied()
    }
}

/// The items of the lists with these names: first those of the first list in every layer, and so on.
pub fn entries<'v>(layers: &'v [Layer], lists: &[&str]) -> Vec<LayerEntry<'v>> {
    let mut entries = Vec::new();
    for list in lists {
        for layer in layers {
            for (index, value) in layer.fields.field(list).items().iter().enumerate() {
                entries.push(LayerEntry {
                    value,
                    by: layer.by,
                    mark: layer.item_mark(list, index).unwrap_or(layer.mark),
                });
            }
        }
    }
    entries
}

impl<'v> LayerEntry<'v> {
    /// A value that this entry holds or refers to, such as the plugin's config in the file that it names.
    pub fn leading_to<'w>(self, value: &'w BuiltValue) -> LayerEntry<'w> {
        LayerEntry {
            value,
            by: self.by,
            mark: self.mark,
        }
    }

    /// It is empty if the entry is no scalar.
    pub fn text(self) -> &'v str {
        self.value.scalar().unwrap_or_default()
    }
}
