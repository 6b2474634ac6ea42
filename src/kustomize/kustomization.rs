//! The kustomizations of a release, each as a list of steps.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde_json::Value;

use super::files::{self, Fields, Files, is_kustomization};
use super::reading::Reader;
use super::step::Step;
use crate::diagnostic::Source;
use crate::k8s::{KUSTOMIZE_GROUP, group_of};
use crate::release::{Destination, Release};

pub struct Kustomization {
    pub is_component: bool,
    /// In the order in which kustomize takes them.
    pub steps: Vec<Step>,
}

#[derive(Default)]
pub struct Kustomizations {
    pub(super) by_input: HashMap<usize, Kustomization>,
    /// `openapi` replaces the schemas by which kustomize merges lists.
    pub(super) has_own_schema: bool,
    patches: HashSet<usize>,
}

/// Its real folder and its content. kustomize builds nothing from one that is unreadable.
fn read(source: &Source) -> Option<(PathBuf, Value)> {
    let path = source.path.as_deref().filter(|path| source.is_found && is_kustomization(path))?;
    let (_, body) = files::values(&source.bytes)?.into_iter().next()?;
    // Flux has a resource of the same name, which often lies in such a file.
    let is_for_kustomize = body.text("apiVersion").is_none_or(|version| group_of(version) == KUSTOMIZE_GROUP);
    Some((std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?, body)).filter(|_| is_for_kustomize)
}

impl Kustomizations {
    /// There are none unless a walk found them, and each file stays where it lies.
    pub fn of(release: &Release<'_>, _real_path: &dyn Fn(&std::path::Path) -> Option<PathBuf>) -> Self {
        let sources = if release.destination == Destination::Files { &release.sources[..release.targets] } else { &[] };
        let found: Vec<_> = sources.iter().enumerate().filter_map(|(input, file)| Some((input, read(file)?))).collect();
        let mut all = Self::default();
        if found.is_empty() {
            return all;
        }
        let files = Files::new(sources);
        let folders = found.iter().map(|(input, (folder, _))| (folder.as_path(), *input)).collect();
        for (input, (folder, body)) in &found {
            let reader =
                Reader { files: &files, folders: &folders, folder, patches: &mut all.patches, steps: Vec::new() };
            let is_component = body.text("kind") == Some("Component");
            all.by_input.insert(*input, Kustomization { is_component, steps: reader.read(body) });
            all.has_own_schema |= body.field("openapi").text("path").is_some();
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        self.by_input.is_empty()
    }

    /// Whether the input of this index only says how to change other resources.
    pub fn is_patch(&self, input: usize) -> bool {
        self.patches.contains(&input)
    }
}
