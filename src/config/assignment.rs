//! `KEY=VALUE`, `KEY-` and `PATTERN-`.

use super::fields::ConfigEntry;
use super::patterns::{KeyPattern, has_wildcard};
use crate::expand::{Expression, FactsRead, Vars};
use crate::k8s::{Field, validation};
use crate::yaml::{Mark, Problem};

#[derive(Clone, Debug)]
pub struct Assignment {
    pub field: Field,
    pub operation: AssignmentKind,
    /// Where a config has it.
    pub line: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum AssignmentKind {
    /// With no value, it removes the key.
    Put {
        key: Expression,
        value: Option<Expression>,
    },
    RemoveMatching(KeyPattern),
}

/// How a rule's keys and values are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Literal,
    Templates,
}

impl Syntax {
    pub fn of(expand: bool) -> Self {
        if expand {
            Self::Templates
        } else {
            Self::Literal
        }
    }

    fn read(self, text: &str) -> Result<Expression, String> {
        match self {
            Self::Literal => Ok(Expression::literal(text)),
            Self::Templates => Expression::compile(text),
        }
    }

    /// A template in the key may have a `=` of its own.
    fn split(self, text: &str) -> Option<(&str, &str)> {
        let mut depth = 0;
        text.split_once(|c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            c == '=' && (depth <= 0 || self == Self::Literal)
        })
    }
}

fn removal_pattern(text: &str) -> Result<KeyPattern, String> {
    let may_match = |c: char| c.is_ascii_alphanumeric() || "._-/*?[]!".contains(c);
    if text.starts_with('!') || !text.chars().all(may_match) {
        return Err(format!(
            "{text:?} can match no key; give one pattern at a time, such as example.com/*-"
        ));
    }
    KeyPattern::new(text)
}

impl Assignment {
    pub fn new(
        field: Field,
        key: &str,
        value: Option<&str>,
        syntax: Syntax,
    ) -> Result<Self, String> {
        if value.is_none() && has_wildcard(key) && !Expression::is_template(key) {
            return Ok(Self {
                field,
                operation: AssignmentKind::RemoveMatching(removal_pattern(key)?),
                line: None,
            });
        }
        let (key, value) = (
            syntax.read(key)?,
            value.map(|value| syntax.read(value)).transpose()?,
        );
        let literal_value = value
            .as_ref()
            .and_then(Expression::as_literal)
            .unwrap_or_default();
        let checked = key.as_literal().map_or(Ok(()), |key| {
            validation::check_unfilled_entry(field, key, literal_value)
        });
        match checked {
            Err(cause) if Expression::is_template(&cause) => {
                Err(format!("{cause}; a template needs --expand"))
            }
            _ => checked.map(|()| Self {
                field,
                operation: AssignmentKind::Put { key, value },
                line: None,
            }),
        }
    }

    pub fn parse(field: Field, text: &str, syntax: Syntax) -> Result<Self, String> {
        match (syntax.split(text), text.strip_suffix('-')) {
            (Some((key, value)), _) => Self::new(field, key, Some(value), syntax),
            (None, Some(key)) => Self::new(field, key, None, syntax),
            (None, None) => Err(format!("{text:?} is neither KEY=VALUE nor KEY-")),
        }
    }

    /// The key of its option in a config.
    pub fn option(&self) -> &'static str {
        if self.field == Field::Labels {
            "label"
        } else {
            "annotate"
        }
    }

    fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let (key, value) = match &self.operation {
            AssignmentKind::Put { key, value } => (Some(key), value.as_ref()),
            AssignmentKind::RemoveMatching(_) => (None, None),
        };
        key.into_iter().chain(value)
    }

    pub fn has_template(&self) -> bool {
        self.expressions()
            .any(|expression| expression.as_literal().is_none())
    }

    pub fn uses(&self) -> FactsRead {
        self.expressions()
            .map(Expression::uses)
            .fold(FactsRead::default(), FactsRead::or)
    }

    pub fn check_vars(&self, vars: &Vars) -> Result<(), String> {
        self.expressions()
            .try_for_each(|expression| expression.check_vars(vars))
    }
}

/// The assignments of a config's map, where `null` removes, each with its place.
pub fn read_assignments(
    entry: ConfigEntry<'_>,
    field: Field,
    syntax: Syntax,
) -> Result<Vec<(Assignment, Mark)>, Problem> {
    let mut assignments = Vec::new();
    for (name, value) in entry.value.entries() {
        let text = value.utf8_text(name).map_err(|problem| {
            match value.is_map() && syntax == Syntax::Templates {
                true => problem.help("quote a value that starts with `{{`"),
                false => problem,
            }
        })?;
        let assignment = match value.is_null() {
            true => Assignment::new(field, name.strip_suffix('-').unwrap_or(name), None, syntax),
            false => Assignment::new(field, name, Some(text), syntax),
        };
        assignments.push((assignment.map_err(entry.invalid(value))?, value.mark()));
    }
    Ok(assignments)
}
