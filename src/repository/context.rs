//! Reads the rest of the repository, which says what is true of the inputs and is never edited.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use glob::Pattern;
use ignore::WalkBuilder;

use crate::diagnostic::{Diagnostic, Source, Topic};
use crate::files::argument::has_manifest_extension;
use crate::files::argument::is_kustomization;
use crate::files::exclusion::Exclusion;
use crate::files::location::{Locator, shown};
use crate::stream::parallel;
use crate::yaml::Problem;

const MOST_ENTRIES: usize = 200_000;
const MOST_BYTES: u64 = 256 << 20;
/// For one file that is named neither `.yaml` nor `.json`.
const MOST_OTHER_BYTES: u64 = 1 << 20;
/// Opening a file takes as long as parsing this many bytes.
const BYTES_PER_FILE: usize = 2 << 10;

#[derive(Default)]
pub struct ContextFiles {
    locator: Locator,
}

impl ContextFiles {
    /// The files around `inputs` that are not among them, and a note if there were too many to read.
    pub fn read(
        &mut self,
        inputs: &[Source],
        named: &[PathBuf],
        exclude: &[Pattern],
    ) -> (Vec<Source>, Vec<Diagnostic>) {
        let folders: Vec<_> = named
            .iter()
            .filter(|path| path.is_dir())
            .filter_map(|it| it.canonicalize().ok())
            .collect();
        let root_of = |input: &Source| {
            let real = input.real_path.as_deref()?;
            let named = || {
                folders
                    .iter()
                    .find(|folder| real.starts_with(folder))
                    .cloned()
            };
            input
                .work_tree
                .clone()
                .or_else(named)
                .or(real.parent().map(Path::to_owned))
        };
        let mut roots: Vec<_> = inputs
            .iter()
            .filter_map(root_of)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        // The search of a folder covers those within it.
        roots.dedup_by(|inner, outer| inner.starts_with(outer));

        let known: HashSet<_> = inputs
            .iter()
            .filter_map(|input| input.real_path.as_deref())
            .collect();
        let mut search = Search {
            exclude,
            known,
            paths: Vec::new(),
            others: HashSet::new(),
            entries: 0,
            bytes: 0,
        };
        let note = roots.iter().find(|root| !search.walk(root)).map(|root| {
            let bound = format!(
                "{MOST_ENTRIES} files and folders, or {} MiB of YAML and JSON",
                MOST_BYTES >> 20
            );
            let message = format!(
                "the search for kustomizations stopped at {bound}, so some may have been missed"
            );
            let problem = Problem::new(message)
                .help("leave out the large folders with --exclude or .gitignore");
            Diagnostic::from(Topic::ContextLimit.note(problem)).in_input(&shown(root))
        });

        let mut sources = self.read_all(search.paths);
        let kustomizations = inputs.iter().chain(&sources).filter_map(|one| {
            Some((
                one,
                one.real_path.as_deref().filter(|it| is_kustomization(it))?,
            ))
        });
        let words = kustomizations
            .filter(|_| !search.others.is_empty())
            .flat_map(|(source, path)| {
                words_in(&source.bytes)
                    .map(move |word| path_clean::clean(path.with_file_name("").join(word)))
            });
        let is_small =
            |path: &PathBuf| fs::metadata(path).is_ok_and(|file| file.len() <= MOST_OTHER_BYTES);
        let named: Vec<_> = words
            .collect::<Vec<_>>()
            .into_iter()
            .filter(|path| search.others.remove(path))
            .filter(is_small)
            .collect();
        sources.extend(self.read_all(named));
        (sources, note.into_iter().collect())
    }

    /// A fault in context does not fail the run.
    fn read_all(&mut self, paths: Vec<PathBuf>) -> Vec<Source> {
        let read = parallel::map(&paths, paths.len() * BYTES_PER_FILE, |path| {
            Source::new(shown(path), fs::read(path).ok()?.into()).ok()
        });
        let sources = read.into_iter().zip(paths).filter_map(|(source, path)| {
            let mut source = source?;
            (source.path, source.real_path) = (Some(PathBuf::from(&source.name)), Some(path));
            self.locator.locate(&mut source);
            Some(source)
        });
        sources.collect()
    }
}

/// Whatever may be a path in a kustomization.
fn words_in(text: &[u8]) -> impl Iterator<Item = &str> {
    let words = text.split(|byte| byte.is_ascii_whitespace() || b"\"',[]{}".contains(byte));
    words
        .filter_map(|word| str::from_utf8(word).ok())
        .filter(|word| word.len() > 1 && !word.ends_with(':'))
}

struct Search<'s> {
    exclude: &'s [Pattern],
    known: HashSet<&'s Path>,
    paths: Vec<PathBuf>,
    /// The files with other extensions, which are read only if a kustomization names them.
    others: HashSet<PathBuf>,
    entries: usize,
    bytes: u64,
}

impl Search<'_> {
    /// Returns `false` if it reached a bound.
    fn walk(&mut self, root: &Path) -> bool {
        let (exclude, top) = (self.exclude.to_vec(), root.to_owned());
        let is_kept = move |entry: &ignore::DirEntry| {
            entry.file_name() != ".git" && Exclusion::below(&exclude, &top).keeps(entry.path())
        };
        let mut walk = WalkBuilder::new(root);
        // Only what is committed may decide, or two clones would get different results.
        walk.standard_filters(false)
            .git_ignore(true)
            .require_git(false)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(is_kept);
        for entry in walk.build().flatten() {
            self.entries += 1;
            let path = entry.path();
            let is_wanted = has_manifest_extension(path) || is_kustomization(path);
            let Some(kind) = entry.file_type().filter(|_| !self.known.contains(path)) else {
                continue;
            };
            self.others
                .extend((kind.is_file() && !is_wanted).then(|| path.to_owned()));
            // A linked kustomization builds the folder of the link.
            let is_read =
                is_wanted && (kind.is_file() || kind.is_symlink() && is_kustomization(path));
            let file = is_read
                .then(|| fs::metadata(path).ok())
                .flatten()
                .filter(fs::Metadata::is_file);
            self.bytes += file.as_ref().map_or(0, fs::Metadata::len);
            if self.entries > MOST_ENTRIES || self.bytes > MOST_BYTES {
                return false;
            }
            self.paths.extend(file.map(|_| entry.into_path()));
        }
        true
    }
}
