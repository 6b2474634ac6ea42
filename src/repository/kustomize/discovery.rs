//! Reads all the kustomizations among the inputs and their context, and links them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::deployers::{self, DeployedFolder, DeployerObject, WrittenDeployers};
use super::file_tree::FileTree;
use super::ids::{KustomizationId, PerKustomization};
use super::kustomizations::{Kustomization, KustomizationUse, Kustomizations};
use super::reader::{FileUses, read_steps};
use super::sizes;
use super::steps::{BuildAction, Schemas};
use crate::repository::files::{FileRole, RepositoryFiles};

/// How many levels of Flux Kustomizations or Applications that patch other such objects are followed.
const MAX_DEPLOYER_LEVELS: usize = 4;

/// What becomes of an overlay whose folder the user named, if another kustomization includes it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NamedOverlays {
    /// It also has a build of its own, since `prod` may be deployed beside the `prod-eu` that includes it.
    AreBuilds,
    /// It is only a part of the other, so that an edit does not depend on which paths are named.
    MayBeParts,
}

impl Kustomizations {
    /// `real_path` resolves the links in a path that exists.
    pub fn of(
        files: &RepositoryFiles<'_>,
        named_overlays: NamedOverlays,
        real_path: &dyn Fn(&Path) -> Option<PathBuf>,
    ) -> Self {
        let tree = FileTree::new(files, real_path);

        // The objects of Flux and Argo CD are themselves built, and may be patched on the way by other such objects.
        let written = WrittenDeployers::find(&tree);
        let mut objects = written.as_written();
        let mut kustomizations = read_all(&tree, &objects, named_overlays);
        for level in 0..=MAX_DEPLOYER_LEVELS {
            let mut built = written.as_built(&kustomizations);
            if built == objects {
                break;
            }
            if level == MAX_DEPLOYER_LEVELS {
                // Whatever still changes is not known.
                for object in &mut built {
                    object.is_too_large |= !objects.contains(object);
                }
            }
            objects = built;
            kustomizations = read_all(&tree, &objects, named_overlays);
        }
        kustomizations.deployer_sources = deployers::unbuilt_sources(&tree, &objects);
        kustomizations
    }
}

/// The kustomizations in files keep the ids that `tree` gave them. The folders that `objects` deploy come after.
fn read_all(
    tree: &FileTree<'_, '_>,
    objects: &[DeployerObject],
    named_overlays: NamedOverlays,
) -> Kustomizations {
    let mut uses = FileUses::default();
    let mut all = PerKustomization::default();
    for file in tree.kustomizations.values() {
        let layers = std::slice::from_ref(&file.layer);
        let steps = read_steps(tree, file.folder, layers, &mut uses);
        let mut kustomization = Kustomization::new(file.layer.by, steps);
        kustomization.own_file = Some(file.layer.by);
        kustomization.is_component = file.layer.fields.text("kind") == Some("Component");
        all.push(kustomization);
    }
    add_deployed_folders(&mut all, objects, tree, &mut uses);
    for id in uses.plugin_kustomizations {
        all[id].used_as = KustomizationUse::Part;
    }
    let mut roles = uses.roles;
    for file in tree.kustomizations.values() {
        roles.insert(file.layer.by, FileRole::Kustomization);
    }

    let sizes = sizes::break_cycles_and_measure(&mut all, tree.files);
    let mut kustomizations = Kustomizations {
        all,
        roles,
        schemas: schemas_of(tree),
        invalid_files: tree.invalid_kustomizations.values().copied().collect(),
        ..Kustomizations::default()
    };
    link(&mut kustomizations);
    if named_overlays == NamedOverlays::AreBuilds {
        make_roots_of_named_overlays(&mut kustomizations.all, tree);
    }
    sizes::mark_too_large(&mut kustomizations.all, &sizes);
    kustomizations
}

fn add_deployed_folders(
    all: &mut PerKustomization<Kustomization>,
    objects: &[DeployerObject],
    tree: &FileTree<'_, '_>,
    uses: &mut FileUses,
) {
    let mut steps_read = 0;
    // One build that is too large makes all of a folder's resources unknown, so a second need not be read.
    let mut too_large = HashMap::<PathBuf, KustomizationId>::new();
    for deployed in deployers::deployed_folders(tree, objects) {
        if let Some(&id) = too_large.get(&deployed.folder) {
            all[id].deployed_by.push(deployed.named_at.input);
            continue;
        }
        let folder = deployed.folder.clone();
        let is_too_large = deployed.is_too_large || steps_read > sizes::MAX_DEPLOYED_STEPS;
        let id = add_deployed_folder(all, deployed, tree, uses);
        steps_read += all[id].steps.len();
        if is_too_large {
            all[id].used_as = KustomizationUse::TooLarge;
            too_large.insert(folder, id);
        }
    }
}

fn add_deployed_folder(
    all: &mut PerKustomization<Kustomization>,
    deployed: DeployedFolder,
    tree: &FileTree<'_, '_>,
    uses: &mut FileUses,
) -> KustomizationId {
    let by = deployed.named_at.input;
    let steps = read_steps(tree, &deployed.folder, &deployed.layers(tree), uses);
    let mut kustomization = Kustomization::new(by, steps);
    kustomization.deployed_by.push(by);
    if let Some(own) = tree.kustomization_in(&deployed.folder) {
        kustomization.own_file = all[own].own_file;
        if deployed.changes_the_build() || deployed.is_too_large {
            all[own].used_as = KustomizationUse::Superseded { by };
        } else {
            // The two builds are alike, so the new one takes the place and the name of the folder's own.
            all[own].used_as = KustomizationUse::Part;
            kustomization.input = all[own].input;
        }
    }
    kustomization.steps.extend(deployed.last_steps);
    all.push(kustomization)
}

/// Fills in which kustomizations use each file and each kustomization.
fn link(kustomizations: &mut Kustomizations) {
    let Kustomizations { all, users, .. } = kustomizations;
    for parent in all.ids() {
        let mut children = Vec::new();
        for step in &all[parent].steps {
            if let Some(child) = step.action.included() {
                children.push(child);
            }
            if let Some(input) = step.action.used_input() {
                users.entry(input).or_default().push(parent);
            }
        }
        for child in children {
            all[child].parents.push(parent);
            all[child].used_as = KustomizationUse::Part;
        }
    }
}

fn make_roots_of_named_overlays(
    all: &mut PerKustomization<Kustomization>,
    tree: &FileTree<'_, '_>,
) {
    for folder in &tree.files.named_folders {
        let Some(id) = tree.kustomization_in(folder) else {
            continue;
        };
        // The build of a folder that Flux or Argo CD deploys is a root already.
        let has_deployer = all
            .values()
            .any(|other| other.own_file == all[id].own_file && !other.deployed_by.is_empty());
        if !has_deployer && !all[id].parents.is_empty() && is_overlay(&all[id], folder, tree) {
            all[id].used_as = KustomizationUse::Root;
        }
    }
}

/// An overlay has a base outside its own `folder`. A base may gather its subfolders, and is still no overlay.
fn is_overlay(kustomization: &Kustomization, folder: &Path, tree: &FileTree<'_, '_>) -> bool {
    if kustomization.is_component {
        return false;
    }
    kustomization.steps.iter().any(|step| match step.action {
        BuildAction::AddBase(base) => !tree.kustomizations[base].folder.starts_with(folder),
        _ => false,
    })
}

/// One `openapi` anywhere counts for every build, which can only add doubt.
fn schemas_of(tree: &FileTree<'_, '_>) -> Schemas {
    for file in tree.kustomizations.values() {
        if file.layer.fields.field("openapi").text("path").is_some() {
            return Schemas::Custom;
        }
    }
    Schemas::BuiltIn
}
