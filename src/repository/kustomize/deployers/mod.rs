//! The folders that Flux and Argo CD build, and how they edit a folder's kustomization first.
//!
//! A deployer is a Flux Kustomization or an Argo CD Application or ApplicationSet.

mod application;
mod argo;
mod argo_edits;
mod flux;
mod folder;
mod objects;

use std::collections::HashMap;

use super::file_tree::FileTree;
use crate::input::Address;
use crate::run::account::UnbuiltSource;
pub use folder::DeployedFolder;
pub use objects::{DeployerObject, WrittenDeployers};

pub fn deployed_folders(
    tree: &FileTree<'_, '_>,
    objects: &[DeployerObject],
) -> Vec<DeployedFolder> {
    let mut folders = Vec::new();
    let mut applications = Vec::new();
    for object in objects {
        if !object.is_of_flux() {
            applications.push(object);
        } else if let Some(folder) = flux::deployed_folder(tree, object) {
            folders.push(folder);
        }
    }
    folders.extend(argo::deployed_folders(tree, &applications));
    folders
}

/// For each deployer, the first source of any of its variants that is not among `deployed_folders`.
pub fn unbuilt_sources(
    tree: &FileTree<'_, '_>,
    objects: &[DeployerObject],
) -> HashMap<Address, Option<UnbuiltSource>> {
    let overrides = argo::read_overrides(tree);
    let mut sources = HashMap::new();
    for object in objects {
        let unbuilt = sources.entry(object.address).or_insert(None);
        if unbuilt.is_some() {
            continue;
        }
        *unbuilt = if object.is_of_flux() {
            flux::unbuilt_source(tree, object)
        } else {
            argo::unbuilt_source(tree, &overrides, object)
        };
    }
    sources
}
