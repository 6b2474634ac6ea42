//! Finds out where a file lies: its real path, its git work tree and its Helm chart.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::diagnostic::Source;

/// On Windows a real path starts with `\\?\`, and `current_dir` does not.
static WORKING_FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| fs::canonicalize(".").ok());

/// It looks at each folder only once.
#[derive(Default)]
pub struct Locator {
    work_trees: HashMap<PathBuf, Option<PathBuf>>,
}

impl Locator {
    pub fn locate(&mut self, source: &mut Source) {
        let Some(path) = &source.path else {
            return;
        };
        if source.real_path.is_none() {
            source.real_path = fs::canonicalize(path).ok();
        }
        let Some(real_path) = &source.real_path else {
            return;
        };
        source.work_tree = real_path.parent().and_then(|folder| self.work_tree(folder));
        source.chart = chart_of(real_path);
    }

    /// The root of the git work tree that holds `folder`, which is absolute.
    pub fn work_tree(&mut self, folder: &Path) -> Option<PathBuf> {
        if let Some(known) = self.work_trees.get(folder) {
            return known.clone();
        }
        let root = if folder.join(".git").exists() {
            Some(folder.to_owned())
        } else {
            self.work_tree(folder.parent()?)
        };
        self.work_trees.insert(folder.to_owned(), root.clone());
        root
    }
}

/// The folder of the chart among whose templates a file lies.
fn chart_of(real_path: &Path) -> Option<String> {
    for folder in real_path.ancestors() {
        if folder.ends_with("templates")
            && let Some(chart) = folder.parent()
            && chart.join("Chart.yaml").is_file()
        {
            return Some(shown(chart));
        }
    }
    None
}

/// A real path as messages give it, which is from the working folder.
pub fn shown(real_path: &Path) -> String {
    let path = relative(real_path).unwrap_or_else(|| real_path.to_owned());
    if path.as_os_str().is_empty() {
        ".".to_owned()
    } else {
        path.display().to_string()
    }
}

fn relative(real_path: &Path) -> Option<PathBuf> {
    let shared = shared_with_working_folder(real_path)?;
    let mut path = PathBuf::new();
    for _ in working_folder()?.strip_prefix(shared).ok()? {
        path.push("..");
    }
    path.extend(real_path.strip_prefix(shared).ok()?);
    Some(path)
}

/// The deepest folder that holds both the working folder and the absolute `path`.
pub fn shared_with_working_folder(path: &Path) -> Option<&'static Path> {
    working_folder()?
        .ancestors()
        .find(|above| path.starts_with(above))
}

pub fn working_folder() -> Option<&'static Path> {
    WORKING_FOLDER.as_deref()
}
