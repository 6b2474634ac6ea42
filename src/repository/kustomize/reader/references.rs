//! Follows the paths in a kustomization. Each leads to something, or to a `DeadEnd` that says why not.

use std::path::Path;

use super::KustomizationReader;
use crate::input::InputId;
use crate::repository::kustomize::documents::{self, DocumentValue};
use crate::repository::kustomize::file_tree::Referent;
use crate::repository::kustomize::steps::{DeadEnd, UnfollowedCause};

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

impl KustomizationReader<'_, '_> {
    /// A local file comes first, since a name such as `github.com.yaml` only looks remote.
    pub(super) fn find(&self, folder: &Path, path: &str) -> Result<Referent, DeadEnd> {
        if path.is_empty() {
            let cause = UnfollowedCause::InvalidKustomization;
            return Err(DeadEnd::new(cause, "an entry that is no path"));
        }
        if let Some(referent) = self.tree.find(folder, path) {
            return Ok(referent);
        }
        let cause = match self.tree.real_path(folder, path) {
            Some(real) if self.tree.has_invalid_kustomization(&real) => {
                UnfollowedCause::InvalidKustomization
            }
            Some(_) => UnfollowedCause::Unreadable,
            None if looks_remote(path) => {
                return Err(DeadEnd::new(UnfollowedCause::RemoteBase, path));
            }
            None => UnfollowedCause::Missing,
        };
        Err(local_dead_end(cause, folder, path))
    }

    pub(super) fn find_file(&self, folder: &Path, path: &str) -> Result<InputId, DeadEnd> {
        match self.find(folder, path)? {
            Referent::File(input) => Ok(input),
            Referent::Kustomization(_) => {
                Err(local_dead_end(UnfollowedCause::InvalidFile, folder, path))
            }
        }
    }

    pub(super) fn load(
        &self,
        folder: &Path,
        source: YamlSource<'_>,
        by: InputId,
    ) -> Result<Vec<DocumentValue>, DeadEnd> {
        let cause = UnfollowedCause::InvalidFile;
        match source {
            // The text itself stays out of messages, since it may be a Secret's.
            YamlSource::Inline(text) => {
                documents::of_text(text, by).ok_or_else(|| DeadEnd::new(cause, "the inline text"))
            }
            YamlSource::File(path) => {
                let input = self.find_file(folder, path)?;
                if self.tree.files.has_ytt_code(input) {
                    return Err(local_dead_end(cause, folder, path));
                }
                documents::of_input(self.tree.files, input)
                    .ok_or_else(|| local_dead_end(cause, folder, path))
            }
        }
    }
}

pub fn local_dead_end(cause: UnfollowedCause, folder: &Path, path: &str) -> DeadEnd {
    DeadEnd {
        path: Some(path_clean::clean(folder.join(path))),
        ..DeadEnd::new(cause, path)
    }
}

fn looks_remote(path: &str) -> bool {
    let mut prefixes = REMOTE_PREFIXES.iter();
    path.contains("://") || prefixes.any(|prefix| path.starts_with(prefix))
}
