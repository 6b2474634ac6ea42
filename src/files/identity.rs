//! Tells whether two paths lead to one file, through links of either kind, even if it does not exist yet.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

/// Linux gives up on a chain of links at this length.
const MOST_LINKS: usize = 40;

#[derive(PartialEq, Eq)]
pub enum FileIdentity {
    Inode { device: u64, number: u64 },
    RealPath(PathBuf),
}

impl FileIdentity {
    /// `None` for folders, pipes and devices, where writing destroys nothing.
    pub fn of(path: &Path) -> Option<Self> {
        match fs::metadata(path) {
            Ok(metadata) if !metadata.is_file() => None,
            Ok(metadata) => Self::of_inode(&metadata)
                .or_else(|| fs::canonicalize(path).ok().map(Self::RealPath)),
            Err(_) => Self::of_absent(path),
        }
    }

    pub fn of_stdin() -> Option<Self> {
        let metadata = super::blocking::Blocking::of(std::io::stdin())
            .ok()?
            .0
            .metadata()
            .ok()?;
        Self::of_inode(&metadata).filter(|_| metadata.is_file())
    }

    /// Where writing to `path` would create a file.
    fn of_absent(path: &Path) -> Option<Self> {
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let end = std::iter::successors(std::path::absolute(path).ok(), follow)
            .take(MOST_LINKS)
            .last()?;
        Some(Self::RealPath(
            fs::canonicalize(end.parent()?).ok()?.join(end.file_name()?),
        ))
    }

    #[cfg(unix)]
    fn of_inode(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self::Inode {
            device: metadata.dev(),
            number: metadata.ino(),
        })
    }

    #[cfg(not(unix))]
    fn of_inode(_: &Metadata) -> Option<Self> {
        None
    }
}
