//! Tells what a path is by its name alone.

use std::path::Path;

use crate::config::has_wildcard;

const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

pub fn has_manifest_extension(path: &Path) -> bool {
    path.extension().is_some_and(|found| {
        EXTENSIONS
            .iter()
            .any(|known| found.eq_ignore_ascii_case(known))
    })
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn is_glob(path: &Path) -> bool {
    path.to_str().is_some_and(has_wildcard)
}

pub fn is_recursive(glob: &Path) -> bool {
    glob.iter().any(|part| part == "**")
}

const KUSTOMIZATION_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn is_kustomization(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| KUSTOMIZATION_NAMES.iter().any(|known| name == *known))
}

pub const TEMPORARY_PREFIX: &str = ".podstamp-";
pub const TEMPORARY_SUFFIX: &str = ".tmp";

/// Whether a file of this name is a replacement that another run of `--in-place` is writing.
pub fn is_temporary(name: &[u8]) -> bool {
    name.starts_with(TEMPORARY_PREFIX.as_bytes()) && name.ends_with(TEMPORARY_SUFFIX.as_bytes())
}
