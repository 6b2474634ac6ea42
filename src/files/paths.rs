//! Turns path arguments into the files that they name.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use glob::Pattern;
use indexmap::map::Entry;
use indexmap::{IndexMap, IndexSet};
use walkdir::WalkDir;

use super::argument::{has_manifest_extension, is_glob, is_recursive, is_stdin};
use super::exclusion::Exclusion;
use super::side_file::SideFiles;
use super::{failure, globs};
use crate::diagnostic::{Diagnostic, Topic};
use crate::files::argument::is_kustomization;
use crate::yaml::Problem;

pub struct Listed {
    pub path: PathBuf,
    /// The index of the argument that brought it.
    pub argument: usize,
    /// It came from a folder or a glob.
    pub is_found: bool,
    /// With no links in it, if that has been looked up.
    pub real_path: Option<PathBuf>,
}

#[derive(Default)]
pub struct FileListing {
    pub files: Vec<Listed>,
    pub notes: Vec<Diagnostic>,
    /// The arguments that name nothing, and the folders that cannot be listed.
    pub faults: Vec<Diagnostic>,
}

impl FileListing {
    /// The files of `arguments`, in order. With no faults, there are none only if `exclude` took them all.
    pub fn of(
        arguments: &[PathBuf],
        exclude: &[Pattern],
        side_files: &SideFiles,
        wants_kustomizations: bool,
    ) -> Self {
        let mut walk = Walk {
            side_files,
            wants_kustomizations,
            listing: Self::default(),
            linked_folders: IndexSet::new(),
            roots: HashSet::new(),
        };
        for (index, argument) in arguments.iter().enumerate() {
            if let Err(problem) = walk.add(argument, index, &Exclusion::new(exclude, argument)) {
                walk.listing
                    .faults
                    .push(Diagnostic::from(problem).in_input(&argument.display().to_string()));
            }
        }
        let is_entered =
            |link: &Path| std::path::absolute(link).is_ok_and(|link| walk.roots.contains(&link));
        let notes = walk
            .linked_folders
            .iter()
            .filter(|link| !is_entered(link))
            .map(|link| {
                let problem = Problem::new("it is a link to a folder, which a walk does not enter")
                    .help("name it as a path to read it, or leave it out with --exclude");
                Diagnostic::from(Topic::LinkedFolder.note(problem))
                    .in_input(&link.display().to_string())
            });
        Self {
            notes: notes.collect(),
            ..walk.listing
        }
    }

    /// Keeps the first mention of each file. It counts as named if any mention names it.
    pub fn drop_repeats(&mut self) {
        let mut files = IndexMap::<_, Listed>::new();
        for (index, file) in self.files.drain(..).enumerate() {
            let real = fs::canonicalize(&file.path)
                .ok()
                .filter(|_| !is_stdin(&file.path));
            match files.entry(real.clone().ok_or(index)) {
                Entry::Occupied(mut first) => first.get_mut().is_found &= file.is_found,
                Entry::Vacant(place) => drop(place.insert(Listed {
                    real_path: real,
                    ..file
                })),
            }
        }
        self.files.extend(files.into_values());
    }
}

struct Walk<'s> {
    side_files: &'s SideFiles,
    /// Even those with no extension, which are never manifests.
    wants_kustomizations: bool,
    listing: FileListing,
    linked_folders: IndexSet<PathBuf>,
    /// The absolute paths of the folders that the arguments name.
    roots: HashSet<PathBuf>,
}

impl Walk<'_> {
    fn add(
        &mut self,
        argument: &Path,
        index: usize,
        exclusion: &Exclusion<'_>,
    ) -> Result<(), Problem> {
        let is_glob = is_glob(argument) && !argument.exists();
        if is_stdin(argument) || !is_glob && !argument.is_dir() {
            if is_stdin(argument) || exclusion.keeps(argument) {
                self.listing.files.push(Listed {
                    path: argument.to_owned(),
                    argument: index,
                    is_found: false,
                    real_path: None,
                });
            }
            return Ok(());
        }
        let (earlier_faults, earlier_links) =
            (self.listing.faults.len(), self.linked_folders.len());
        let roots = match is_glob {
            true => globs::matches(argument, exclusion, &mut self.listing.faults)?,
            false => vec![argument.to_owned()],
        };
        let mut files = IndexSet::new();
        for root in &roots {
            if root.is_dir() {
                self.walk(root, exclusion, &mut files);
            } else if exclusion.keeps(root) && self.is_input(root) {
                files.insert(root.clone());
            }
        }
        if files.is_empty()
            && !exclusion.has_matched()
            && self.listing.faults.len() == earlier_faults
        {
            let cause = if roots.is_empty() {
                "the glob matches no file"
            } else {
                "it holds no .yaml, .yml or .json file"
            };
            // A failed run prints no notes, and this one may be the explanation.
            return Err(match self.linked_folders.get_index(earlier_links) {
                Some(link) => Problem::new(cause).help(format!(
                    "a walk does not enter a linked folder; name {} as a path",
                    link.display()
                )),
                None => Problem::new(cause),
            });
        }
        if is_glob && is_recursive(argument) {
            keep_one_name_each(&mut files);
        }
        self.listing
            .files
            .extend(files.into_iter().map(|path| Listed {
                path,
                argument: index,
                is_found: true,
                real_path: None,
            }));
        Ok(())
    }

    fn walk(&mut self, root: &Path, exclusion: &Exclusion<'_>, files: &mut IndexSet<PathBuf>) {
        self.roots.extend(std::path::absolute(root));
        let entries = WalkDir::new(root)
            .min_depth(1)
            .sort_by_file_name()
            .into_iter();
        for entry in entries
            .filter_entry(|entry| entry.file_name() != ".git" && exclusion.keeps(entry.path()))
        {
            match entry {
                Ok(entry) if entry.path_is_symlink() && entry.path().is_dir() => {
                    self.linked_folders.insert(entry.into_path());
                }
                Ok(entry) if self.wants_name(entry.path()) && self.is_input(entry.path()) => {
                    files.insert(entry.into_path());
                }
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    let cause = error
                        .into_io_error()
                        .unwrap_or_else(|| std::io::Error::other("it is a loop"));
                    self.listing
                        .faults
                        .push(failure::of_file(&path, "list it", &cause));
                }
            }
        }
    }

    fn wants_name(&self, path: &Path) -> bool {
        has_manifest_extension(path) || self.wants_kustomizations && is_kustomization(path)
    }

    /// Whether to read an entry that nobody named.
    fn is_input(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        let is_file = match fs::metadata(path) {
            Ok(metadata) => metadata.is_file(),
            // Any broken link but an editor's lock may stand for a missing manifest, so reading it reports that.
            Err(_) => !name.starts_with(b".#"),
        };
        is_file && !super::argument::is_temporary(name) && !self.side_files.include(path)
    }
}

/// Of several names for one file, keeps the one with the fewest links, since `patch` refuses those.
fn keep_one_name_each(files: &mut IndexSet<PathBuf>) {
    let links_in = |path: &Path| path.ancestors().filter(|part| part.is_symlink()).count();
    let mut names = IndexMap::<_, PathBuf>::new();
    for path in files.iter() {
        let best = names
            .entry(fs::canonicalize(path).unwrap_or_else(|_| path.clone()))
            .or_insert_with(|| path.clone());
        if best != path && links_in(path) < links_in(best) {
            best.clone_from(path);
        }
    }
    let kept: HashSet<_> = names.into_values().collect();
    files.retain(|path| kept.contains(path));
}
