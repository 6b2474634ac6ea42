//! `--in-place`: replaces all the files that change or none, and never one that changed after it was read.

#[cfg(unix)]
mod attributes;
mod folder_locks;
pub mod interrupt;
mod obstacles;
pub mod staged;

use std::borrow::Cow;
use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

use self::interrupt::Deferral;
use self::staged::Staged;
use crate::diagnostic::{Diagnostic, Error, Source};
use crate::files::failure;
use crate::output::stream;
use crate::run::Run;
use crate::stream::parallel;
use crate::yaml::{Encoding, Problem};

/// Waiting for the disk to store one file takes as long as parsing this many bytes.
const BYTES_PER_FLUSH: usize = 16 << 10;

/// No file is replaced until the new content of all of them has been written. Returns how many were.
pub fn rewrite(sources: &[Source], run: &Run) -> Result<usize, Error> {
    let deferral = Deferral::begin().map_err(|error| {
        Diagnostic::from(Problem::new(format!(
            "cannot catch signals, so no file was changed: {}",
            failure::cause(&error)
        )))
    })?;
    let stop_if_interrupted = || match deferral.is_interrupted() {
        true => Err(Diagnostic::from(Problem::new(
            "interrupted, so no file was changed",
        ))),
        false => Ok(()),
    };

    let indexes: Vec<_> = (0..sources.len()).collect();
    let staged = parallel::map(
        &indexes,
        indexes.len().saturating_mul(BYTES_PER_FLUSH),
        |&index| {
            let source = &sources[index];
            let Some(path) = source
                .path
                .as_deref()
                .filter(|_| !deferral.is_interrupted())
            else {
                return Ok(None);
            };
            let Some(content) = stream::edited(run, sources, index)? else {
                return Ok(None);
            };
            let staged = Replacement::stage(source, path, source.encoding.encode(content));
            staged
                .map(Some)
                .map_err(|fault| fault.explain(source, Outcome::NothingChanged))
        },
    );
    stop_if_interrupted()?;
    let replacements: Vec<_> = failure::gather(staged)?.into_iter().flatten().collect();

    let folders = replacements
        .iter()
        .filter_map(|replacement| replacement.staged.target().parent())
        .collect();
    let _locks = folder_locks::acquire(&folders, &deferral);
    failure::gather(replacements.iter().map(|replacement| {
        let checked = replacement.check_original_at(replacement.staged.target());
        checked.map_err(|fault| fault.explain(replacement.source, Outcome::NothingChanged))
    }))?;
    // From here on, a signal waits until the last file is done.
    stop_if_interrupted()?;
    let count = replacements.len();
    replace_all(replacements).map(|()| count)
}

fn replace_all(replacements: Vec<Replacement<'_>>) -> Result<(), Error> {
    let mut progress = Progress::default();
    for replacement in replacements {
        let source = replacement.source;
        if let Err(fault) = progress.replace(replacement) {
            let left_changed = progress.undo();
            let outcome = if left_changed.is_empty() {
                Outcome::NothingChanged
            } else {
                Outcome::SomeChanged
            };
            return Err(Error::of_many(
                [fault.explain(source, outcome)]
                    .into_iter()
                    .chain(left_changed)
                    .collect(),
            ));
        }
    }
    Ok(())
}

#[derive(Default)]
struct Progress<'s> {
    /// The original of each is now its temporary file.
    swapped: Vec<Replacement<'s>>,
    /// The original of each is gone.
    renamed: Vec<&'s Source>,
}

impl<'s> Progress<'s> {
    fn replace(&mut self, replacement: Replacement<'s>) -> Result<(), Fault> {
        if replacement.staged.swap()? {
            // Checking what was taken out leaves no moment in which a save could go unseen.
            let checked = replacement.check_original_at(replacement.staged.temporary());
            self.swapped.push(replacement);
            return checked;
        }
        replacement.check_original_at(replacement.staged.target())?;
        replacement.staged.commit()?;
        self.renamed.push(replacement.source);
        Ok(())
    }

    /// Puts the originals back, and returns an error for each file that stays changed.
    fn undo(self) -> Vec<Diagnostic> {
        let stays = |source: &Source, why: &str| {
            source.diagnose(Problem::new(format!("it was already replaced, and {why}")))
        };
        let mut left: Vec<_> = self
            .renamed
            .iter()
            .map(|source| stays(source, "this file system cannot undo that"))
            .collect();
        for Replacement {
            source,
            staged,
            content,
            ..
        } in self.swapped.into_iter().rev()
        {
            let is_ours = holds(staged.target(), &content).unwrap_or(false);
            if !(is_ours && staged.swap().unwrap_or(false)) {
                left.push(stays(
                    source,
                    &format!(
                        "cannot be put back; the old file is {}",
                        staged.keep().display()
                    ),
                ));
            }
        }
        left
    }
}

struct Replacement<'s> {
    source: &'s Source,
    staged: Staged,
    content: Vec<u8>,
    /// The original's, when it was copied to the new file.
    metadata: Metadata,
}

impl<'s> Replacement<'s> {
    fn stage(source: &'s Source, path: &Path, content: Vec<u8>) -> Result<Self, Fault> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file").into());
        }
        // Replacing a symlink's target keeps the link.
        let target = fs::canonicalize(path)?;
        if let Some(obstacle) = obstacles::find(&target, &metadata) {
            return Err(io::Error::other(obstacle).into());
        }
        let staged = Staged::write_keeping_attributes(target, &content, &metadata)?;
        Ok(Self {
            source,
            staged,
            content,
            metadata,
        })
    }

    /// Compares the bytes, since a quick save can leave the size and the times as they were.
    fn check_original_at(&self, path: &Path) -> Result<(), Fault> {
        let original = match self.source.encoding {
            Encoding::Utf8 => Cow::Borrowed(&*self.source.bytes),
            encoding => Cow::Owned(encoding.encode(self.source.bytes.to_vec())),
        };
        let is_same = has_same_access(&fs::symlink_metadata(path)?, &self.metadata)
            && holds(path, &original)?;
        if is_same { Ok(()) } else { Err(Fault::Changed) }
    }
}

fn holds(path: &Path, content: &[u8]) -> io::Result<bool> {
    let metadata = fs::symlink_metadata(path)?;
    Ok(metadata.is_file() && metadata.len() == content.len() as u64 && fs::read(path)? == content)
}

fn has_same_access(one: &Metadata, other: &Metadata) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if (one.uid(), one.gid()) != (other.uid(), other.gid()) {
            return false;
        }
    }
    one.permissions() == other.permissions()
}

enum Fault {
    Changed,
    Unwritable(io::Error),
}

enum Outcome {
    NothingChanged,
    SomeChanged,
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound {
            Self::Changed
        } else {
            Self::Unwritable(error)
        }
    }
}

impl Fault {
    fn explain(self, source: &Source, outcome: Outcome) -> Diagnostic {
        let outcome = match outcome {
            Outcome::NothingChanged => "no file was changed",
            Outcome::SomeChanged => "only the files named below were changed",
        };
        source.diagnose(match self {
            Self::Changed => Problem::new(format!("it changed after it was read, so {outcome}"))
                .help("run podstamp again once the editor or the other run is done"),
            Self::Unwritable(error) => Problem::new(format!(
                "cannot write it, so {outcome}: {}",
                failure::cause(&error)
            )),
        })
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    /// No run can be made to meet a save between its last check and its renames.
    #[test]
    fn a_save_among_the_renames_is_kept_and_the_other_files_are_put_back() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["a", "b", "c"];
        let sources = names.map(|name| Source::new(name, b"old".to_vec().into()).unwrap());
        let stage = |source| {
            let Source { name, bytes, .. }: &Source = source;
            fs::write(folder.path().join(name), &**bytes).unwrap();
            Replacement::stage(source, &folder.path().join(name), b"new".to_vec())
                .ok()
                .unwrap()
        };
        let replacements = sources.iter().map(stage).collect();
        fs::write(folder.path().join("b"), "own").unwrap();

        let error = replace_all(replacements).unwrap_err().to_string();
        assert!(
            error.starts_with("b: it changed after it was read, so no file was changed"),
            "{error}"
        );
        assert_eq!(
            names.map(|name| fs::read_to_string(folder.path().join(name)).unwrap()),
            ["old", "own", "old"]
        );
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), names.len());
    }
}
