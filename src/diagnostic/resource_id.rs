//! The name of a resource.

use std::fmt;

use serde::Serialize;

/// How messages and reports name a resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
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
        let value = |line: &str, key: &str| {
            let word = line
                .strip_prefix(key)?
                .split_whitespace()
                .next()?
                .trim_matches(['"', '\'']);
            word.chars()
                .all(|c| c.is_ascii_alphanumeric() || ".-:".contains(c))
                .then(|| word.to_owned())
        };
        let mut metadata = text
            .lines()
            .skip_while(|line| !line.starts_with("metadata:"))
            .skip(1)
            .take_while(|line| line.starts_with(' '))
            .peekable();
        let indent = metadata
            .peek()
            .map_or(0, |line| line.len() - line.trim_start_matches(' ').len());
        let name = metadata
            .find_map(|line| value(line.get(indent..)?, "name:"))
            .unwrap_or_default();
        Some(Self {
            kind: text.lines().find_map(|line| value(line, "kind:"))?,
            name,
            ..Self::default()
        })
    }
}

/// In the form that `--only` takes.
impl fmt::Display for ResourceId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.namespace.as_deref().unwrap_or_default(),
            &self.kind,
            &self.name,
        ];
        out.write_str(
            &parts
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join("/"),
        )
    }
}
