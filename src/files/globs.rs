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

enum Part<'g> {
    Literal(Component<'g>),
    Name(Pattern),
    AnyFolders,
}

impl<'g> Part<'g> {
    fn new(part: Component<'g>) -> Result<Self, Problem> {
        match part {
            Component::Normal(name) if name == "**" => Ok(Self::AnyFolders),
            Component::Normal(name) if is_glob(Path::new(name)) => {
                Pattern::new(&name.to_string_lossy())
                    .map(Self::Name)
                    .map_err(|error| Problem::new(format!("bad glob: {}", error.msg)))
            }
            _ => Ok(Self::Literal(part)),
        }
    }
}

/// The matches in order. Folders that cannot be listed are added to `faults`.
pub fn matches(
    glob: &Path,
    exclusion: &Exclusion<'_>,
    faults: &mut Vec<Diagnostic>,
) -> Result<Vec<PathBuf>, Problem> {
    let parts = glob
        .components()
        .filter(|part| *part != Component::CurDir)
        .map(Part::new);
    let parts = parts.collect::<Result<Vec<_>, _>>()?;
    let mut search = Search {
        parts: &parts,
        exclusion,
        pending: VecDeque::from([(PathBuf::new(), 0)]),
        entered: HashSet::new(),
        matches: Vec::new(),
    };
    while let Some((path, index)) = search.pending.pop_front() {
        if let Err(error) = search.advance(&path, index) {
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

fn or_current(path: &Path) -> &Path {
    if path.as_os_str().is_empty() {
        Path::new(".")
    } else {
        path
    }
}

struct Search<'s> {
    parts: &'s [Part<'s>],
    exclusion: &'s Exclusion<'s>,
    /// Paths, each with the index of the part that comes next.
    pending: VecDeque<(PathBuf, usize)>,
    /// The real folders that each `**` has been through.
    entered: HashSet<(PathBuf, usize)>,
    matches: Vec<PathBuf>,
}

impl Search<'_> {
    fn advance(&mut self, path: &Path, index: usize) -> io::Result<()> {
        match self.parts.get(index) {
            None => self
                .matches
                .extend(path.symlink_metadata().is_ok().then(|| path.to_owned())),
            Some(Part::Literal(name)) => self.pending.push_front((path.join(name), index + 1)),
            Some(_) if !or_current(path).is_dir() => {}
            Some(Part::Name(pattern)) => {
                for entry in entries(path)? {
                    if pattern.matches(&entry.file_name().to_string_lossy()) {
                        self.queue(path.join(entry.file_name()), &entry, index + 1)?;
                    }
                }
            }
            Some(Part::AnyFolders) => self.descend(path, index)?,
        }
        Ok(())
    }

    fn descend(&mut self, folder: &Path, index: usize) -> io::Result<()> {
        if !self
            .entered
            .insert((fs::canonicalize(or_current(folder))?, index))
        {
            return Ok(());
        }
        let is_last = index + 1 == self.parts.len();
        for entry in entries(folder)? {
            let (path, kind) = (folder.join(entry.file_name()), entry.file_type()?);
            let is_folder = kind.is_dir() || kind.is_symlink() && path.is_dir();
            if is_folder && entry.file_name() != ".git" && self.exclusion.keeps(&path) {
                // At the end of a glob, `**` stands for at least one folder.
                self.matches.extend(is_last.then(|| path.clone()));
                self.queue(path, &entry, index)?;
            }
        }
        if !is_last {
            self.pending.push_front((folder.to_owned(), index + 1));
        }
        Ok(())
    }

    /// Links wait until the end, so that a folder goes by its own name if it has one.
    fn queue(&mut self, path: PathBuf, entry: &fs::DirEntry, index: usize) -> io::Result<()> {
        match entry.file_type()?.is_symlink() {
            true => self.pending.push_back((path, index)),
            false => self.pending.push_front((path, index)),
        }
        Ok(())
    }
}

fn entries(folder: &Path) -> io::Result<Vec<fs::DirEntry>> {
    let mut entries = fs::read_dir(or_current(folder))?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    Ok(entries)
}
