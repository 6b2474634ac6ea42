//! Takes the value of each option into a rule and its config.

use std::path::{Path, PathBuf};

use super::assignment::{Assignment, Syntax};
use super::fields::ConfigEntry;
use super::rule::{OnConflict, Rule, RuleSource};
use super::settings::Config;
use crate::diagnostic::Source;
use crate::k8s::Field;
use crate::yaml::{Node, Problem};

/// A config and one rule of it, while their options are read.
pub struct RuleBuilder<'b> {
    pub config: &'b mut Config,
    pub rule: Rule,
    /// `None` for flags.
    file: Option<ConfigFile<'b>>,
    /// The line of the value at hand, if it comes from a config.
    line: Option<usize>,
}

/// The text from which a config is read.
#[derive(Clone, Copy)]
pub struct ConfigFile<'f> {
    pub source: &'f Source,
    /// The config's paths are relative to this folder.
    pub folder: &'f Path,
}

impl<'b> RuleBuilder<'b> {
    pub fn for_flags(config: &'b mut Config) -> Self {
        Self {
            config,
            rule: Rule::default(),
            file: None,
            line: None,
        }
    }

    pub(super) fn for_file(
        config: &'b mut Config,
        file: ConfigFile<'b>,
        source: RuleSource,
    ) -> Self {
        Self {
            config,
            rule: Rule {
                source,
                ..Rule::default()
            },
            file: Some(file),
            line: None,
        }
    }

    /// Says where in the config the next value is.
    pub(super) fn move_to(&mut self, value: Node<'_>) {
        let offset = value.mark().offset();
        self.line = self.file.map(|file| file.source.line(offset));
    }

    pub(super) fn path(&self, text: &str) -> Result<PathBuf, String> {
        if text.is_empty() {
            return Err("the path is empty".to_owned());
        }
        match self.file {
            Some(file) if text != "-" => Ok(file.folder.join(text)),
            _ => Ok(PathBuf::from(text)),
        }
    }

    /// Takes an assignment as a flag spells it.
    pub(super) fn assign(&mut self, field: Field, text: &str) -> Result<(), String> {
        let assignment = Assignment::parse(field, text, self.syntax())?;
        self.add_assignment(assignment);
        Ok(())
    }

    /// Takes a config's map of keys and values, in which `null` removes the key.
    pub(super) fn assign_map(
        &mut self,
        field: Field,
        entry: ConfigEntry<'_>,
    ) -> Result<(), Problem> {
        let syntax = self.syntax();
        for (key, value) in entry.value.entries() {
            let text = match value.utf8_text(key) {
                Ok(text) => text,
                // To YAML, an unquoted `{{ name }}` is a map.
                Err(problem) if value.is_map() && syntax == Syntax::Templates => {
                    return Err(problem.help("quote a value that starts with `{{`"));
                }
                Err(problem) => return Err(problem),
            };
            let assignment = if value.is_null() {
                Assignment::removal(field, key.strip_suffix('-').unwrap_or(key), syntax)
            } else {
                Assignment::setting(field, key, text, syntax)
            };
            let assignment = assignment.map_err(|cause| entry.problem_at(value, &cause))?;
            self.move_to(value);
            self.add_assignment(assignment);
        }
        Ok(())
    }

    fn add_assignment(&mut self, mut assignment: Assignment) {
        assignment.line = self.line;
        self.rule.assignments.push(assignment);
    }

    fn syntax(&self) -> Syntax {
        if self.rule.expand {
            Syntax::Templates
        } else {
            Syntax::Literal
        }
    }

    pub(super) fn assume_namespace(&mut self, name: &str) -> Result<(), String> {
        if name.is_empty() {
            return Ok(());
        }
        if let Some(earlier) = &self.config.namespace
            && earlier != name
        {
            let cause = "two rules assume different namespaces, and a run has one";
            return Err(format!(
                "{cause}; to select by namespace, write `only: [NAMESPACE/*/*]`"
            ));
        }
        self.config.namespace = Some(name.to_owned());
        Ok(())
    }

    /// The flag also sets the policy of the markers, and of the rules that state none.
    pub(super) fn set_conflict_policy(&mut self, policy: OnConflict) {
        self.rule.on_conflict = Some(policy);
        if self.rule.source == RuleSource::Flags {
            self.config.on_conflict = Some(policy);
        }
    }
}
