//! Walks folders and follows references, within the limits on the context.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use super::ContextFiles;
use super::gaps::{Absence, Gaps, MOST_BYTES, MOST_ENTRIES};
use super::git_ignore::GitIgnores;
use super::references::{self, Reference};
use super::{regular_file, submodules};
use crate::diagnostic::Source;
use crate::files::argument::{KUSTOMIZATION_NAMES, has_manifest_extension, is_kustomization};
use crate::files::globs::sorted_entries;
use crate::files::location::{Locator, shown};
use crate::input::parallel;

/// Opening a file takes as long as parsing this many bytes.
const BYTES_PER_FILE: usize = 2 << 10;

pub struct Search<'i> {
    /// By their real paths, as are all files and folders here.
    inputs: HashMap<&'i Path, &'i Source>,
    context: BTreeMap<PathBuf, Source>,
    gaps: Gaps,
    locator: Locator,
    /// The files that are inputs, or have been queued or passed by.
    met: HashSet<PathBuf>,
    /// The files that are yet to be read.
    queue: Vec<PathBuf>,
    /// The references that are yet to be followed.
    references: Vec<Reference>,
    followed: HashSet<Reference>,
    /// The folders that any walk has entered.
    walked: HashSet<PathBuf>,
    /// Those in which it also took what git ignores.
    walked_whole: HashSet<PathBuf>,
    entry_count: usize,
    byte_count: u64,
}

/// What a walk does with the files that git ignores.
#[derive(Clone, Copy)]
pub enum Ignored<'n> {
    Read,
    /// A pattern that ignores one of the `named` paths does not count.
    LeftOut {
        named: &'n BTreeSet<PathBuf>,
    },
}

impl<'i> Search<'i> {
    pub fn new(inputs: &'i [Source], gaps: Gaps) -> Self {
        let mut search = Self {
            inputs: HashMap::new(),
            context: BTreeMap::new(),
            gaps,
            locator: Locator::default(),
            met: HashSet::new(),
            queue: Vec::new(),
            references: references_of(inputs),
            followed: HashSet::new(),
            walked: HashSet::new(),
            walked_whole: HashSet::new(),
            entry_count: 0,
            byte_count: 0,
        };
        for input in inputs {
            if let Some(path) = &input.real_path {
                search.inputs.insert(path, input);
                search.met.insert(path.clone());
            }
        }
        search
    }

    pub fn finish(self, named_folders: BTreeSet<PathBuf>) -> ContextFiles {
        ContextFiles {
            sources: self.context.into_values().collect(),
            gaps: self.gaps,
            named_folders,
        }
    }

    /// Queues the manifests and kustomizations of `folder` itself, even those that git ignores.
    pub fn add_own_files(&mut self, folder: &Path) {
        for entry in self.list(folder) {
            if !self.gaps.excludes(&entry.path()) {
                self.add_entry(&entry);
            }
        }
    }

    /// Queues the manifests and kustomizations below `root`. It enters no linked folder.
    pub fn walk(&mut self, root: &Path, ignored: Ignored<'_>) {
        let mut pending = vec![(root.to_owned(), GitIgnores::default())];
        while let Some((folder, mut git_ignores)) = pending.pop() {
            if self.gaps.stopped_in().is_some() {
                return;
            }
            let is_first_visit = self.walked.insert(folder.clone());
            let may_find_more = match ignored {
                Ignored::Read => self.walked_whole.insert(folder.clone()),
                Ignored::LeftOut { .. } => is_first_visit,
            };
            if !may_find_more {
                continue;
            }
            let entries = self.list(&folder);
            if entries.is_empty() && submodules::is_submodule(&folder) {
                self.gaps.pass_by(&folder, Absence::EmptySubmodule);
            }
            if let Ignored::LeftOut { named } = ignored {
                git_ignores.enter(&folder, &entries, named);
            }
            for entry in &entries {
                let path = entry.path();
                let Ok(file_type) = entry.file_type() else {
                    continue;
                };
                if entry.file_name() == ".git"
                    || git_ignores.ignores(&path, file_type)
                    || self.gaps.excludes(&path)
                {
                    continue;
                }
                if is_first_visit {
                    self.entry_count += 1;
                }
                if self.entry_count > MOST_ENTRIES {
                    return self.gaps.stop_in(&folder);
                }
                if file_type.is_dir() {
                    pending.push((path, git_ignores.clone()));
                } else {
                    self.add_entry(entry);
                }
            }
        }
    }

    /// Reads the queued files, and whatever they and the inputs refer to, at any depth.
    pub fn follow_references(&mut self) {
        while !self.queue.is_empty() || !self.references.is_empty() {
            self.read_queue();
            for reference in std::mem::take(&mut self.references) {
                if self.followed.insert(reference.clone()) {
                    self.follow(&reference);
                }
            }
        }
    }

    fn follow(&mut self, reference: &Reference) {
        match reference {
            Reference::Entry(path) => {
                self.add_referenced(path);
            }
            Reference::Plugins { path, used_in } => {
                let Some(file) = self.add_referenced(path) else {
                    return;
                };
                self.read_queue();
                let input = self.inputs.get(file.as_path()).copied();
                if let Some(source) = input.or(self.context.get(&file)) {
                    self.references
                        .extend(references::of_plugins(source, used_in));
                }
            }
            Reference::DeployedFolder(folder) if self.gaps.excludes(folder) => {}
            // Argo CD's overrides lie beside the kustomization, which names all the rest.
            Reference::DeployedFolder(folder) if references::has_kustomization(folder) => {
                self.add_own_files(folder);
            }
            Reference::DeployedFolder(folder) => self.walk(folder, Ignored::Read),
        }
    }

    /// Queues the file that a kustomization's entry means, and returns its real path.
    fn add_referenced(&mut self, path: &Path) -> Option<PathBuf> {
        // Most entries lead to a file that has been met, and need no system call.
        if self.met.contains(path) {
            return Some(path.to_owned());
        }
        let kustomization = path.join(KUSTOMIZATION_NAMES[0]);
        if self.met.contains(&kustomization) {
            return Some(kustomization);
        }
        let file = self.gaps.resolve(path).ok()?;
        self.add_file(&file);
        Some(file)
    }

    /// Queues what a walk found, if it may be a manifest or a kustomization.
    fn add_entry(&mut self, entry: &DirEntry) {
        let path = entry.path();
        let Ok(file_type) = entry.file_type() else {
            return;
        };
        // A linked kustomization builds the folder of the link. Other links count only if a kustomization names them.
        let is_wanted = if is_kustomization(&path) {
            !file_type.is_dir()
        } else {
            file_type.is_file() && has_manifest_extension(&path)
        };
        if is_wanted {
            self.add_file(&path);
        } else if path
            .extension()
            .is_some_and(|extension| extension == "jsonnet")
        {
            self.gaps.add_jsonnet_file(&path);
        }
    }

    fn add_file(&mut self, path: &Path) {
        if !self.met.insert(path.to_owned()) {
            return;
        }
        match regular_file::size(path) {
            Err(absence) => self.gaps.pass_by(path, absence),
            Ok(size) if self.byte_count + size > MOST_BYTES => {
                self.gaps.pass_by(path, Absence::SearchStopped);
                self.gaps.stop_in(path.parent().unwrap_or(path));
            }
            Ok(size) => {
                self.byte_count += size;
                self.queue.push(path.to_owned());
            }
        }
    }

    /// A fault in context does not fail the run.
    fn read_queue(&mut self) {
        let paths = std::mem::take(&mut self.queue);
        let results = parallel::map(&paths, paths.len() * BYTES_PER_FILE, |path| {
            read_source(path)
        });
        let mut sources = Vec::new();
        for (path, result) in paths.iter().zip(results) {
            match result {
                Ok(mut source) => {
                    self.locator.locate(&mut source);
                    sources.push(source);
                }
                Err(absence) => self.gaps.pass_by(path, absence),
            }
        }
        self.references.extend(references_of(&sources));
        for source in sources {
            self.context
                .insert(source.real_path.clone().unwrap_or_default(), source);
        }
    }

    /// The entries of `folder`, in order.
    fn list(&mut self, folder: &Path) -> Vec<DirEntry> {
        sorted_entries(folder).unwrap_or_else(|error| {
            self.gaps.pass_by(folder, error.into());
            Vec::new()
        })
    }
}

fn references_of(sources: &[Source]) -> Vec<Reference> {
    let bytes = sources.iter().map(|source| source.bytes.len()).sum();
    parallel::map(sources, bytes, references::of).concat()
}

fn read_source(path: &Path) -> Result<Source, Absence> {
    let bytes = regular_file::read(path)?;
    let mut source = Source::new(shown(path), bytes.into())
        .map_err(|_| Absence::Unreadable("its encoding is broken".to_owned()))?;
    source.path = Some(PathBuf::from(&source.name));
    source.real_path = Some(path.to_owned());
    Ok(source)
}
