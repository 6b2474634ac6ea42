//! Reads files and stdin, within the size limit.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::slice;

use bytesize::ByteSize;
use glob::Pattern;

use super::argument::is_stdin;
use super::blocking::Blocking;
use super::exclusion::ExcludePatterns;
use super::location::Locator;
pub use super::paths::Purpose;
use super::paths::{FileListing, Listed};
use super::side_file::SideFiles;
use super::{bulk, failure};
use crate::config::Config;
use crate::diagnostic::{Bytes, Diagnostic, Error, Source, add_exclude_help};
use crate::input::{InputId, LiveFolders, RuleFiles};
use crate::yaml::{Encoding, Problem};

const STDIN: &str = "<stdin>";
pub const DEFAULT_LIMIT: ByteSize = ByteSize::gib(1);

pub struct InputReader<'s> {
    limit: ByteSize,
    side_files: &'s SideFiles,
    stdin_is_spent: bool,
    /// From walking the folders of `--live` and `--preserve-from`, which happens once the run has started.
    later_notes: Vec<Diagnostic>,
}

#[derive(Default)]
pub struct Inputs {
    pub sources: Vec<Source>,
    /// What the walk has to say.
    pub notes: Vec<Diagnostic>,
    /// The links to other folders, which the walk did not enter.
    pub unread_folders: Vec<PathBuf>,
    first_empty_pipe: Option<InputId>,
}

struct Content {
    bytes: Bytes,
    is_pipe: bool,
}

impl<'s> InputReader<'s> {
    pub fn new(limit: ByteSize, side_files: &'s SideFiles) -> Self {
        Self {
            limit,
            side_files,
            stdin_is_spent: false,
            later_notes: Vec::new(),
        }
    }

    pub fn manifests(
        &mut self,
        paths: &[PathBuf],
        exclude: ExcludePatterns<'_>,
        purpose: Purpose,
    ) -> Result<Inputs, Error> {
        self.side_files.refuse_among(paths)?;
        let listing = FileListing::of(paths, &exclude.all(), self.side_files, purpose);
        // A hook names whichever files have changed, and all of them may be excluded.
        let may_be_hook =
            purpose == Purpose::FileByFile && listing.excluded_in_work_trees == paths.len();
        let mut inputs = self.read_listed(listing)?;
        if inputs.sources.is_empty() && !may_be_hook {
            return Err(exclude.explain_no_files().into());
        }
        let mut locator = Locator::default();
        for source in &mut inputs.sources {
            locator.locate(source);
        }
        Ok(inputs)
    }

    /// Drops each pattern that leaves out a whole argument, as in `--exclude 'live/*' --live live .`.
    /// Such a pattern is there to keep those files out of the input.
    fn patterns_within(&self, arguments: &[PathBuf], exclude: &[Pattern]) -> Vec<Pattern> {
        let empties = |pattern: &Pattern, argument: &PathBuf| {
            let listing = FileListing::of(
                slice::from_ref(argument),
                slice::from_ref(pattern),
                self.side_files,
                Purpose::RunningObjects,
            );
            listing.files.is_empty()
        };
        let mut patterns = exclude.to_vec();
        patterns.retain(|pattern| !arguments.iter().any(|argument| empties(pattern, argument)));
        patterns
    }

    /// Several configs as one, in their order. It refuses a report or a log that one of them names as an input.
    pub fn configs(&mut self, paths: &[PathBuf]) -> Result<Config, Diagnostic> {
        let mut all = Config::default();
        for path in paths {
            let source = self.read_file(path)?;
            let folder = path.parent().unwrap_or(Path::new(""));
            let config = Config::from_source(&source, folder)?;
            self.side_files.refuse_among(files_named_by(&config))?;
            all.add_config(config)?;
        }
        Ok(all)
    }

    fn read_file(&mut self, path: &Path) -> Result<Source, Diagnostic> {
        self.side_files.refuse_among([path])?;
        match self.read(path, self.limit.0)? {
            Some(content) => Source::new(name_of(path), content.bytes),
            None => Err(self.too_large(path)),
        }
    }

    /// Goes on after a bad file, so that one run names them all.
    fn read_listed(&mut self, listing: FileListing) -> Result<Inputs, Error> {
        let mut faults = listing.faults;
        let mut inputs = Inputs {
            notes: listing.notes,
            unread_folders: listing.unread_folders,
            ..Inputs::default()
        };
        let mut budget = self.limit.0;
        for file in listing.files {
            let is_excludable = file.is_excludable;
            let explain = |mut fault: Diagnostic| {
                if is_excludable {
                    add_exclude_help(&mut fault.0.help);
                }
                fault
            };
            let content = match self.read(&file.path, budget) {
                Ok(Some(content)) => content,
                Ok(None) => {
                    faults.push(explain(self.too_large(&file.path)));
                    break;
                }
                Err(fault) => {
                    faults.push(explain(fault));
                    continue;
                }
            };
            match decode(file, content.bytes) {
                Ok(source) => {
                    budget = budget.saturating_sub(source.bytes.len() as u64);
                    if content.is_pipe && source.bytes.trim_ascii().is_empty() {
                        inputs
                            .first_empty_pipe
                            .get_or_insert(InputId(inputs.sources.len()));
                    }
                    inputs.sources.push(source);
                }
                Err(fault) => faults.push(explain(fault)),
            }
        }
        if faults.is_empty() {
            Ok(inputs)
        } else {
            Err(Error::of_many(faults))
        }
    }

    /// `None` if it is longer than `budget`.
    fn read(&mut self, path: &Path, budget: u64) -> Result<Option<Content>, Diagnostic> {
        if is_stdin(path) {
            if self.stdin_is_spent {
                let problem = Problem::new("it can be read only once")
                    .help("give all but one of its uses a file");
                return Err(fault(path, problem));
            }
            self.stdin_is_spent = true;
        }
        read_content(path, budget).map_err(|error| {
            let cause = failure::cause(&error);
            fault(path, Problem::new(format!("cannot read it: {cause}")))
        })
    }

    fn too_large(&self, path: &Path) -> Diagnostic {
        let limit = self.limit;
        let problem = Problem::new(format!("the input exceeds the size limit of {limit}"));
        fault(path, problem.help("raise the limit with --max-input-size"))
    }
}

impl RuleFiles for InputReader<'_> {
    fn values(&mut self, path: &Path) -> Result<Source, Diagnostic> {
        self.read_file(path)
    }

    fn running_objects(
        &mut self,
        paths: &[&Path],
        exclude: &[Pattern],
        folders: LiveFolders,
    ) -> Result<Vec<Source>, Diagnostic> {
        let paths: Vec<_> = paths.iter().map(PathBuf::from).collect();
        self.side_files.refuse_among(&paths)?;
        let purpose = match folders {
            LiveFolders::ReadWhole => Purpose::RunningObjects,
            LiveFolders::AllManifests => Purpose::Lookup,
            LiveFolders::FilesWithRoles => Purpose::FileByFile,
        };
        let exclude = self.patterns_within(&paths, exclude);
        let listing = FileListing::of(&paths, &exclude, self.side_files, purpose);
        let mut inputs = self
            .read_listed(listing)
            .map_err(|Error(mut faults)| faults.swap_remove(0))?;
        self.later_notes.extend(inputs.notes);
        if folders == LiveFolders::FilesWithRoles {
            let mut locator = Locator::default();
            for source in &mut inputs.sources {
                locator.locate(source);
            }
        }
        if let Some(input) = inputs.first_empty_pipe {
            let message =
                "the running objects are an empty pipe, which is what a failed command looks like";
            let help = "write it to a file first, as in `kubectl get ... > live.yaml &&`; \
                        an empty file means a first release";
            return Err(inputs.sources[input].diagnose(Problem::new(message).help(help)));
        }
        Ok(inputs.sources)
    }

    fn later_notes(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.later_notes)
    }
}

/// The one list of the files that rules read. Neither the report nor the log may be among them.
pub fn files_named_by(config: &Config) -> impl Iterator<Item = &PathBuf> {
    config.rules.iter().flat_map(|rule| {
        rule.values
            .iter()
            .chain(&rule.preserve_from)
            .chain(&rule.live)
    })
}

/// `None` if it is longer than `budget`.
fn read_content(path: &Path, budget: u64) -> io::Result<Option<Content>> {
    let file = if is_stdin(path) {
        Blocking::of(io::stdin())?
    } else {
        Blocking(File::open(path)?)
    };
    // Windows has no metadata for the console or `NUL`, and may describe a pipe as a file.
    let metadata = file.0.metadata().ok();
    let size = metadata.as_ref().map_or(0, Metadata::len);
    let Some(bytes) = bulk::read(&file, size, budget)? else {
        return Ok(None);
    };
    let is_pipe = metadata.as_ref().is_some_and(is_pipe) || cfg!(windows) && is_stdin(path);
    Ok(Some(Content { bytes, is_pipe }))
}

fn decode(file: Listed, mut bytes: Bytes) -> Result<Source, Diagnostic> {
    // A walk may find binary data. That counts as empty, like any other file that holds no resource.
    if file.came_from_walk && Encoding::decode(&bytes).is_err() && !shows_kind(&bytes) {
        bytes = Vec::new().into();
    }
    let mut source = Source::new(name_of(&file.path), bytes)?;
    source.argument = file.argument;
    source.came_from_walk = file.came_from_walk;
    source.is_excludable = file.is_excludable;
    source.real_path = file.real_path;
    if !is_stdin(&file.path) {
        source.path = Some(file.path);
    }
    Ok(source)
}

/// Without their zero bytes, UTF-16 and UTF-32 spell a key as ASCII does.
fn shows_kind(undecodable: &[u8]) -> bool {
    let text: Vec<_> = undecodable
        .iter()
        .copied()
        .filter(|byte| !b"\0\"' \t".contains(byte))
        .collect();
    memchr::memmem::find(&text, b"kind:").is_some()
}

fn is_pipe(metadata: &Metadata) -> bool {
    // `/dev/null` is a way to say that there is nothing.
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_char_device(&metadata.file_type()) {
        return false;
    }
    !metadata.is_file()
}

fn fault(path: &Path, problem: Problem) -> Diagnostic {
    Diagnostic::from(problem).in_input(&name_of(path))
}

fn name_of(path: &Path) -> String {
    if is_stdin(path) {
        STDIN.to_owned()
    } else {
        path.display().to_string()
    }
}
