//! Spells the name of an input so that `patch` and `git apply` find the file.

use std::path::{Component, Path, PathBuf, is_separator};

use crate::diagnostic::{Source, one_line};

/// The name for the `---` and `+++` lines. It has no `./`, and is quoted if it is unusual.
pub fn for_header(source: &Source) -> String {
    let Some(path) = &source.path else {
        return source.name.clone();
    };
    let path: PathBuf = path
        .components()
        .filter(|component| *component != Component::CurDir)
        .collect();
    let bytes = with_forward_slashes(&path);
    let name = String::from_utf8_lossy(&bytes).into_owned();

    let is_printable = one_line(&name).as_bytes() == bytes;
    if !is_printable || name.contains(['"', '\\']) || name.trim() != name {
        return quoted_as_in_c(&bytes);
    }
    if name.contains(' ') {
        // `patch` ends a name at the first space, unless a tab follows the name.
        return name + "\t";
    }
    name
}

/// `git apply` wants `/` on Windows too.
fn with_forward_slashes(path: &Path) -> Vec<u8> {
    let mut bytes = path.as_os_str().as_encoded_bytes().to_vec();
    for byte in &mut bytes {
        if is_separator(char::from(*byte)) {
            *byte = b'/';
        }
    }
    bytes
}

fn quoted_as_in_c(name: &[u8]) -> String {
    let mut quoted = String::from('"');
    for &byte in name {
        match byte {
            b'"' => quoted.push_str("\\\""),
            b'\\' => quoted.push_str("\\\\"),
            b' '..=b'~' => quoted.push(char::from(byte)),
            _ => quoted.push_str(&format!("\\{byte:03o}")),
        }
    }
    quoted.push('"');
    quoted
}
