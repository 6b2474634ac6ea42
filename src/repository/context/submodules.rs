//! Reads `.gitmodules`, which says which folders are git submodules.

use std::path::Path;

use super::regular_file;

/// The outermost work tree of which this one is a submodule, or else this one.
pub fn project_of(work_tree: &Path) -> &Path {
    let mut project = work_tree;
    for above in work_tree.ancestors().skip(1) {
        if has_submodule(above, project) {
            project = above;
        }
    }
    project
}

pub fn is_submodule(folder: &Path) -> bool {
    project_of(folder) != folder
}

fn has_submodule(project: &Path, folder: &Path) -> bool {
    let Ok(bytes) = regular_file::read(&project.join(".gitmodules")) else {
        return false;
    };
    for line in String::from_utf8_lossy(&bytes).lines() {
        if let Some((key, value)) = line.split_once('=')
            && key.trim() == "path"
            && project.join(value.trim().trim_matches('"')) == folder
        {
            return true;
        }
    }
    false
}
