//! Reads the values of a config's keys, with errors that name the key and the place.

use super::patterns::KeyPatterns;
use crate::diagnostic::suggest;
use crate::yaml::{Node, Problem};

/// One key of a config, with a value that is not null.
#[derive(Clone, Copy)]
pub struct ConfigEntry<'d> {
    pub key: &'d str,
    pub value: Node<'d>,
}

impl<'d> ConfigEntry<'d> {
    pub fn of(map: Node<'d>, key: &'d str) -> Option<Self> {
        let value = map.find(&[key])?;
        Some(Self { key, value })
    }

    /// `node` is the value, or a part of it.
    pub fn problem_at(self, node: Node<'d>, cause: &str) -> Problem {
        Problem::at(node.mark(), format!("{}: {cause}", self.key))
    }

    /// Reads the value of an option that has only one.
    pub fn parse_value<T>(
        self,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T, Problem> {
        let text = self.value.utf8_text(self.key)?;
        parse(text.trim()).map_err(|cause| self.problem_at(self.value, &cause))
    }

    pub fn items(self) -> Result<impl Iterator<Item = Node<'d>>, Problem> {
        if !self.value.is_list() {
            return Err(self.value.mistyped(self.key, "a list"));
        }
        Ok(self.value.items())
    }

    /// Reads the values of an option that repeats: a list, or text with one value on each line.
    /// `take` gets each value, and the node that holds it.
    pub fn take_each_value(
        self,
        mut take: impl FnMut(&str, Node<'d>) -> Result<(), String>,
    ) -> Result<(), Problem> {
        if self.value.is_list() {
            for item in self.value.items() {
                let text = self.text_of(item)?;
                take(text, item).map_err(|cause| self.problem_at(item, &cause))?;
            }
            return Ok(());
        }
        for line in self.text_of(self.value)?.lines() {
            if !line.trim().is_empty() {
                take(line, self.value).map_err(|cause| self.problem_at(self.value, &cause))?;
            }
        }
        Ok(())
    }

    fn text_of(self, node: Node<'d>) -> Result<&'d str, Problem> {
        if node.is_map() {
            let help = "write it as the flag takes it, such as `key=value`";
            return Err(node.mistyped(self.key, "text").help(help));
        }
        KeyPatterns::check_untagged(self.key, node)?;
        node.utf8_text(self.key)
    }
}

/// Refuses a repeated or an unknown key. `name` is what a message calls the map, such as "a rule".
pub fn check_keys(map: Node<'_>, name: &str, known: &[&str]) -> Result<(), Problem> {
    if !map.is_map() {
        return Err(map.mistyped(name, "a map"));
    }
    if let Some((key, mark)) = map.repeated_key() {
        let message = format!("{key} occurs twice in {name}");
        return Err(Problem::at(mark, message).help("give the key once, with a list of values"));
    }
    for key in map.entries().into_keys() {
        if !known.contains(&key) {
            let message = format!("unknown key {key:?} in {name}");
            let help = suggest::did_you_mean_or_list(key, known.iter().copied());
            return Err(Problem::at(map.key_mark(key), message).help(help));
        }
    }
    Ok(())
}
