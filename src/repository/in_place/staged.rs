//! Replaces one file so that it is whole at every moment, old or new.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::files::argument::{TEMPORARY_PREFIX, TEMPORARY_SUFFIX};

/// New content that is safely on disk, beside the file that it will replace. Dropping it removes the temporary file.
pub struct Staged {
    temporary: TempPath,
    target: PathBuf,
}

impl Staged {
    /// The new file gets the mode and, where that is allowed, the owner of `like`.
    pub fn write(target: PathBuf, content: &[u8], like: &Metadata) -> io::Result<Self> {
        Self::write_with(target, content, like, |_, _| Ok(()))
    }

    /// Like `write`, and the new file also gets the ACL and the extended attributes of `target`.
    pub fn write_keeping_attributes(
        target: PathBuf,
        content: &[u8],
        like: &Metadata,
    ) -> io::Result<Self> {
        #[cfg(unix)]
        return Self::write_with(target, content, like, super::attributes::copy);
        #[cfg(not(unix))]
        Self::write(target, content, like)
    }

    fn write_with(
        target: PathBuf,
        content: &[u8],
        like: &Metadata,
        copy_attributes: fn(&Path, &File) -> io::Result<()>,
    ) -> io::Result<Self> {
        let folder = target.parent().unwrap_or(Path::new("."));
        let (mut file, temporary) = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .suffix(TEMPORARY_SUFFIX)
            .tempfile_in(folder)?
            .into_parts();
        file.write_all(content)?;
        #[cfg(unix)]
        try_to_copy_owner(like, &file);
        // Until it gets its mode, the file is private, whatever ACL it has inherited.
        copy_attributes(&target, &file)?;
        file.set_permissions(like.permissions())?;
        flush_to_disk(&file)?;
        Ok(Self { temporary, target })
    }

    pub fn target(&self) -> &Path {
        &self.target
    }

    pub fn temporary(&self) -> &Path {
        &self.temporary
    }

    pub fn commit(self) -> io::Result<()> {
        self.temporary
            .persist(&self.target)
            .map_err(|failure| failure.error)
    }

    /// Swaps the two files in one step, which a second call undoes. Returns `false` if the system cannot do that.
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    pub fn swap(&self) -> io::Result<bool> {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        use rustix::io::Errno;
        // A sandbox may answer with `PERM` for a call that it does not know. A plain rename will tell.
        const UNSUPPORTED: [Errno; 4] = [Errno::INVAL, Errno::NOSYS, Errno::NOTSUP, Errno::PERM];
        match renameat_with(
            CWD,
            self.temporary(),
            CWD,
            self.target(),
            RenameFlags::EXCHANGE,
        ) {
            Ok(()) => Ok(true),
            Err(error) if UNSUPPORTED.contains(&error) => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    pub fn swap(&self) -> io::Result<bool> {
        Ok(false)
    }

    /// Leaves the temporary file on disk.
    pub fn keep(mut self) -> PathBuf {
        self.temporary.disable_cleanup(true);
        self.temporary.to_path_buf()
    }
}

/// On macOS, `sync_all` also asks the drive to empty its cache, which a network share refuses.
fn flush_to_disk(file: &File) -> io::Result<()> {
    #[cfg(target_os = "macos")]
    use rustix::io::Errno;
    let flushed = file.sync_all();
    #[cfg(target_os = "macos")]
    if let Err(error) = &flushed
        && let Some(Errno::NOTSUP | Errno::INVAL | Errno::NOTTY) = Errno::from_io_error(error)
    {
        return Ok(rustix::fs::fsync(file)?);
    }
    flushed
}

/// Only root may give a file away, but a member of the group may still keep the group.
#[cfg(unix)]
fn try_to_copy_owner(like: &Metadata, file: &File) {
    use std::os::unix::fs::{MetadataExt, fchown};
    if fchown(file, Some(like.uid()), Some(like.gid())).is_err() {
        let _ = fchown(file, None, Some(like.gid()));
    }
}
