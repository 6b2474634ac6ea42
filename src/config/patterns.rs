//! Patterns of keys, and yes-or-no words, as markers and flags spell them.

use std::str::FromStr;

use glob::Pattern;

use crate::k8s::keys;
use crate::yaml::{Node, Problem};

/// The value of `--copy` or `podstamp/copy`, such as `example.com/*, !example.com/secret`.
#[derive(Clone, Debug, Default)]
pub struct KeyPatterns {
    pub included: Vec<KeyPattern>,
    excluded: Vec<KeyPattern>,
    /// Whether the value was `false`.
    pub opts_out: bool,
}

impl KeyPatterns {
    /// Unquoted, `!secret` is a YAML tag, and the exclusion would be lost without a word.
    pub fn check_untagged(key: &str, value: Node<'_>) -> Result<(), Problem> {
        if value.has_foreign_tag() {
            let message = format!("{key}: YAML reads a leading `!` as a tag");
            return Err(Problem::at(value.mark(), message).help("quote the value"));
        }
        Ok(())
    }

    pub fn picks(&self, key: &str) -> bool {
        self.included.iter().any(|pattern| pattern.picks(key))
    }

    pub fn excludes(&self, key: &str) -> bool {
        self.excluded.iter().any(|pattern| pattern.matches(key))
    }
}

impl FromStr for KeyPatterns {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut patterns = Self::default();
        match parse_boolean(text) {
            Some(true) => patterns.included.push(KeyPattern::new("*")?),
            Some(false) => patterns.opts_out = true,
            None => {
                for word in split_patterns(text) {
                    match word.strip_prefix('!') {
                        Some(excluded) => patterns.excluded.push(KeyPattern::new(excluded)?),
                        None => patterns.included.push(KeyPattern::new(word)?),
                    }
                }
            }
        }
        Ok(patterns)
    }
}

#[derive(Clone, Debug)]
pub struct KeyPattern {
    pub text: String,
    /// `None` for a pattern that is exactly one key.
    glob: Option<Pattern>,
}

impl KeyPattern {
    pub(super) fn new(text: &str) -> Result<Self, String> {
        if text.is_empty() {
            return Err("bad pattern \"!\": nothing follows the `!`".to_owned());
        }
        let glob = if has_wildcard(text) {
            Some(glob(text)?)
        } else {
            None
        };
        Ok(Self {
            text: text.to_owned(),
            glob,
        })
    }

    pub fn matches(&self, key: &str) -> bool {
        match &self.glob {
            Some(glob) => glob.matches(key),
            None => self.text == key,
        }
    }

    /// Whether the pattern matches `key`, and may take it to the pods.
    pub fn picks(&self, key: &str) -> bool {
        self.matches(key) && !keys::never_travels(key) && !self.spares(key)
    }

    /// Whether it is a wildcard such as `helm.sh/*`, which picks nothing, since those keys go to
    /// the pods only when they are named exactly.
    pub fn is_spared(&self) -> bool {
        self.spares(&self.text)
    }

    fn spares(&self, key: &str) -> bool {
        self.glob.is_some() && keys::is_spared_by_wildcards(key)
    }
}

pub fn parse_boolean(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

pub fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// The one text that `pattern` can match, if it has no wildcard.
pub fn literal(pattern: &Pattern) -> Option<&str> {
    let text = pattern.as_str();
    if has_wildcard(text) { None } else { Some(text) }
}

/// Splits at commas and white space.
pub fn split_patterns(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c == ',' || c.is_whitespace())
        .filter(|word| !word.is_empty())
}

/// Reads a glob of files to leave out. `./charts/` means what `charts` does.
pub fn parse_exclusion(text: &str) -> Result<Pattern, String> {
    // PowerShell completes a folder's name to `.\charts\`.
    let text = text.replace(std::path::MAIN_SEPARATOR, "/");
    let path = text.trim_start_matches("./").trim_end_matches('/');
    Pattern::new(path).map_err(|error| format!("bad glob: {}", error.msg))
}

/// A glob whose `*` also matches `/`.
pub fn glob(text: &str) -> Result<Pattern, String> {
    // The glob crate refuses `**` within a word, so a run of stars becomes one.
    let mut single_stars: Vec<char> = text.chars().collect();
    single_stars.dedup_by(|a, b| *a == '*' && *b == '*');
    Pattern::new(&String::from_iter(single_stars))
        .map_err(|error| format!("bad pattern {text:?}: {}", error.msg))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picks(patterns: &str, key: &str) -> bool {
        let patterns: KeyPatterns = patterns.parse().unwrap();
        patterns.picks(key) && !patterns.excludes(key)
    }

    #[test]
    fn a_star_crosses_slashes_and_exclusions_win_in_any_order() {
        assert!(
            picks("ex*", "example.com/a") && picks("**a", "example.com/a") && picks("Yes", "a")
        );
        assert!(picks("a,\n b  c", "b"));
        assert!(!picks("!x/*, *", "x/a") && !picks("OFF", "OFF"));
    }

    #[test]
    fn only_its_exact_name_takes_a_deploy_key_and_nothing_takes_a_marker() {
        assert!(picks("helm.sh/hook", "helm.sh/hook"));
        assert!(!picks("helm.sh/hoo?", "helm.sh/hook"));
        assert!(!picks("podstamp/copy", "podstamp/copy"));
    }

    #[test]
    fn bad_patterns_are_named() {
        assert!("a, b[c".parse::<KeyPatterns>().unwrap_err().contains("b[c"));
        assert!("!".parse::<KeyPatterns>().is_err());
    }
}
