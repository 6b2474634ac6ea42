//! Applies `--exclude`, and a config's `exclude`, to what one argument names.

use std::cell::Cell;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use glob::Pattern;

use super::argument::is_glob;

pub struct Exclusion<'p> {
    patterns: &'p [Pattern],
    /// The folders that lead to the argument are not for the patterns to judge.
    fixed_parts: usize,
    has_matched: Cell<bool>,
}

fn named_parts(path: &Path) -> impl Iterator<Item = &OsStr> {
    path.components()
        .filter(|part| *part != Component::CurDir)
        .map(Component::as_os_str)
}

impl<'p> Exclusion<'p> {
    pub fn new(patterns: &'p [Pattern], argument: &Path) -> Self {
        let fixed_parts = named_parts(argument)
            .take_while(|part| !is_glob(Path::new(part)))
            .count();
        Self {
            patterns,
            fixed_parts,
            has_matched: Cell::new(false),
        }
    }

    /// For what lies within `folder`, whose name is no glob.
    pub fn below(patterns: &'p [Pattern], folder: &Path) -> Self {
        Self {
            patterns,
            fixed_parts: named_parts(folder).count(),
            has_matched: Cell::new(false),
        }
    }

    /// Whether no pattern matches a tail of `path`, or of a folder of it past the fixed parts.
    pub fn keeps(&self, path: &Path) -> bool {
        if self.patterns.is_empty() {
            return true;
        }
        let parts: Vec<_> = named_parts(path).collect();
        let ends = (self.fixed_parts + 1).min(parts.len())..=parts.len();
        let mut tails = ends.flat_map(|end| (0..end).map(move |start| start..end));
        let is_excluded = tails.any(|tail| {
            let tail = PathBuf::from_iter(&parts[tail]);
            self.patterns
                .iter()
                .any(|pattern| pattern.matches_path(&tail))
        });
        self.has_matched.set(self.has_matched.get() || is_excluded);
        !is_excluded
    }

    pub fn has_matched(&self) -> bool {
        self.has_matched.get()
    }
}
