//! The value of `podstamp/checksum-sources`, such as `configmap/web-*, !secret/tls`.

use std::str::FromStr;

use glob::Pattern;

use super::patterns::{literal, split_patterns};
use crate::k8s::ConfigKind;

#[derive(Clone, Debug, Default)]
pub struct ChecksumSources {
    pub added: Vec<SourcePattern>,
    pub excluded: Vec<SourcePattern>,
}

impl ChecksumSources {
    pub fn excludes(&self, store: ConfigKind, name: &str) -> bool {
        self.excluded
            .iter()
            .any(|pattern| pattern.matches(store, name))
    }
}

impl FromStr for ChecksumSources {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut sources = Self::default();
        for word in split_patterns(text) {
            let pattern = SourcePattern::parse(word)?;
            if word.starts_with('!') {
                sources.excluded.push(pattern);
            } else {
                sources.added.push(pattern);
            }
        }
        Ok(sources)
    }
}

/// `configmap/GLOB` or `secret/GLOB`.
#[derive(Clone, Debug)]
pub struct SourcePattern {
    /// As it was written, with its `!` if it has one.
    pub text: String,
    pub store: ConfigKind,
    name: Pattern,
}

impl SourcePattern {
    fn parse(word: &str) -> Result<Self, String> {
        let refuse = |cause: &str| format!("bad pattern {word:?}: {cause}");
        let kind_and_name = word.strip_prefix('!').unwrap_or(word);
        let (kind, name) = kind_and_name.split_once('/').unwrap_or_default();
        let store = match kind.to_ascii_lowercase().as_str() {
            "configmap" | "configmaps" | "cm" if !name.is_empty() => ConfigKind::ConfigMap,
            "secret" | "secrets" if !name.is_empty() => ConfigKind::Secret,
            _ => return Err(refuse("write configmap/NAME or secret/NAME")),
        };
        Ok(Self {
            text: word.to_owned(),
            store,
            name: Pattern::new(name).map_err(|error| refuse(error.msg))?,
        })
    }

    pub fn matches(&self, store: ConfigKind, name: &str) -> bool {
        self.store == store && self.name.matches(name)
    }

    /// The text before the first wildcard, and after the last: `web-` and `-env` for `web-*-env`.
    pub fn fixed_ends(&self) -> [&str; 2] {
        let is_special = |c: char| "*?[]".contains(c);
        let glob = self.name.as_str();
        let start = glob.split(is_special).next().unwrap_or_default();
        let end = glob.rsplit(is_special).next().unwrap_or_default();
        [start, end]
    }

    /// The one name that it can match, if it has no wildcard.
    pub fn literal(&self) -> Option<&str> {
        literal(&self.name)
    }
}
