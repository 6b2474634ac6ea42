//! Tells the kinds of path argument apart.

use std::path::Path;

use crate::config::has_wildcard;

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn is_glob(path: &Path) -> bool {
    path.to_str().is_some_and(has_wildcard)
}

pub fn is_recursive(glob: &Path) -> bool {
    glob.iter().any(|part| part == "**")
}
