//! Reads the values of a config's keys, with errors that name the key and the place.

use super::patterns::KeyPatterns;
use crate::diagnostic::suggest;
use crate::yaml::{Node, Problem};

pub fn check_keys(map: Node<'_>, name: &str, known: &[&str]) -> Result<(), Problem> {
    if !map.is_map() {
        return Err(map.mistyped(name, "a map"));
    }
    if let Some((key, mark)) = map.repeated_key() {
        return Err(Problem::at(mark, format!("{key} occurs twice in {name}"))
            .help("give the key once, with a list of values"));
    }
    match map.entries().keys().find(|key| !known.contains(key)) {
        Some(key) => Err(
            Problem::at(map.key_mark(key), format!("unknown key {key:?} in {name}"))
                .help(suggest::did_you_mean_or_list(key, known.iter().copied())),
        ),
        None => Ok(()),
    }
}

/// One key of a config, with a value that is not null.
#[derive(Clone, Copy)]
pub struct ConfigEntry<'d> {
    pub key: &'d str,
    pub value: Node<'d>,
}

impl<'d> ConfigEntry<'d> {
    pub fn all(map: Node<'d>) -> impl Iterator<Item = Self> {
        map.entries()
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| Self { key, value })
    }

    pub fn of(map: Node<'d>, key: &'d str) -> Option<Self> {
        map.find(&[key]).map(|value| Self { key, value })
    }

    pub fn invalid(self, node: Node<'d>) -> impl Fn(String) -> Problem {
        move |cause| Problem::at(node.mark(), format!("{}: {cause}", self.key))
    }

    pub fn one<T>(self, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T, Problem> {
        parse(self.value.utf8_text(self.key)?.trim()).map_err(self.invalid(self.value))
    }

    pub fn items(self) -> Result<impl Iterator<Item = Node<'d>>, Problem> {
        if self.value.is_list() {
            Ok(self.value.items())
        } else {
            Err(self.value.mistyped(self.key, "a list"))
        }
    }

    /// The values of a flag that repeats: a list, or text with one on each line.
    pub fn each<T>(
        self,
        mut parse: impl FnMut(&str, Node<'d>) -> Result<T, String>,
    ) -> Result<Vec<T>, Problem> {
        let Self { key, value } = self;
        let text_of = |node: Node<'d>| {
            if node.is_map() {
                return Err(node
                    .mistyped(key, "text")
                    .help("write it as the flag takes it, such as `key=value`"));
            }
            KeyPatterns::check_untagged(key, node).and_then(|()| node.utf8_text(key))
        };
        if value.is_list() {
            return value
                .items()
                .map(|item| parse(text_of(item)?, item).map_err(self.invalid(item)))
                .collect();
        }
        let lines = text_of(value)?
            .lines()
            .filter(|line| !line.trim().is_empty());
        lines
            .map(|line| parse(line, value).map_err(self.invalid(value)))
            .collect()
    }
}
