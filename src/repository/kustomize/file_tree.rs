//! The inputs by their paths, so that the files and folders that a kustomization names can be found.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::documents;
use super::ids::{KustomizationId, PerKustomization};
use super::layer::Layer;
use super::value::BuiltValue;
use crate::files::argument::is_kustomization;
use crate::input::{InputId, with_ids};
use crate::k8s::{KUSTOMIZE_GROUP, group_of};
use crate::repository::files::RepositoryFiles;

/// Every path here is real, since a kustomization may reach a file through a link.
pub struct FileTree<'a, 'r> {
    pub files: &'a RepositoryFiles<'r>,
    /// In the order of their folders, so that no result depends on which of them are targets.
    pub kustomizations: PerKustomization<KustomizationFile<'r>>,
    /// The kustomizations' files from which kustomize builds nothing, by their folders.
    pub invalid_kustomizations: BTreeMap<&'r Path, InputId>,
    by_path: BTreeMap<&'r Path, InputId>,
    folders: HashMap<&'r Path, KustomizationId>,
    /// The files and folders that the search for context met and could not read.
    unread: BTreeSet<&'a Path>,
    resolve_links: &'a dyn Fn(&Path) -> Option<PathBuf>,
}

pub struct KustomizationFile<'r> {
    pub folder: &'r Path,
    pub layer: Layer,
}

/// What a path in a kustomization leads to.
pub enum Referent {
    File(InputId),
    Kustomization(KustomizationId),
}

impl<'a, 'r> FileTree<'a, 'r> {
    pub fn new(
        files: &'a RepositoryFiles<'r>,
        resolve_links: &'a dyn Fn(&Path) -> Option<PathBuf>,
    ) -> Self {
        let mut by_path = Vec::new();
        let mut kustomizations = Vec::new();
        let mut invalid_kustomizations = BTreeMap::new();
        for (input, source) in with_ids(&files.sources) {
            let Some(path) = source.real_path.as_deref() else {
                continue;
            };
            by_path.push((path, input));
            if is_kustomization(path)
                && let Some(folder) = path.parent()
            {
                match read_kustomization(files, input) {
                    Content::Kustomization(layer) => {
                        kustomizations.push(KustomizationFile { folder, layer })
                    }
                    Content::Invalid => {
                        invalid_kustomizations.insert(folder, input);
                    }
                    Content::OtherResource => {}
                }
            }
        }
        kustomizations.sort_by_key(|file| file.folder);
        let kustomizations = PerKustomization::from_iter(kustomizations);
        let folders = kustomizations.iter().map(|(id, file)| (file.folder, id));
        Self {
            files,
            by_path: by_path.into_iter().collect(),
            folders: folders.collect(),
            unread: files.gaps.passed_by().map(|(path, _)| path).collect(),
            kustomizations,
            invalid_kustomizations,
            resolve_links,
        }
    }

    /// What `path` names within `folder`.
    pub fn find(&self, folder: &Path, path: &str) -> Option<Referent> {
        let path = self.real_path(folder, path)?;
        match self.by_path.get(&*path) {
            Some(&input) => Some(Referent::File(input)),
            None => self.kustomization_in(&path).map(Referent::Kustomization),
        }
    }

    /// `None` if nothing is there. kustomize drops each `..` before it follows links.
    pub fn real_path(&self, folder: &Path, path: &str) -> Option<PathBuf> {
        let path = path_clean::clean(folder.join(path));
        if self.by_path.contains_key(&*path) || self.folders.contains_key(&*path) {
            Some(path)
        } else {
            (self.resolve_links)(&path)
        }
    }

    pub fn kustomization_in(&self, folder: &Path) -> Option<KustomizationId> {
        self.folders.get(folder).copied()
    }

    pub fn has_invalid_kustomization(&self, folder: &Path) -> bool {
        self.invalid_kustomizations.contains_key(folder)
    }

    pub fn unread_below(&self, folder: &Path) -> impl Iterator<Item = &'a Path> {
        let from_folder_on = (Bound::Excluded(folder), Bound::Unbounded);
        self.unread
            .range::<Path, _>(from_folder_on)
            .copied()
            .take_while(move |path| path.starts_with(folder))
    }

    /// The inputs at any depth below `folder`, in the order of their paths.
    pub fn files_below(&self, folder: &Path) -> impl Iterator<Item = (&'r Path, InputId)> {
        let from_folder_on = (Bound::Included(folder), Bound::Unbounded);
        self.by_path
            .range::<Path, _>(from_folder_on)
            .take_while(move |(path, _)| path.starts_with(folder))
            .map(|(path, input)| (*path, *input))
    }
}

/// What a file with a kustomization's name holds.
enum Content {
    Kustomization(Layer),
    /// Flux's `Kustomization` often lies in such a file.
    OtherResource,
    Invalid,
}

fn read_kustomization(files: &RepositoryFiles<'_>, input: InputId) -> Content {
    let Some(document) = documents::first_of_input(files, input) else {
        return Content::Invalid;
    };
    let fields = document.value;
    if let Some(version) = fields.text("apiVersion")
        && group_of(version) != KUSTOMIZE_GROUP
    {
        // Without a `spec`, it is more likely a kustomization with a slip in its apiVersion.
        let is_slip = matches!(
            fields.text("kind"),
            None | Some("Kustomization" | "Component")
        ) && fields.get("spec").is_none();
        return if is_slip {
            Content::Invalid
        } else {
            Content::OtherResource
        };
    }
    match (documents::first_root(files, input), &fields) {
        (Some(root), BuiltValue::Map(_)) => {
            Content::Kustomization(Layer::of_file(fields, input, root))
        }
        _ => Content::Invalid,
    }
}
