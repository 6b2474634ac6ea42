//! Reads the entries that change chosen resources: patches, replacements and `replicas`.

use super::KustomizationReader;
use super::references::YamlSource;
use crate::input::Address;
use crate::repository::files::FileRole;
use crate::repository::kustomize::documents::DocumentValue;
use crate::repository::kustomize::layer::LayerEntry;
use crate::repository::kustomize::steps::{
    BuildAction, JsonPatch, MergePatch, PatchTarget, Replacement, UnfollowedStep,
};
use crate::repository::kustomize::value::BuiltValue;

impl KustomizationReader<'_, '_> {
    /// Reads an entry that is only a path, or only the text of a patch.
    pub(super) fn read_bare_patch(&mut self, entry: LayerEntry<'_>) {
        let source = YamlSource::guess(entry.text());
        self.read_patch_from(source, entry.leading_to(&BuiltValue::Null));
    }

    /// Reads an entry that has a `path`, or else the text of a patch in `inline_field`.
    pub(super) fn read_patch(&mut self, entry: LayerEntry<'_>, inline_field: &str) {
        let source = match entry.value.text("path") {
            Some(path) => YamlSource::File(path),
            None => YamlSource::Inline(entry.value.text(inline_field).unwrap_or_default()),
        };
        self.read_patch_from(source, entry);
    }

    /// `entry` may have a `target` and `options`.
    pub(super) fn read_patch_from(&mut self, source: YamlSource<'_>, entry: LayerEntry<'_>) {
        let file = match source {
            YamlSource::File(path) => self.find_file(self.folder, path).ok(),
            YamlSource::Inline(_) => None,
        };
        if let Some(input) = file {
            self.uses.roles.entry(input).or_insert(FileRole::Patch);
        }

        let stated_target = || PatchTarget::of_patch(entry.value.field("target"));
        let patches = match self.load(self.folder, source, entry.by) {
            Ok(patches) => patches,
            Err(dead_end) => {
                self.push_unfollowed(entry, UnfollowedStep::changing(stated_target(), dead_end));
                return;
            }
        };
        for DocumentValue { value, mark } in patches {
            let action = if let BuiltValue::List(_) = value {
                BuildAction::JsonPatch(JsonPatch {
                    target: stated_target(),
                    operations: value,
                    file,
                })
            } else {
                let address = file.map(|input| Address { input, mark });
                BuildAction::MergePatch(MergePatch::new(value, entry.value, address))
            };
            self.push(entry, action);
        }
    }

    /// Reads an entry that is a replacement, or has the `path` of a file with some.
    pub(super) fn read_replacements(&mut self, entry: LayerEntry<'_>) {
        let Some(path) = entry.value.text("path") else {
            self.push_replacements(entry);
            return;
        };
        match self.load(self.folder, YamlSource::File(path), entry.by) {
            Ok(documents) => {
                for document in &documents {
                    self.push_replacements(entry.leading_to(&document.value));
                }
            }
            Err(dead_end) => self.push_opaque(entry, dead_end),
        }
    }

    /// `entry` is one replacement, or a list of them.
    fn push_replacements(&mut self, entry: LayerEntry<'_>) {
        let replacements = match entry.value {
            BuiltValue::List(items) => items.as_slice(),
            single => std::slice::from_ref(single),
        };
        for replacement in replacements {
            self.push(entry, BuildAction::Replace(Replacement::new(replacement)));
        }
    }

    pub(super) fn read_replicas(&mut self, entry: LayerEntry<'_>) {
        let selection = BuiltValue::from_iter([("name", entry.value.field("name").clone())]);
        let target = PatchTarget::selecting(&selection);
        let count = entry.value.field("count").clone();
        self.push(entry, BuildAction::SetReplicas { target, count });
    }
}
