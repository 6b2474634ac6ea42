//! The inputs by their paths, so that the files and folders that a kustomization names can be found.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::documents;
use super::ids::{KustomizationId, PerKustomization};
use super::layer::Layer;
use crate::files::argument::is_kustomization;
use crate::k8s::{KUSTOMIZE_GROUP, group_of};
use crate::repository::files::RepositoryFiles;
use crate::stream::InputId;

/// Every path here is real, since a kustomization may reach a file through a link.
pub struct FileTree<'a, 'r> {
    pub files: &'a RepositoryFiles<'r>,
    /// In the order of their folders, so that no result depends on which of them are targets.
    pub kustomizations: PerKustomization<KustomizationFile<'r>>,
    by_path: BTreeMap<&'r Path, InputId>,
    folders: HashMap<&'r Path, KustomizationId>,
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
        for (input, source) in files.sources.iter().enumerate() {
            let Some(path) = source.real_path.as_deref() else {
                continue;
            };
            by_path.push((path, input));
            if let Some(file) = KustomizationFile::read(files, input, path) {
                kustomizations.push(file);
            }
        }
        kustomizations.sort_by_key(|file| file.folder);
        let kustomizations = PerKustomization::from_iter(kustomizations);
        let folders = kustomizations.iter().map(|(id, file)| (file.folder, id));
        Self {
            files,
            by_path: by_path.into_iter().collect(),
            folders: folders.collect(),
            kustomizations,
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

    /// The inputs at any depth below `folder`, in the order of their paths.
    pub fn files_below(&self, folder: &Path) -> impl Iterator<Item = (&'r Path, InputId)> {
        let from_folder_on = (Bound::Included(folder), Bound::Unbounded);
        self.by_path
            .range::<Path, _>(from_folder_on)
            .take_while(move |(path, _)| path.starts_with(folder))
            .map(|(path, input)| (*path, *input))
    }
}

impl<'r> KustomizationFile<'r> {
    /// `None` for any other file, and for one that is unreadable, from which kustomize builds nothing.
    fn read(files: &RepositoryFiles<'_>, input: InputId, path: &'r Path) -> Option<Self> {
        if !is_kustomization(path) {
            return None;
        }
        let fields = documents::first_of_input(files, input)?.value;
        // Flux has a resource of the same name, which often lies in such a file.
        if let Some(version) = fields.text("apiVersion")
            && group_of(version) != KUSTOMIZE_GROUP
        {
            return None;
        }
        Some(Self {
            folder: path.parent()?,
            layer: Layer { fields, by: input },
        })
    }
}
