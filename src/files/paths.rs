//! Turns path arguments into the files that they name.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use glob::Pattern;
use indexmap::IndexSet;
use walkdir::WalkDir;

use super::argument::{
    has_manifest_extension, is_editor_lock, is_glob, is_kustomization, is_recursive, is_stdin,
    is_temporary,
};
use super::exclusion::Exclusion;
use super::location::{self, Locator};
use super::side_file::SideFiles;
use super::{failure, globs};
use crate::diagnostic::{Diagnostic, Topic, add_exclude_help};
use crate::yaml::Problem;

#[derive(Default)]
pub struct FileListing {
    pub files: Vec<Listed>,
    pub notes: Vec<Diagnostic>,
    /// The links that a walk did not enter, and whose files no other argument brings.
    pub unread_folders: Vec<PathBuf>,
    /// The arguments that name nothing, and the folders that cannot be listed.
    pub faults: Vec<Diagnostic>,
    /// How many arguments name a file of a git work tree that is excluded.
    pub excluded_in_work_trees: usize,
}

pub struct Listed {
    pub path: PathBuf,
    /// The index of the argument that brought it.
    pub argument: usize,
    /// It came from a folder or a glob under `Purpose::FileByFile`, and so need not be a manifest.
    pub came_from_walk: bool,
    /// A walk that obeys `--exclude` found it.
    pub is_excludable: bool,
    /// With no links in it, if that has been looked up.
    pub real_path: Option<PathBuf>,
}

/// What the inputs are read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To print them all, even a file that two arguments name.
    Stream,
    /// To look resources up, with each file read once.
    Lookup,
    /// The same, for `--preserve-from`, to which `--exclude` does not apply.
    RunningObjects,
    /// To deal with each file on its own, so that one which a walk found need not be a manifest.
    FileByFile,
}

impl FileListing {
    /// The files of `arguments`, in order. With no faults, there are none only if `exclude` took them all.
    pub fn of(
        arguments: &[PathBuf],
        exclude: &[Pattern],
        side_files: &SideFiles,
        purpose: Purpose,
    ) -> Self {
        let mut walk = Walk {
            exclude,
            side_files,
            purpose,
            locator: Locator::default(),
            listing: Self::default(),
            linked_folders: IndexSet::new(),
            roots: HashSet::new(),
        };
        for (index, argument) in arguments.iter().enumerate() {
            if let Err(problem) = walk.add_argument(argument, index) {
                walk.listing
                    .faults
                    .push(failure::at_path(argument, problem));
            }
        }
        walk.note_linked_folders();
        if purpose != Purpose::Stream {
            walk.listing.drop_repeats();
        }
        walk.listing
    }

    /// Keeps the first mention of each file. It counts as named if any mention names it.
    fn drop_repeats(&mut self) {
        let mut first_mentions = HashMap::<PathBuf, usize>::new();
        for mut file in std::mem::take(&mut self.files) {
            if !is_stdin(&file.path) {
                file.real_path = fs::canonicalize(&file.path).ok();
            }
            if let Some(real_path) = &file.real_path {
                if let Some(&first) = first_mentions.get(real_path) {
                    self.files[first].came_from_walk &= file.came_from_walk;
                    continue;
                }
                first_mentions.insert(real_path.clone(), self.files.len());
            }
            self.files.push(file);
        }
    }
}

struct Walk<'s> {
    exclude: &'s [Pattern],
    side_files: &'s SideFiles,
    purpose: Purpose,
    locator: Locator,
    listing: FileListing,
    linked_folders: IndexSet<PathBuf>,
    /// The absolute paths of the folders that the arguments name.
    roots: HashSet<PathBuf>,
}

impl Walk<'_> {
    fn add_argument(&mut self, argument: &Path, index: usize) -> Result<(), Problem> {
        let is_pattern = is_glob(argument) && !argument.exists();
        if is_stdin(argument) || !is_pattern && !argument.is_dir() {
            self.add_named_file(argument, index);
            return Ok(());
        }

        let exclusion = Exclusion::new(self.exclude, argument);
        let earlier_faults = self.listing.faults.len();
        let earlier_links = self.linked_folders.len();
        let roots = if is_pattern {
            globs::matches(argument, &exclusion, &mut self.listing.faults)?
        } else {
            vec![argument.to_owned()]
        };
        let mut files = self.files_in(&roots, &exclusion);
        let has_failed = self.listing.faults.len() > earlier_faults;
        let is_excludable = self.purpose != Purpose::RunningObjects;
        if is_excludable {
            for fault in &mut self.listing.faults[earlier_faults..] {
                add_exclude_help(&mut fault.0.help);
            }
        }
        if files.is_empty() && !exclusion.has_matched() && !has_failed {
            let link = self.linked_folders.get_index(earlier_links);
            return Err(explain_no_files(&roots, link));
        }
        if is_pattern && is_recursive(argument) {
            keep_one_name_each(&mut files);
        }
        for path in files {
            self.listing.files.push(Listed {
                path,
                argument: index,
                came_from_walk: self.purpose == Purpose::FileByFile,
                is_excludable,
                real_path: None,
            });
        }
        Ok(())
    }

    fn add_named_file(&mut self, path: &Path, index: usize) {
        if !is_stdin(path) && self.excludes_named_file(path) {
            return;
        }
        self.listing.files.push(Listed {
            path: path.to_owned(),
            argument: index,
            came_from_walk: false,
            is_excludable: false,
            real_path: None,
        });
    }

    /// A hook names single files, so the patterns also judge the folders above one, as a walk would have.
    fn excludes_named_file(&mut self, path: &Path) -> bool {
        if self.exclude.is_empty() {
            return false;
        }
        // Only the typed path has the `..` of a pattern such as `../shop/web.yaml`.
        let is_excluded_as_typed =
            path.is_relative() && !Exclusion::new(self.exclude, path).keeps(path);
        let Some(working_folder) = location::working_folder() else {
            return is_excluded_as_typed;
        };
        let absolute = path_clean::clean(working_folder.join(path));
        let work_tree = absolute
            .parent()
            .and_then(|folder| self.locator.work_tree(folder));
        let top = top_folder(&absolute, work_tree.as_deref());
        let is_excluded =
            is_excluded_as_typed || !Exclusion::below(self.exclude, top).keeps(&absolute);
        if is_excluded && work_tree.is_some() {
            self.listing.excluded_in_work_trees += 1;
        }
        is_excluded
    }

    /// `roots` are one folder, or the files and folders that one glob matches.
    fn files_in(&mut self, roots: &[PathBuf], exclusion: &Exclusion<'_>) -> IndexSet<PathBuf> {
        let mut files = IndexSet::new();
        for root in roots {
            if root.is_dir() {
                self.walk(root, exclusion, &mut files);
            } else if exclusion.keeps(root) && self.is_input(root) {
                files.insert(root.clone());
            }
        }
        files
    }

    fn walk(&mut self, root: &Path, exclusion: &Exclusion<'_>, files: &mut IndexSet<PathBuf>) {
        if let Ok(absolute) = std::path::absolute(root) {
            self.roots.insert(absolute);
        }
        let entries = WalkDir::new(root)
            .min_depth(1)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git" && exclusion.keeps(entry.path()));
        for entry in entries {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.listing.faults.push(explain_walk_error(error, root));
                    continue;
                }
            };
            if entry.path_is_symlink() && entry.path().is_dir() {
                self.linked_folders.insert(entry.into_path());
            } else if self.wants_name(entry.path()) && self.is_input(entry.path()) {
                files.insert(entry.into_path());
            }
        }
    }

    fn wants_name(&self, path: &Path) -> bool {
        // A file named `Kustomization` has no extension, and is never a manifest.
        has_manifest_extension(path)
            || self.purpose == Purpose::FileByFile && is_kustomization(path)
    }

    /// Whether to read an entry that nobody named.
    fn is_input(&self, path: &Path) -> bool {
        let is_file = match fs::metadata(path) {
            Ok(metadata) => metadata.is_file(),
            // A broken link may stand for a missing manifest, and reading it reports that.
            Err(_) => !is_editor_lock(path),
        };
        is_file && !is_temporary(path) && !self.side_files.include(path)
    }

    /// A link that is also an argument has been entered, and needs no note.
    fn note_linked_folders(&mut self) {
        if self.linked_folders.is_empty() {
            return;
        }
        let real_roots: Vec<_> = self
            .roots
            .iter()
            .filter_map(|root| root.canonicalize().ok())
            .collect();
        for link in &self.linked_folders {
            if std::path::absolute(link).is_ok_and(|link| self.roots.contains(&link)) {
                continue;
            }
            let problem = Problem::new("it is a link to a folder, which a walk does not enter")
                .help("name it as a path to read it, or leave it out with --exclude");
            let note = failure::at_path(link, Topic::LinkedFolder.note(problem));
            self.listing.notes.push(note);

            let target = link.canonicalize().unwrap_or_default();
            if !real_roots.iter().any(|root| target.starts_with(root)) {
                self.listing.unread_folders.push(link.clone());
            }
        }
    }
}

/// The folder below which the patterns judge a named file: its work tree, or the working folder if that is higher.
/// So `vendor` does not exclude a whole repository that lies in `/home/vendor`.
fn top_folder<'p>(file: &Path, work_tree: Option<&'p Path>) -> &'p Path {
    match (work_tree, location::working_folder()) {
        (Some(work_tree), Some(working)) if work_tree.starts_with(working) => working,
        (Some(work_tree), _) => work_tree,
        (None, _) => location::shared_with_working_folder(file).unwrap_or(Path::new("")),
    }
}

fn explain_no_files(roots: &[PathBuf], linked_folder: Option<&PathBuf>) -> Problem {
    let problem = if roots.is_empty() {
        Problem::new("the glob matches no file")
    } else {
        Problem::new("it holds no .yaml, .yml or .json file")
    };
    // A failed run prints no notes, and the note about the link may be the explanation.
    match linked_folder {
        Some(link) => problem.help(format!(
            "a walk does not enter a linked folder; name {} as a path",
            link.display()
        )),
        None => problem,
    }
}

fn explain_walk_error(error: walkdir::Error, root: &Path) -> Diagnostic {
    let path = error.path().unwrap_or(root).to_owned();
    let cause = error
        .into_io_error()
        .unwrap_or_else(|| io::Error::other("it is a loop"));
    failure::of_file(&path, "list it", &cause)
}

/// Of several names for one file, keeps the one with the fewest links, since `patch` refuses those.
fn keep_one_name_each(files: &mut IndexSet<PathBuf>) {
    let mut best_names = HashMap::<PathBuf, PathBuf>::new();
    for path in files.iter() {
        let real_path = fs::canonicalize(path).unwrap_or_else(|_| path.clone());
        let best = best_names.entry(real_path).or_insert_with(|| path.clone());
        if best != path && count_links(path) < count_links(best) {
            best.clone_from(path);
        }
    }
    let kept: HashSet<_> = best_names.into_values().collect();
    files.retain(|path| kept.contains(path));
}

fn count_links(path: &Path) -> usize {
    path.ancestors().filter(|part| part.is_symlink()).count()
}
