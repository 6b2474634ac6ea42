//! One folder as Flux or Argo CD builds it.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::input::{Address, InputId};
use crate::repository::kustomize::file_tree::FileTree;
use crate::repository::kustomize::layer::Layer;
use crate::repository::kustomize::steps::BuildStep;
use crate::repository::kustomize::value::BuiltValue;

pub struct DeployedFolder {
    pub folder: PathBuf,
    /// The object that names the folder.
    pub named_at: Address,
    /// What the tool adds to the folder's kustomization, in the form of one.
    pub edits: Vec<Layer>,
    pub edit_images: EditImages,
    /// If the folder has no kustomization, whether the files in its subfolders count too.
    pub is_recursive: bool,
    /// The object that names the folder is itself in a build that is too large to follow.
    pub is_too_large: bool,
    /// What happens after kustomize.
    pub last_steps: Vec<BuildStep>,
}

/// Puts one of the tool's entries among the folder's own `images`.
pub type EditImages = fn(images: &mut Vec<ImagesEntry>, edit: ImagesEntry);

pub struct ImagesEntry {
    pub value: BuiltValue,
    pub written_at: Address,
}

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
        let mut images = take_images(&mut own);
        let mut layers = vec![own];
        for mut edit in self.edits.iter().cloned() {
            for entry in take_images(&mut edit) {
                (self.edit_images)(&mut images, entry);
            }
            layers.push(edit);
        }
        // Each entry becomes a layer, which keeps both its place in the order and the file that states it.
        for ImagesEntry { value, written_at } in images {
            let fields = BuiltValue::from_iter([("images", BuiltValue::list([value]))]);
            layers.push(Layer::new(fields, written_at));
        }
        layers
    }

    /// Lists the folder's files, and each subfolder that has a kustomization in place of the files in it.
    fn implied_kustomization(&self, tree: &FileTree<'_, '_>) -> Layer {
        let mut resources = IndexSet::new();
        // What could not be read is listed too, so that it is reported like any entry that leads nowhere.
        let unread = tree.unread_below(&self.folder).map(|path| (path, None));
        let read = tree
            .files_below(&self.folder)
            .map(|(path, input)| (path, Some(input)));
        for (path, input) in read.chain(unread) {
            if !self.is_recursive && path.parent() != Some(&self.folder) {
                continue;
            }
            let is_chart_template =
                input.is_some_and(|input| tree.files.sources[input].chart.is_some());
            let subfolders = path.ancestors().take_while(|above| *above != self.folder);
            let outermost_base = subfolders
                .filter(|subfolder| tree.kustomization_in(subfolder).is_some())
                .last();
            if let Some(base) = outermost_base {
                resources.insert(base);
            } else if !is_chart_template {
                resources.insert(path);
            }
        }
        let entries = resources.iter().map(|path| {
            let relative = path.strip_prefix(&self.folder).unwrap_or(path);
            BuiltValue::from(&*relative.to_string_lossy())
        });
        let fields = BuiltValue::from_iter([("resources", BuiltValue::list(entries))]);
        Layer::new(fields, self.named_at)
    }
}

impl ImagesEntry {
    pub fn name(&self) -> Option<&str> {
        self.value.text("name")
    }
}

/// Moves the entries of `images` out of `layer`.
fn take_images(layer: &mut Layer) -> Vec<ImagesEntry> {
    let written_at = Address {
        input: layer.by,
        mark: layer.mark,
    };
    let values = layer.fields.field("images").items().iter().cloned();
    let entries: Vec<_> = values
        .map(|value| ImagesEntry { value, written_at })
        .collect();
    if !entries.is_empty() {
        layer.fields = layer
            .fields
            .with_keys(|key| !key.eq_ignore_ascii_case("images"));
    }
    entries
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

/// Whether a path is not known until Flux or an ApplicationSet fills it in.
pub fn is_templated(path: &BuiltValue) -> bool {
    let text = path.scalar().unwrap_or_default();
    path.doubt().is_some() || text.contains("${") || text.contains("{{")
}
