//! Foresees the reasons for which a file could not be replaced by a rename.

use std::fs::Metadata;
use std::path::Path;

/// Why the file at the real path `file` cannot be replaced, if that shows beforehand.
pub fn find(file: &Path, metadata: &Metadata) -> Option<&'static str> {
    let folder = file.parent()?;
    in_flags(file, folder).or_else(|| {
        is_guarded_by_sticky_folder(metadata, folder)
            .then_some("it is another user's file in a sticky folder")
    })
}

#[cfg(target_os = "linux")]
fn in_flags(file: &Path, folder: &Path) -> Option<&'static str> {
    use rustix::fs::{AtFlags, CWD, StatxAttributes as Flags, StatxFlags, statx};
    let flags_of = |path| {
        statx(CWD, path, AtFlags::empty(), StatxFlags::empty())
            .map_or(Flags::empty(), |found| found.stx_attributes)
    };
    let (file, folder) = (flags_of(file), flags_of(folder));
    let obstacles = [
        (file, Flags::IMMUTABLE, "it is immutable"),
        (file, Flags::APPEND, "it is append-only"),
        (
            file,
            Flags::MOUNT_ROOT,
            "it is a mount point; mount its folder instead",
        ),
        (folder, Flags::IMMUTABLE, "its folder is immutable"),
        (folder, Flags::APPEND, "its folder is append-only"),
    ];
    obstacles
        .into_iter()
        .find(|(flags, flag, _)| flags.contains(*flag))
        .map(|(.., cause)| cause)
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
    file.uid() != user
        && folder
            .metadata()
            .is_ok_and(|folder| folder.mode() & STICKY != 0 && folder.uid() != user)
        && !may_act_as_any_owner()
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
