//! Applies `--exclude`, and a config's `exclude`, to what one argument names.

use std::cell::Cell;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use glob::Pattern;

use super::argument::is_glob;
use super::location;
use crate::diagnostic::Diagnostic;
use crate::yaml::Problem;

const ENTRY_PREFIX: &str = "entry:";

#[derive(Clone, Copy)]
pub struct ExcludePatterns<'p> {
    pub of_flags: &'p [Pattern],
    pub of_configs: &'p [Pattern],
}

impl ExcludePatterns<'_> {
    pub fn all(self) -> Vec<Pattern> {
        [self.of_flags, self.of_configs].concat()
    }

    pub fn explain_no_files(self) -> Diagnostic {
        let message = if self.of_configs.is_empty() {
            "--exclude leaves out every file"
        } else if self.of_flags.is_empty() {
            "the config's `exclude` leaves out every file"
        } else {
            "--exclude and the config's `exclude` leave out every file"
        };
        Problem::new(message).into()
    }
}

pub struct Exclusion<'p> {
    patterns: &'p [Pattern],
    /// What a relative path starts from, so that `k8s/generated` also holds for a run within `k8s`.
    working_folder: &'static Path,
    /// How many parts of a path lead to the argument. A pattern that matches one of those folders excludes nothing.
    fixed_parts: usize,
    /// How many parts of an absolute path lie above what the user sees. A relative pattern can start there only if
    /// it spells out a part below them, or `test/*` would exclude all of a repository in `/home/test`.
    hidden_parts: usize,
    has_matched: Cell<bool>,
}

impl<'p> Exclusion<'p> {
    /// For the paths that start with `argument`, as it was typed.
    pub fn new(patterns: &'p [Pattern], argument: &Path) -> Self {
        let mut working_folder = Path::new("");
        if argument.is_relative() {
            working_folder = location::working_folder().unwrap_or(working_folder);
        }
        let fixed: PathBuf = parts_of(working_folder)
            .chain(literal_parts(argument))
            .collect();
        Self {
            working_folder,
            ..Self::below(patterns, &fixed)
        }
    }

    /// For the absolute paths within `folder`.
    pub fn below(patterns: &'p [Pattern], folder: &Path) -> Self {
        let hidden = location::shared_with_working_folder(folder).unwrap_or(folder);
        Self {
            patterns,
            working_folder: Path::new(""),
            fixed_parts: parts_of(folder).count(),
            hidden_parts: parts_of(hidden).count(),
            has_matched: Cell::new(false),
        }
    }

    /// Whether no pattern matches `path`, or a folder of it past the fixed parts.
    pub fn keeps(&self, path: &Path) -> bool {
        if self.patterns.is_empty() {
            return true;
        }
        let parts: Vec<_> = parts_of(self.working_folder)
            .chain(parts_of(path))
            .collect();
        let shortest = parts.len().min(self.fixed_parts + 1);
        for length in shortest..=parts.len() {
            if self.matches_a_tail(&parts[..length]) {
                self.has_matched.set(true);
                return false;
            }
        }
        true
    }

    /// The tails of `a/b/c` are `a/b/c`, `b/c` and `c`.
    fn matches_a_tail(&self, parts: &[&OsStr]) -> bool {
        for start in 0..parts.len() {
            let tail = PathBuf::from_iter(&parts[start..]);
            for pattern in self.patterns {
                if self.may_start_at(pattern, parts, start) && pattern.matches_path(&tail) {
                    return true;
                }
            }
        }
        false
    }

    /// A wildcard must not stand for a `..`, or for a folder that lies above what the user sees.
    fn may_start_at(&self, pattern: &Pattern, parts: &[&OsStr], start: usize) -> bool {
        let text = Path::new(pattern.as_str());
        let literal_count = literal_parts(text).count();
        if literal_count == 0 && parts[start] == ".." {
            return false;
        }
        let is_visible = start >= self.hidden_parts;
        let names_a_visible_part = start + literal_count > self.hidden_parts;
        is_visible || names_a_visible_part || text.is_absolute()
    }

    pub fn has_matched(&self) -> bool {
        self.has_matched.get()
    }
}

/// What `--exclude` calls a kustomization's remote base, chart or plugin, such as `entry:redis`.
/// It has no query, so that the pattern still holds when the `?ref=` of a remote base changes.
pub fn entry_name(text: &str) -> String {
    let without_query = text.split('?').next().unwrap_or_default();
    format!("{ENTRY_PREFIX}{}", without_query.trim_end_matches('/'))
}

/// A pattern for files, such as `*test*`, must not exempt an entry by accident.
pub fn excludes_entry(patterns: &[Pattern], entry_name: &str) -> bool {
    patterns
        .iter()
        .filter(|pattern| pattern.as_str().starts_with(ENTRY_PREFIX))
        .any(|pattern| pattern.matches(entry_name))
}

/// The parts before the first that has a wildcard.
fn literal_parts(path: &Path) -> impl Iterator<Item = &OsStr> {
    parts_of(path).take_while(|part| !is_glob(Path::new(part)))
}

fn parts_of(path: &Path) -> impl Iterator<Item = &OsStr> {
    path.components()
        .filter(|part| *part != Component::CurDir)
        .map(Component::as_os_str)
}
