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
