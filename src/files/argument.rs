//! Tells what a path is by its name alone.

use std::path::Path;

use crate::config::has_wildcard;

const MANIFEST_EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
pub const KUSTOMIZATION_NAMES: [&str; 3] =
    ["kustomization.yaml", "kustomization.yml", "Kustomization"];
pub const TEMPORARY_PREFIX: &str = ".podstamp-";
pub const TEMPORARY_SUFFIX: &str = ".tmp";

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn is_glob(path: &Path) -> bool {
    path.to_str().is_some_and(has_wildcard)
}

pub fn is_recursive(glob: &Path) -> bool {
    glob.iter().any(|part| part == "**")
}

pub fn has_manifest_extension(path: &Path) -> bool {
    let Some(extension) = path.extension() else {
        return false;
    };
    MANIFEST_EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

pub fn is_kustomization(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    KUSTOMIZATION_NAMES.iter().any(|known| name == *known)
}

/// Whether it is a replacement that another run of `--in-place` is writing.
pub fn is_temporary(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(TEMPORARY_PREFIX.as_bytes()) && name.ends_with(TEMPORARY_SUFFIX.as_bytes())
}

/// Whether it is a link such as `.#web.yaml`, which Emacs keeps while it edits `web.yaml`.
pub fn is_editor_lock(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(b".#")
}

/// The folder that holds `file`, as a word for a shell.
pub fn folder_as_shell_word(file: &Path) -> String {
    match file.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => shell_word(&folder.display().to_string()),
        _ => ".".to_owned(),
    }
}

/// Quotes `text` for a shell, if it needs that.
pub fn shell_word(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "/._-\\:".contains(character);
    if text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
