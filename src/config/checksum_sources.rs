//! The value of `podstamp/checksum-sources`.

use std::str::FromStr;

use glob::Pattern;

use super::patterns::{literal, split_patterns};
use crate::k8s::Store;

#[derive(Clone, Debug)]
pub struct SourcePattern {
    pub text: String,
    pub store: Store,
    name: Pattern,
}

impl SourcePattern {
    pub fn matches(&self, store: Store, name: &str) -> bool {
        self.store == store && self.name.matches(name)
    }

    /// What each name that it matches starts with, and ends with.
    pub fn fixed_ends(&self) -> [&str; 2] {
        let parts = || self.name.as_str().split(['*', '?', '[', ']']);
        [parts().next(), parts().next_back()].map(Option::unwrap_or_default)
    }

    /// The one name that it can match, if it has no wildcard.
    pub fn literal(&self) -> Option<&str> {
        literal(&self.name)
    }
}

#[derive(Clone, Debug, Default)]
pub struct ChecksumSources {
    pub added: Vec<SourcePattern>,
    pub excluded: Vec<SourcePattern>,
}

impl ChecksumSources {
    pub fn excludes(&self, store: Store, name: &str) -> bool {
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
            let (kind, name) = word
                .strip_prefix('!')
                .unwrap_or(word)
                .split_once('/')
                .unwrap_or_default();
            let store = match kind.to_ascii_lowercase().as_str() {
                "configmap" | "configmaps" | "cm" if !name.is_empty() => Store::ConfigMap,
                "secret" | "secrets" if !name.is_empty() => Store::Secret,
                _ => {
                    return Err(format!(
                        "bad pattern {word:?}: write configmap/NAME or secret/NAME"
                    ));
                }
            };
            let name = Pattern::new(name)
                .map_err(|error| format!("bad pattern {word:?}: {}", error.msg))?;
            let list = if word.starts_with('!') {
                &mut sources.excluded
            } else {
                &mut sources.added
            };
            list.push(SourcePattern {
                text: word.to_owned(),
                store,
                name,
            });
        }
        Ok(sources)
    }
}
