//! Foresees the reasons for which a file could not be replaced by a rename.

use std::fs::Metadata;
use std::path::Path;

/// Why the file at the real path `file` cannot be replaced, if that shows beforehand.
pub fn find(file: &Path, metadata: &Metadata) -> Option<&'static str> {
    let folder = file.parent()?;
    if let Some(obstacle) = in_flags(file, folder) {
        return Some(obstacle);
    }
    // Elsewhere the folder's permissions decide.
    if cfg!(windows) && metadata.permissions().readonly() {
        return Some("it is read-only");
    }
    if is_guarded_by_sticky_folder(metadata, folder) {
        return Some("it is another user's file in a sticky folder");
    }
    None
}

#[cfg(target_os = "linux")]
fn in_flags(file: &Path, folder: &Path) -> Option<&'static str> {
    use rustix::fs::{AtFlags, CWD, StatxAttributes as Flags, StatxFlags, statx};
    let flags_of = |path| match statx(CWD, path, AtFlags::empty(), StatxFlags::empty()) {
        Ok(status) => status.stx_attributes,
        Err(_) => Flags::empty(),
    };
    let file_flags = flags_of(file);
    let folder_flags = flags_of(folder);
    if file_flags.contains(Flags::IMMUTABLE) {
        Some("it is immutable")
    } else if file_flags.contains(Flags::APPEND) {
        Some("it is append-only")
    } else if file_flags.contains(Flags::MOUNT_ROOT) {
        Some("it is a mount point; mount its folder instead")
    } else if folder_flags.contains(Flags::IMMUTABLE) {
        Some("its folder is immutable")
    } else if folder_flags.contains(Flags::APPEND) {
        Some("its folder is append-only")
    } else {
        None
    }
}

#[cfg(not(target_os = "linux"))]
fn in_flags(_: &Path, _: &Path) -> Option<&'static str> {
    None
}

#[cfg(unix)]
fn is_guarded_by_sticky_folder(file: &Metadata, folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    const STICKY: u32 = 0o1000;
    let user = rustix::process::geteuid().as_raw();
    if file.uid() == user {
        return false;
    }
    let Ok(folder) = folder.metadata() else {
        return false;
    };
    folder.mode() & STICKY != 0 && folder.uid() != user && !may_act_as_any_owner()
}

#[cfg(not(unix))]
fn is_guarded_by_sticky_folder(_: &Metadata, _: &Path) -> bool {
    false
}

#[cfg(target_os = "linux")]
fn may_act_as_any_owner() -> bool {
    use rustix::thread::{CapabilitySet, capabilities};
    capabilities(None).map_or(true, |sets| sets.effective.contains(CapabilitySet::FOWNER))
}

#[cfg(all(unix, not(target_os = "linux")))]
fn may_act_as_any_owner() -> bool {
    rustix::process::geteuid().is_root()
}
