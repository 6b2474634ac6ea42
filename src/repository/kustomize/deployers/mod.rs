//! The folders that Flux and Argo CD build, and how they edit a folder's kustomization first.
//!
//! A deployer is a Flux Kustomization or an Argo CD Application.

mod argo;
mod flux;
mod folder;
mod objects;

use super::file_tree::FileTree;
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
