//! One folder as Flux or Argo CD builds it.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::repository::kustomize::file_tree::FileTree;
use crate::repository::kustomize::layer::Layer;
use crate::repository::kustomize::steps::BuildStep;
use crate::repository::kustomize::value::BuiltValue;
use crate::stream::InputId;

pub struct DeployedFolder {
    pub folder: PathBuf,
    /// The file that names the folder.
    pub by: InputId,
    /// What the tool adds to the folder's kustomization, in the form of one.
    pub edits: Vec<Layer>,
    pub combine_images: CombineImages,
    /// If the folder has no kustomization, whether the files in its subfolders count too.
    pub is_recursive: bool,
    /// What happens after kustomize.
    pub last_steps: Vec<BuildStep>,
}

/// Makes one entry of `images` from the folder's own, which is null if it has none of that name, and the tool's.
pub type CombineImages = fn(own: &BuiltValue, edit: &BuiltValue) -> BuiltValue;

impl DeployedFolder {
    /// Whether it builds anything else than kustomize alone would.
    pub fn changes_the_build(&self) -> bool {
        let has_fields = |edit: &Layer| edit.fields.entries().len() > 0;
        self.edits.iter().any(has_fields) || !self.last_steps.is_empty()
    }

    /// The folder's kustomization, or else one that lists its files, and then the edits to it.
    pub fn layers(&self, tree: &FileTree<'_, '_>) -> Vec<Layer> {
        let mut own = match tree.kustomization_in(&self.folder) {
            Some(id) => tree.kustomizations[id].layer.clone(),
            None => self.implied_kustomization(tree),
        };
        let mut layers = self.edits.clone();
        for edit in &mut layers {
            self.take_over_images(&mut own, edit);
        }
        layers.insert(0, own);
        layers
    }

    /// Moves each entry of `images` that `edit` also has out of `own`, and combines the two in `edit`.
    fn take_over_images(&self, own: &mut Layer, edit: &mut Layer) {
        let mut own_images = own.fields.field("images").items().to_vec();
        let mut combined = Vec::new();
        for entry in edit.fields.field("images").items() {
            let has_same_name = |own: &BuiltValue| own.text("name") == entry.text("name");
            let own_entry = match own_images.iter().position(has_same_name) {
                Some(index) => own_images.remove(index),
                None => BuiltValue::Null,
            };
            combined.push((self.combine_images)(&own_entry, entry));
        }
        own.fields.set("images", BuiltValue::list(own_images));
        edit.fields.set("images", BuiltValue::list(combined));
    }

    /// Lists the folder's files, and each subfolder that has a kustomization in place of the files in it.
    fn implied_kustomization(&self, tree: &FileTree<'_, '_>) -> Layer {
        let mut resources = IndexSet::new();
        for (path, input) in tree.files_below(&self.folder) {
            if !self.is_recursive && path.parent() != Some(&self.folder) {
                continue;
            }
            let subfolders = path.ancestors().take_while(|above| *above != self.folder);
            let outermost_base = subfolders
                .filter(|subfolder| tree.kustomization_in(subfolder).is_some())
                .last();
            if let Some(base) = outermost_base {
                resources.insert(base);
            } else if tree.files.sources[input].chart.is_none() {
                resources.insert(path);
            }
        }
        let paths = resources.iter().map(|path| path.to_string_lossy());
        let resources = BuiltValue::list(paths.map(|path| BuiltValue::from(&*path)));
        Layer {
            fields: BuiltValue::from_iter([("resources", resources)]),
            by: self.by,
        }
    }
}

/// The folder that `path`, in the input `by`, names from the root of the repository.
/// Without git, any folder above the input may be that root.
pub fn find_folder(tree: &FileTree<'_, '_>, by: InputId, path: &str) -> Option<PathBuf> {
    let source = tree.files.sources[by];
    let is_possible_root = |folder: &&Path| match &source.work_tree {
        Some(work_tree) => work_tree == folder,
        None => true,
    };
    let above = source.real_path.as_ref()?.ancestors().skip(1);
    for root in above.filter(is_possible_root) {
        let Some(folder) = tree.real_path(root, path.trim_start_matches('/')) else {
            continue;
        };
        // A path that is just the root usually means another repository.
        let is_ours = if folder == root {
            tree.kustomization_in(&folder).is_some()
        } else {
            tree.files_below(&folder).next().is_some()
        };
        if is_ours {
            return Some(folder);
        }
    }
    None
}

/// The `path` of a Flux Kustomization's `spec`, or of an Application's source. It may be empty.
pub fn stated_path(holder: &BuiltValue) -> Option<&str> {
    holder.get("path")?.as_before().scalar()
}
