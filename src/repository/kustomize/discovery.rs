//! Finds the kustomizations among the inputs and their context.

use std::path::{Path, PathBuf};

use super::deployer_objects::Deployers;
use super::kustomizations::Kustomizations;
use super::reading::Layer;
use super::repository::Repository;
use crate::files::argument::is_kustomization;
use crate::k8s::{KUSTOMIZE_GROUP, group_of};
use crate::repository::files::RepositoryFiles;

/// How deep a Flux Kustomization or an Application that patches others is followed.
const MOST_DEPLOYER_LEVELS: usize = 4;

/// Its real folder and its content. kustomize builds nothing from one that is unreadable.
fn read<'r>(repository: &Repository<'_, 'r>, input: usize) -> Option<(&'r Path, Layer)> {
    let path = repository.release.sources[input]
        .real_path
        .as_deref()
        .filter(|path| is_kustomization(path))?;
    let (_, body) = repository.values(input)?.into_iter().next()?;
    // Flux has a resource of the same name, which often lies in such a file.
    let is_for_kustomize = body
        .text("apiVersion")
        .is_none_or(|version| group_of(version) == KUSTOMIZE_GROUP);
    is_for_kustomize.then_some((path.parent()?, (body, input)))
}

impl Kustomizations {
    pub fn of(release: &RepositoryFiles<'_>, real_path: &dyn Fn(&Path) -> Option<PathBuf>) -> Self {
        let mut repository = Repository::new(release, real_path);
        let mut files: Vec<_> = (0..release.sources.len())
            .filter_map(|input| read(&repository, input))
            .collect();
        // The result must not depend on which of them are targets.
        files.sort_by_key(|(folder, _)| *folder);
        repository.folders = files
            .iter()
            .enumerate()
            .map(|(index, (folder, _))| (folder.to_path_buf(), index))
            .collect();

        // The objects of Flux and Argo CD are themselves built, and may be patched on the way by other such objects.
        let written = Deployers::in_files(&repository);
        let mut objects = written.as_written();
        let mut found = Self::with(&repository, &files, &objects);
        for _ in 0..MOST_DEPLOYER_LEVELS {
            let built = written.as_built(&found);
            if built == objects {
                break;
            }
            objects = built;
            found = Self::with(&repository, &files, &objects);
        }
        found
    }
}
