//! Applies `.gitignore` files to a walk. No other setting of git counts, or two clones would get different results.
//!
//! The `ignore` crate's own walk would wait for ever on a FIFO of that name.

use std::collections::{BTreeSet, HashSet};
use std::fs::{DirEntry, FileType};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::regular_file;

/// The files that hold in one folder, from the outermost to the innermost.
#[derive(Clone, Default)]
pub struct GitIgnores(Vec<Rc<IgnoreFile>>);

struct IgnoreFile {
    patterns: Gitignore,
    /// The patterns that ignore a named path. Such a pattern, often `*`, would hide that path's overlays as well.
    disregarded: HashSet<String>,
}

impl GitIgnores {
    /// Makes these the files that hold in `folder`, which has `entries`. `named` are the paths that the user named.
    pub fn enter(&mut self, folder: &Path, entries: &[DirEntry], named: &BTreeSet<PathBuf>) {
        let has = |name: &str| entries.iter().any(|entry| entry.file_name() == name);
        // The patterns of a project do not hold in its submodules.
        if has(".git") {
            self.0.clear();
        }
        if has(".gitignore")
            && let Ok(bytes) = regular_file::read(&folder.join(".gitignore"))
        {
            self.add(folder, &String::from_utf8_lossy(&bytes), named);
        }
    }

    fn add(&mut self, folder: &Path, text: &str, named: &BTreeSet<PathBuf>) {
        let mut builder = GitignoreBuilder::new(folder);
        for line in text.trim_start_matches('\u{feff}').lines() {
            // git also passes over a pattern that it cannot read.
            let _ = builder.add_line(None, line);
        }
        let Ok(patterns) = builder.build() else {
            return;
        };

        let mut disregarded = HashSet::new();
        let from_here = named.range(folder.to_owned()..);
        for path in from_here.take_while(|path| path.starts_with(folder)) {
            for part in path.ancestors().take_while(|part| *part != folder) {
                let is_folder = part != path || path.is_dir();
                if let Match::Ignore(pattern) = patterns.matched(part, is_folder) {
                    disregarded.insert(pattern.original().to_owned());
                }
            }
        }
        self.0.push(Rc::new(IgnoreFile {
            patterns,
            disregarded,
        }));
    }

    pub fn ignores(&self, path: &Path, file_type: FileType) -> bool {
        for file in self.0.iter().rev() {
            match file.patterns.matched(path, file_type.is_dir()) {
                Match::None => {}
                Match::Whitelist(_) => return false,
                Match::Ignore(pattern) => return !file.disregarded.contains(pattern.original()),
            }
        }
        false
    }
}
