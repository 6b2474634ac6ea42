//! Follows the paths in a kustomization.

use std::path::Path;

use super::KustomizationReader;
use crate::repository::kustomize::documents::{self, DocumentValue};
use crate::repository::kustomize::file_tree::Referent;
use crate::stream::InputId;

const REMOTE_PREFIXES: [&str; 5] = ["git@", "git::", "github.com", "gitlab.com", "bitbucket.org"];

/// Where the YAML of a patch or a plugin's config is.
#[derive(Clone, Copy)]
pub enum YamlSource<'t> {
    Inline(&'t str),
    File(&'t str),
}

impl<'t> YamlSource<'t> {
    /// For a field that takes either.
    pub fn guess(text: &'t str) -> Self {
        if text.contains('\n') || text.starts_with('{') {
            Self::Inline(text)
        } else {
            Self::File(text)
        }
    }
}

pub fn is_remote(path: &str) -> bool {
    let mut prefixes = REMOTE_PREFIXES.iter();
    path.contains("://") || prefixes.any(|prefix| path.starts_with(prefix))
}

impl KustomizationReader<'_, '_> {
    pub(super) fn find(&self, folder: &Path, path: &str) -> Option<Referent> {
        if is_remote(path) {
            return None;
        }
        self.tree.find(folder, path)
    }

    pub(super) fn find_file(&self, folder: &Path, path: &str) -> Option<InputId> {
        match self.find(folder, path)? {
            Referent::File(input) => Some(input),
            Referent::Kustomization(_) => None,
        }
    }

    /// `None` if the file is missing, or the YAML does not parse.
    pub(super) fn load(
        &self,
        folder: &Path,
        source: YamlSource<'_>,
        by: InputId,
    ) -> Option<Vec<DocumentValue>> {
        match source {
            YamlSource::Inline(text) => documents::of_text(text, by),
            YamlSource::File(path) => {
                documents::of_input(self.tree.files, self.find_file(folder, path)?)
            }
        }
    }
}
