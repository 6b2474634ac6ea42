//! What the search for context did not read, and why.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fmt, io};

use glob::Pattern;

use crate::diagnostic::{Diagnostic, Topic};
use crate::files::argument::KUSTOMIZATION_NAMES;
use crate::files::exclusion::Exclusion;
use crate::files::failure;
use crate::files::location::shown;
use crate::yaml::Problem;

/// The files and folders that all walks together may meet.
pub const MOST_ENTRIES: usize = 200_000;
pub const MOST_BYTES: u64 = 256 << 20;
pub const MOST_BYTES_OF_ONE_FILE: u64 = 64 << 20;

#[derive(Default)]
pub struct Gaps {
    exclude: Vec<Pattern>,
    /// The patterns hold for what lies below the nearest of these.
    top_folders: BTreeSet<PathBuf>,
    stopped_in: Option<String>,
    passed_by: BTreeMap<PathBuf, Absence>,
    folders_with_jsonnet: BTreeSet<PathBuf>,
}

/// Why a file is not among the sources.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Absence {
    /// By `--exclude` or a config's `exclude`, whether it exists or not.
    Excluded,
    Missing,
    /// It is a folder that has none.
    NoKustomization,
    EmptySubmodule,
    TooLarge,
    Unreadable(String),
    /// The search had used up its limit on bytes.
    SearchStopped,
}

impl Gaps {
    pub(super) fn new(exclude: &[Pattern], top_folders: BTreeSet<PathBuf>) -> Self {
        Self {
            exclude: exclude.to_vec(),
            top_folders,
            ..Self::default()
        }
    }

    /// The folder, as it is shown, in which the search reached a limit. Any overlay may then have been missed.
    pub fn stopped_in(&self) -> Option<&str> {
        self.stopped_in.as_deref()
    }

    /// The files and folders that the search met and could not read, by their real paths.
    pub fn passed_by(&self) -> impl Iterator<Item = (&Path, &Absence)> {
        self.passed_by
            .iter()
            .map(|(path, absence)| (path.as_path(), absence))
    }

    /// The real paths of the folders in which the search met a `.jsonnet` file.
    pub fn folders_with_jsonnet(&self) -> impl Iterator<Item = &Path> {
        self.folders_with_jsonnet.iter().map(PathBuf::as_path)
    }

    /// Why a kustomization's entry leads to no source. `path` is absolute, and may hold links.
    pub fn why_absent(&self, path: &Path) -> Absence {
        match self.resolve(path) {
            Err(absence) => absence,
            Ok(file) => match self.passed_by.get(&file) {
                Some(absence) => absence.clone(),
                None => Absence::Unreadable("the search for context did not find it".to_owned()),
            },
        }
    }

    pub fn notes(&self) -> Vec<Diagnostic> {
        let note = |message: String, input: &str| {
            let problem =
                Problem::new(message).help("leave out what is large with --exclude or .gitignore");
            Diagnostic::from(Topic::ContextLimit.note(problem)).in_input(input)
        };
        let mut notes = Vec::new();
        for (path, absence) in self.passed_by() {
            if *absence == Absence::TooLarge {
                let message =
                    format!("it {absence}, so the search for kustomizations passed it by");
                notes.push(note(message, &shown(path)));
            }
        }
        if let Some(folder) = self.stopped_in() {
            let message = format!(
                "the search for kustomizations stopped at {MOST_ENTRIES} files and folders, \
                 or {} MiB of YAML and JSON, so some may have been missed",
                MOST_BYTES >> 20
            );
            notes.push(note(message, folder));
        }
        notes
    }

    /// The real path of the file that a kustomization's entry means. For a folder, that is its kustomization.
    pub(super) fn resolve(&self, path: &Path) -> Result<PathBuf, Absence> {
        if self.excludes(path) {
            return Err(Absence::Excluded);
        }
        let real_path = path.canonicalize()?;
        let mut file = real_path.clone();
        if real_path.is_dir() {
            // A linked kustomization builds the folder of the link, so that last link is not followed.
            let candidates = KUSTOMIZATION_NAMES.map(|name| real_path.join(name));
            file = match candidates.iter().find(|candidate| candidate.exists()) {
                Some(kustomization) => kustomization.clone(),
                None if self.excludes(&candidates[0]) => return Err(Absence::Excluded),
                None => {
                    let unlisted = self.passed_by.get(&real_path).cloned();
                    return Err(unlisted.unwrap_or(Absence::NoKustomization));
                }
            };
        }
        if self.excludes(&file) {
            return Err(Absence::Excluded);
        }
        Ok(file)
    }

    pub(super) fn excludes(&self, path: &Path) -> bool {
        if self.exclude.is_empty() {
            return false;
        }
        let top = path
            .ancestors()
            .find(|above| self.top_folders.contains(*above));
        if top == Some(path) {
            return false;
        }
        !Exclusion::below(&self.exclude, top.unwrap_or(Path::new(""))).keeps(path)
    }

    pub(super) fn pass_by(&mut self, path: &Path, absence: Absence) {
        self.passed_by.insert(path.to_owned(), absence);
    }

    pub(super) fn add_jsonnet_file(&mut self, path: &Path) {
        self.folders_with_jsonnet.insert(path.with_file_name(""));
    }

    pub(super) fn stop_in(&mut self, folder: &Path) {
        self.stopped_in.get_or_insert_with(|| shown(folder));
    }
}

impl From<io::Error> for Absence {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Unreadable(failure::cause(&error)),
        }
    }
}

/// Completes a sentence that begins with the path.
impl fmt::Display for Absence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Excluded => write!(out, "is excluded"),
            Self::Missing => write!(out, "does not exist"),
            Self::NoKustomization => write!(out, "holds no kustomization"),
            Self::EmptySubmodule => write!(out, "is a submodule that is not checked out"),
            Self::TooLarge => write!(out, "is larger than {} MiB", MOST_BYTES_OF_ONE_FILE >> 20),
            Self::Unreadable(cause) => write!(out, "cannot be read: {cause}"),
            Self::SearchStopped => write!(
                out,
                "lies beyond the {} MiB that are read as context",
                MOST_BYTES >> 20
            ),
        }
    }
}
