//! Reads the rest of the repository, which says what is true of the inputs and is never edited.
//!
//! A walk finds what lies above the inputs, such as an overlay that includes a named base. References lead to what lies
//! below them, such as the base of a named overlay, wherever that is.

mod gaps;
mod git_ignore;
mod references;
mod regular_file;
mod search;
mod submodules;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use glob::Pattern;

pub use self::gaps::{Absence, Gaps};
use self::search::{Ignored, Search};
use crate::diagnostic::Source;

pub struct ContextFiles {
    /// In the order of their real paths. None of them is an input.
    pub sources: Vec<Source>,
    pub gaps: Gaps,
    /// The real paths of the folders among the arguments.
    pub named_folders: BTreeSet<PathBuf>,
}

/// `arguments` are the paths that brought `inputs`.
pub fn read(inputs: &[Source], arguments: &[PathBuf], exclude: &[Pattern]) -> ContextFiles {
    let scope = SearchScope::of(inputs, arguments);
    let mut search = Search::new(inputs, Gaps::new(exclude, scope.top_folders()));

    // What the named paths need comes first, so that no large folder elsewhere can use up the limits.
    for folder in &scope.folders_of_named_files {
        search.add_own_files(folder);
    }
    search.follow_references();

    for root in &scope.roots {
        search.walk(
            root,
            Ignored::LeftOut {
                named: &scope.named,
            },
        );
    }
    search.follow_references();
    search.finish(scope.named_folders)
}

/// Where the search starts. All are real paths.
#[derive(Default)]
struct SearchScope {
    /// The named folders, and the inputs that lie in none of them.
    named: BTreeSet<PathBuf>,
    named_folders: BTreeSet<PathBuf>,
    folders_of_named_files: BTreeSet<PathBuf>,
    /// The projects that hold the inputs. Without git, the named folders and those of the named files.
    roots: BTreeSet<PathBuf>,
}

impl SearchScope {
    fn of(inputs: &[Source], arguments: &[PathBuf]) -> Self {
        let mut scope = Self::default();
        for argument in arguments {
            if argument.is_dir()
                && let Ok(folder) = argument.canonicalize()
            {
                scope.named.insert(folder.clone());
                scope.named_folders.insert(folder);
            }
        }

        let mut work_trees = BTreeSet::new();
        for input in inputs {
            let Some(path) = &input.real_path else {
                continue;
            };
            let named_folder = path
                .ancestors()
                .find(|above| scope.named_folders.contains(*above));
            let own_folder = path.parent().unwrap_or(path);
            if named_folder.is_none() {
                scope.named.insert(path.clone());
                scope.folders_of_named_files.insert(own_folder.to_owned());
            }
            if let Some(work_tree) = &input.work_tree {
                work_trees.insert(work_tree);
            } else {
                scope
                    .roots
                    .insert(named_folder.unwrap_or(own_folder).to_owned());
            }
        }
        for work_tree in work_trees {
            let project = submodules::project_of(work_tree);
            scope.roots.insert(project.to_owned());
        }
        scope
    }

    /// The folders that the run is about, and those that lead to them. No pattern excludes one of these.
    fn top_folders(&self) -> BTreeSet<PathBuf> {
        let mut folders = self.named_folders.clone();
        for root in &self.roots {
            folders.extend(root.ancestors().map(Path::to_owned));
        }
        folders
    }
}
