//! Finds what a glob matches. The `glob` crate's own search would follow a link loop almost for ever.

use std::collections::{HashSet, VecDeque};
use std::path::{Component, Path, PathBuf, is_separator};
use std::{fs, io};

use glob::Pattern;

use super::argument::is_glob;
use super::exclusion::Exclusion;
use super::failure;
use crate::diagnostic::Diagnostic;
use crate::yaml::Problem;

/// The matches in order. Folders that cannot be listed are added to `faults`.
pub fn matches(
    glob: &Path,
    exclusion: &Exclusion<'_>,
    faults: &mut Vec<Diagnostic>,
) -> Result<Vec<PathBuf>, Problem> {
    let mut parts = Vec::new();
    for component in glob.components() {
        if component != Component::CurDir {
            parts.push(Part::new(component)?);
        }
    }
    let mut search = GlobSearch {
        parts: &parts,
        exclusion,
        pending: VecDeque::from([PartialMatch::default()]),
        entered: HashSet::new(),
        matches: Vec::new(),
    };
    while let Some(PartialMatch { path, next_part }) = search.pending.pop_front() {
        if let Err(error) = search.advance(&path, next_part) {
            faults.push(failure::of_file(or_current(&path), "list it", &error));
        }
    }
    let mut matches = search.matches;
    if glob.to_string_lossy().ends_with(is_separator) {
        matches.retain(|path| path.is_dir());
    }
    matches.sort();
    Ok(matches)
}

/// What stands between two slashes of a glob.
enum Part<'g> {
    Literal(Component<'g>),
    /// Such as `*.yaml`.
    Name(Pattern),
    /// `**`.
    AnyFolders,
}

impl<'g> Part<'g> {
    fn new(component: Component<'g>) -> Result<Self, Problem> {
        match component {
            Component::Normal(name) if name == "**" => Ok(Self::AnyFolders),
            Component::Normal(name) if is_glob(Path::new(name)) => {
                match Pattern::new(&name.to_string_lossy()) {
                    Ok(pattern) => Ok(Self::Name(pattern)),
                    Err(error) => Err(Problem::new(format!("bad glob: {}", error.msg))),
                }
            }
            _ => Ok(Self::Literal(component)),
        }
    }
}

/// A path that matches the parts of the glob before `next_part`.
#[derive(Default, PartialEq, Eq, Hash)]
struct PartialMatch {
    path: PathBuf,
    next_part: usize,
}

struct GlobSearch<'s> {
    parts: &'s [Part<'s>],
    exclusion: &'s Exclusion<'s>,
    pending: VecDeque<PartialMatch>,
    /// The real folders that each `**` has been through.
    entered: HashSet<PartialMatch>,
    matches: Vec<PathBuf>,
}

impl GlobSearch<'_> {
    /// Matches the part at `index` against what lies in `path`.
    fn advance(&mut self, path: &Path, index: usize) -> io::Result<()> {
        let Some(part) = self.parts.get(index) else {
            if path.symlink_metadata().is_ok() {
                self.matches.push(path.to_owned());
            }
            return Ok(());
        };
        match part {
            Part::Literal(name) => self.visit_next(path.join(name), index + 1),
            _ if !or_current(path).is_dir() => {}
            Part::Name(pattern) => {
                for entry in sorted_entries(path)? {
                    let name = entry.file_name();
                    if pattern.matches(&name.to_string_lossy()) {
                        self.queue(path.join(name), entry.file_type()?, index + 1);
                    }
                }
            }
            Part::AnyFolders => self.descend(path, index)?,
        }
        Ok(())
    }

    /// Matches the `**` at `index`.
    fn descend(&mut self, folder: &Path, index: usize) -> io::Result<()> {
        let real = PartialMatch {
            path: fs::canonicalize(or_current(folder))?,
            next_part: index,
        };
        if !self.entered.insert(real) {
            return Ok(());
        }
        let is_last = index + 1 == self.parts.len();
        for entry in sorted_entries(folder)? {
            let path = folder.join(entry.file_name());
            let file_type = entry.file_type()?;
            let is_folder = file_type.is_dir() || file_type.is_symlink() && path.is_dir();
            if !is_folder || entry.file_name() == ".git" || !self.exclusion.keeps(&path) {
                continue;
            }
            // At the end of a glob, `**` stands for at least one folder.
            if is_last {
                self.matches.push(path.clone());
            }
            self.queue(path, file_type, index);
        }
        if !is_last {
            self.visit_next(folder.to_owned(), index + 1);
        }
        Ok(())
    }

    /// Links wait until the end, so that a folder goes by its own name if it has one.
    fn queue(&mut self, path: PathBuf, file_type: fs::FileType, next_part: usize) {
        if file_type.is_symlink() {
            self.pending.push_back(PartialMatch { path, next_part });
        } else {
            self.visit_next(path, next_part);
        }
    }

    fn visit_next(&mut self, path: PathBuf, next_part: usize) {
        self.pending.push_front(PartialMatch { path, next_part });
    }
}

pub fn sorted_entries(folder: &Path) -> io::Result<Vec<fs::DirEntry>> {
    let mut entries = fs::read_dir(or_current(folder))?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    Ok(entries)
}

fn or_current(path: &Path) -> &Path {
    if path.as_os_str().is_empty() {
        Path::new(".")
    } else {
        path
    }
}
