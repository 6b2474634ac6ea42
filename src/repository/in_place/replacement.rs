//! The new content of one input, and the check that the input is still what was read.

use std::borrow::Cow;
use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

use super::obstacles;
use super::staged::Staged;
use crate::diagnostic::{Diagnostic, Source};
use crate::files::failure;
use crate::yaml::{Encoding, Problem};

pub struct FileReplacement<'s> {
    pub source: &'s Source,
    pub staged: Staged,
    content: Vec<u8>,
    /// The owner and the mode that the new file was given.
    original_metadata: Metadata,
}

impl<'s> FileReplacement<'s> {
    pub fn stage(source: &'s Source, path: &Path, content: Vec<u8>) -> Result<Self, ReplaceError> {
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
            original_metadata: metadata,
        })
    }

    /// Compares the bytes, since a quick save can leave the size and the times as they were.
    pub fn check_original_at(&self, path: &Path) -> Result<(), ReplaceError> {
        let original = match self.source.encoding {
            Encoding::Utf8 => Cow::Borrowed(&*self.source.bytes),
            encoding => Cow::Owned(encoding.encode(self.source.bytes.to_vec())),
        };
        let metadata = fs::symlink_metadata(path)?;
        if has_same_access(&metadata, &self.original_metadata) && holds(path, &original)? {
            Ok(())
        } else {
            Err(ReplaceError::Changed)
        }
    }

    /// Undoes the swap, unless someone has saved the file since. Returns whether the original is back.
    pub fn swap_back(&self) -> bool {
        let is_untouched = holds(self.staged.target(), &self.content).unwrap_or(false);
        is_untouched && self.staged.swap().unwrap_or(false)
    }
}

fn holds(path: &Path, content: &[u8]) -> io::Result<bool> {
    let metadata = fs::symlink_metadata(path)?;
    Ok(metadata.is_file() && metadata.len() == content.len() as u64 && fs::read(path)? == content)
}

fn has_same_access(now: &Metadata, before: &Metadata) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if now.uid() != before.uid() || now.gid() != before.gid() {
            return false;
        }
    }
    now.permissions() == before.permissions()
}

pub enum ReplaceError {
    /// The file was saved or deleted after it was read.
    Changed,
    Unwritable(io::Error),
}

/// What a failed run leaves behind.
pub enum Aftermath {
    NothingChanged,
    SomeChanged,
}

impl From<io::Error> for ReplaceError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound {
            Self::Changed
        } else {
            Self::Unwritable(error)
        }
    }
}

impl ReplaceError {
    pub fn explain(self, source: &Source, aftermath: Aftermath) -> Diagnostic {
        let aftermath = match aftermath {
            Aftermath::NothingChanged => "no file was changed",
            Aftermath::SomeChanged => "only the files named below were changed",
        };
        let problem = match self {
            Self::Changed => Problem::new(format!("it changed after it was read, so {aftermath}"))
                .help("run podstamp again once the editor or the other run is done"),
            Self::Unwritable(error) => {
                let cause = failure::cause(&error);
                Problem::new(format!("cannot write it, so {aftermath}: {cause}"))
            }
        };
        source.diagnose(problem)
    }
}
