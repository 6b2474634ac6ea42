//! Reads files and stdin, within the size limit.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use glob::Pattern;

use super::argument::is_stdin;
use super::blocking::Blocking;
use super::location::Locator;
use super::paths::{FileListing, Listed};
use super::side_file::SideFiles;
use super::{bulk, failure};
use crate::config::Config;
use crate::diagnostic::{Bytes, Diagnostic, Error, Source};

use crate::stream::RuleFiles;
use crate::yaml::{Encoding, Problem};

const STDIN: &str = "<stdin>";
pub const DEFAULT_LIMIT: ByteSize = ByteSize::gib(1);

pub struct InputReader<'s> {
    limit: ByteSize,
    side_files: &'s SideFiles,
    stdin_is_spent: bool,

    /// From the walks that rules asked for, once the job had started.
    later_notes: Vec<Diagnostic>,
}

#[derive(Default)]
pub struct Inputs {
    pub sources: Vec<Source>,
    /// What the walk has to say.
    pub notes: Vec<Diagnostic>,
    /// The first input that is an empty pipe.
    empty_pipe: Option<usize>,
}

/// What the inputs are read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To print them all, even a file that two arguments name.
    Stream,
    /// To look resources up, with each file read once.
    Lookup,
    /// To deal with each file on its own, so that one which a walk found need not be a manifest.
    FileByFile,
}

struct Content {
    bytes: Bytes,
    is_pipe: bool,
}

fn name_of(path: &Path) -> String {
    if is_stdin(path) {
        STDIN.to_owned()
    } else {
        path.display().to_string()
    }
}

fn fault(path: &Path, problem: Problem) -> Diagnostic {
    Diagnostic::from(problem).in_input(&name_of(path))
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

    /// `exclude` holds the patterns of the flags, and then those of the configs.
    pub fn manifests(
        &mut self,
        paths: &[PathBuf],
        exclude: [&[Pattern]; 2],
        purpose: Purpose,
    ) -> Result<Inputs, Error> {
        let mut inputs = self.read_all(paths, &exclude.concat(), purpose)?;
        if inputs.sources.is_empty() {
            let cause = match exclude.map(<[_]>::is_empty) {
                [_, true] => "--exclude leaves out every file",
                [true, false] => "the config's `exclude` leaves out every file",
                [false, false] => "--exclude and the config's `exclude` leave out every file",
            };
            return Err(Diagnostic::from(Problem::new(cause)).into());
        }
        let mut locator = Locator::default();
        for source in &mut inputs.sources {
            locator.locate(source);
        }
        Ok(inputs)
    }

    /// Several configs as one, in their order.
    pub fn configs(&mut self, paths: &[PathBuf]) -> Result<Config, Diagnostic> {
        let mut all = Config::default();
        paths
            .iter()
            .try_for_each(|path| self.config(path).map(|config| all.extend(config)))
            .map(|()| all)
    }

    /// Also refuses a report or a log that the config names as an input.
    fn config(&mut self, path: &Path) -> Result<Config, Diagnostic> {
        let (source, folder) = (self.read_one(path)?, path.parent().unwrap_or(Path::new("")));
        let config = Config::from_source(&source, folder)?;
        self.side_files.refuse_among(files_named_by(&config))?;
        Ok(config)
    }

    fn read_one(&mut self, path: &Path) -> Result<Source, Diagnostic> {
        self.side_files.refuse_among([path])?;
        let content = self
            .read(path, self.limit.0)?
            .ok_or_else(|| self.too_large(path))?;
        Source::new(name_of(path), content.bytes)
    }

    fn read_all(
        &mut self,
        arguments: &[PathBuf],
        exclude: &[Pattern],
        purpose: Purpose,
    ) -> Result<Inputs, Error> {
        self.side_files.refuse_among(arguments)?;
        let mut listing = FileListing::of(
            arguments,
            exclude,
            self.side_files,
            purpose == Purpose::FileByFile,
        );
        if purpose != Purpose::Stream {
            listing.drop_repeats();
        }
        let FileListing {
            files,
            notes,
            mut faults,
        } = listing;
        let (mut inputs, mut budget) = (
            Inputs {
                notes,
                ..Inputs::default()
            },
            self.limit.0,
        );
        for mut file in files {
            file.is_found &= purpose == Purpose::FileByFile;
            let Some(content) = self.read(&file.path, budget).transpose() else {
                faults.push(self.too_large(&file.path));
                break;
            };
            match content.and_then(|content| Ok((decode(file, content.bytes)?, content.is_pipe))) {
                Ok((source, is_pipe)) => {
                    budget = budget.saturating_sub(source.bytes.len() as u64);
                    if is_pipe && source.bytes.trim_ascii().is_empty() {
                        inputs.empty_pipe.get_or_insert(inputs.sources.len());
                    }
                    inputs.sources.push(source);
                }
                Err(fault) => faults.push(fault),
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
        if is_stdin(path) && std::mem::replace(&mut self.stdin_is_spent, true) {
            return Err(fault(
                path,
                Problem::new("it can be read only once")
                    .help("give all but one of its uses a file"),
            ));
        }
        let unreadable = |error: io::Error| {
            fault(
                path,
                Problem::new(format!("cannot read it: {}", failure::cause(&error))),
            )
        };
        let file = if is_stdin(path) {
            Blocking::of(io::stdin())
        } else {
            File::open(path).map(Blocking)
        }
        .map_err(unreadable)?;
        let metadata = file.0.metadata().map_err(unreadable)?;
        let bytes = bulk::read(&file, metadata.len(), budget).map_err(unreadable)?;
        Ok(bytes.map(|bytes| Content {
            bytes,
            is_pipe: is_pipe(&metadata),
        }))
    }

    fn too_large(&self, path: &Path) -> Diagnostic {
        let problem = Problem::new(format!(
            "the input exceeds the size limit of {}",
            self.limit
        ));
        fault(path, problem.help("raise the limit with --max-input-size"))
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

/// A found file that cannot be decoded and shows no `kind` counts as empty, like any other that holds no resource.
fn decode(
    Listed {
        path,
        argument,
        is_found,
        real_path,
    }: Listed,
    bytes: Bytes,
) -> Result<Source, Diagnostic> {
    let is_no_manifest = is_found && Encoding::decode(&bytes).is_err() && !shows_kind(&bytes);
    let mut source = Source::new(
        name_of(&path),
        if is_no_manifest {
            Vec::new().into()
        } else {
            bytes
        },
    )?;
    (source.argument, source.is_found, source.real_path) = (argument, is_found, real_path);
    source.path = Some(path).filter(|path| !is_stdin(path));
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

fn is_pipe(metadata: &fs::Metadata) -> bool {
    // `/dev/null` is a way to say that there is nothing.
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_char_device(&metadata.file_type()) {
        return false;
    }
    !metadata.is_file()
}

impl RuleFiles for InputReader<'_> {
    fn values(&mut self, path: &Path) -> Result<Source, Diagnostic> {
        self.read_one(path)
    }

    fn later_notes(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.later_notes)
    }

    fn running_objects(&mut self, paths: &[&Path]) -> Result<Vec<Source>, Diagnostic> {
        let paths: Vec<_> = paths.iter().map(PathBuf::from).collect();
        let inputs = self
            .read_all(&paths, &[], Purpose::Lookup)
            .map_err(|mut error| error.0.swap_remove(0))?;
        self.later_notes.extend(inputs.notes);
        match inputs.empty_pipe {
            Some(index) => Err(inputs.sources[index].diagnose(
                Problem::new("the running objects are an empty pipe, which is what a failed command looks like")
                    .help("write it to a file first, as in `kubectl get ... > live.yaml &&`; an empty file means a first release"),
            )),
            None => Ok(inputs.sources),
        }
    }
}
