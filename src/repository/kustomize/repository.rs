//! Finds the files and folders that a kustomization names, and reads them as values.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::value::{BuiltValue, IMAGE_POLICY};
use crate::diagnostic::Source;
use crate::k8s::{self, Found};
use crate::repository::files::RepositoryFiles;
use crate::yaml::{self, Mark, Node};

/// What `BuiltValue::of` needs to know about the input of this index.
pub fn watched(source: &Source, input: usize) -> Option<(&[u8], usize)> {
    memchr::memmem::find(&source.bytes, IMAGE_POLICY).map(|_| (&*source.bytes, input))
}

pub struct Repository<'a, 'r> {
    pub release: &'a RepositoryFiles<'r>,
    /// The inputs by their real paths, since a kustomization may reach one through a link.
    files: BTreeMap<&'r Path, usize>,
    /// The index of each folder's kustomization.
    pub folders: HashMap<PathBuf, usize>,
    real_path: &'a dyn Fn(&Path) -> Option<PathBuf>,
}

pub enum Named {
    File(usize),
    Kustomization(usize),
}

impl<'a, 'r> Repository<'a, 'r> {
    pub fn new(
        release: &'a RepositoryFiles<'r>,
        real_path: &'a dyn Fn(&Path) -> Option<PathBuf>,
    ) -> Self {
        let real =
            |(input, source): (usize, &&'r Source)| Some((source.real_path.as_deref()?, input));
        Self {
            release,
            files: release
                .sources
                .iter()
                .enumerate()
                .filter_map(real)
                .collect(),
            folders: HashMap::new(),
            real_path,
        }
    }

    /// kustomize drops each `..` before it follows links.
    pub fn real_path(&self, folder: &Path, path: &str) -> Option<PathBuf> {
        let path = path_clean::clean(folder.join(path));
        if self.files.contains_key(&*path) || self.folders.contains_key(&path) {
            Some(path)
        } else {
            (self.real_path)(&path)
        }
    }

    /// What `path` names within `folder`.
    pub fn find(&self, folder: &Path, path: &str) -> Option<Named> {
        let path = self.real_path(folder, path)?;
        self.files.get(&*path).copied().map(Named::File).or(self
            .folders
            .get(&path)
            .copied()
            .map(Named::Kustomization))
    }

    /// The inputs at any depth below `folder`, in order.
    pub fn below(&self, folder: &Path) -> impl Iterator<Item = (&'r Path, usize)> {
        let from = self.files.range::<Path, _>((
            std::ops::Bound::Included(folder),
            std::ops::Bound::Unbounded,
        ));
        from.take_while(move |(path, _)| path.starts_with(folder))
            .map(|(path, input)| (*path, *input))
    }

    /// Each document of an input, or each item if it is a `List`, with its place. `None` if any is unreadable.
    pub fn values(&self, input: usize) -> Option<Vec<(Mark, BuiltValue)>> {
        let (watched, mut values) = (watched(self.release.sources[input], input), Vec::new());
        for entry in self.release.entries_of(input) {
            values.extend(
                entry
                    .document()
                    .ok()?
                    .root()
                    .into_iter()
                    .flat_map(|root| values_in(root, watched)),
            );
        }
        Some(values)
    }

    /// The resources of an input whose group and kind are `wanted`.
    pub fn resources(
        &self,
        input: usize,
        wanted: impl Fn(&str, &str) -> bool,
    ) -> Vec<(Mark, BuiltValue)> {
        let entries = self.release.entries_of(input).iter().filter(|entry| {
            entry
                .plain_type()
                .is_none_or(|(group, kind)| wanted(group, kind))
        });
        let roots = entries.filter_map(|entry| entry.document().ok()?.root());
        let values =
            roots.flat_map(|root| values_in(root, watched(self.release.sources[input], input)));
        let is_wanted = |value: &BuiltValue| {
            wanted(
                k8s::group_of(value.text("apiVersion").unwrap_or_default()),
                value.text("kind").unwrap_or_default(),
            )
        };
        values.filter(|(_, value)| is_wanted(value)).collect()
    }
}

/// Like `Repository::values`, for text within a kustomization.
pub fn inline_values(text: &str, input: usize) -> Option<Vec<(Mark, BuiltValue)>> {
    let mut values = Vec::new();
    for chunk in yaml::split(text.as_bytes()) {
        values.extend(
            chunk
                .parse()
                .ok()?
                .root()
                .into_iter()
                .flat_map(|root| values_in(root, Some((text.as_bytes(), input)))),
        );
    }
    Some(values)
}

fn values_in(root: Node<'_>, watched: Option<(&[u8], usize)>) -> Vec<(Mark, BuiltValue)> {
    let node = |found| {
        if let Found::Resource(resource) = found {
            resource.node
        } else {
            root
        }
    };
    k8s::find_resources(root)
        .into_iter()
        .map(node)
        .map(|node| (node.mark(), BuiltValue::of(node, watched)))
        .collect()
}
