//! The name of a resource.

use std::fmt;

use serde::Serialize;

/// How messages and reports name a resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceId {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
}

impl ResourceId {
    /// A best guess from the lines of a document that does not parse.
    pub fn guess(document: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(document);
        let kind = text.lines().find_map(|line| word_after("kind:", line))?;
        Some(Self {
            kind: kind.to_owned(),
            name: guess_name(&text).unwrap_or_default().to_owned(),
            ..Self::default()
        })
    }
}

/// Looks among the lines under `metadata:`, at the indentation of the first.
fn guess_name(document: &str) -> Option<&str> {
    let mut metadata = document
        .lines()
        .skip_while(|line| !line.starts_with("metadata:"))
        .skip(1)
        .take_while(|line| line.starts_with(' '))
        .peekable();
    let first_line = metadata.peek()?;
    let indent = first_line.len() - first_line.trim_start_matches(' ').len();
    metadata.find_map(|line| word_after("name:", line.get(indent..)?))
}

/// The word that follows `key` at the start of `line`, if it looks like a kind or a name.
fn word_after<'l>(key: &str, line: &'l str) -> Option<&'l str> {
    let word = line.strip_prefix(key)?.split_whitespace().next()?;
    let word = word.trim_matches(['"', '\'']);
    let is_name = word
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || ".-:".contains(c));
    if is_name { Some(word) } else { None }
}

/// Prints `[NAMESPACE/]KIND/NAME`, which is the form that `--only` takes.
impl fmt::Display for ResourceId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let namespace = self.namespace.as_deref().unwrap_or_default();
        let mut parts = vec![namespace, &self.kind, &self.name];
        parts.retain(|part| !part.is_empty());
        out.write_str(&parts.join("/"))
    }
}
