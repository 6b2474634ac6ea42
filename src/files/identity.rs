//! Tells whether two paths lead to one file, through links of either kind, even if it does not exist yet.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use super::blocking::Blocking;

/// Linux gives up on a chain of links at this length.
const MOST_LINKS: usize = 40;

#[derive(PartialEq, Eq)]
pub enum FileIdentity {
    #[cfg(unix)]
    Inode {
        device: u64,
        number: u64,
    },
    RealPath(PathBuf),
}

impl FileIdentity {
    /// `None` for folders, pipes and devices, where writing destroys nothing.
    pub fn of(path: &Path) -> Option<Self> {
        let Ok(metadata) = fs::metadata(path) else {
            return Self::of_absent(path);
        };
        if !metadata.is_file() {
            return None;
        }
        Self::of_inode(&metadata).or_else(|| fs::canonicalize(path).ok().map(Self::RealPath))
    }

    pub fn of_stdin() -> Option<Self> {
        let Blocking(stdin) = Blocking::of(std::io::stdin()).ok()?;
        let metadata = stdin.metadata().ok()?;
        if !metadata.is_file() {
            return None;
        }
        Self::of_inode(&metadata)
    }

    /// Where writing to `path` would create a file. It may be a link that leads nowhere yet.
    fn of_absent(path: &Path) -> Option<Self> {
        let mut end = std::path::absolute(path).ok()?;
        for _ in 1..MOST_LINKS {
            let Ok(target) = fs::read_link(&end) else {
                break;
            };
            end = end.parent()?.join(target);
        }
        let folder = fs::canonicalize(end.parent()?).ok()?;
        Some(Self::RealPath(folder.join(end.file_name()?)))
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
