//! The values of `--annotate` and `--label`: `KEY=VALUE`, `KEY-` and `PATTERN-`.

use super::patterns::{KeyPattern, has_wildcard};
use crate::expand::{Expression, FactsRead, Vars};
use crate::k8s::{Field, validation};

#[derive(Clone, Debug)]
pub struct Assignment {
    pub field: Field,
    pub operation: AssignmentKind,
    /// Its line, if it comes from a config.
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
    /// The rule has `--expand`.
    Templates,
}

impl Assignment {
    /// Reads an assignment as a flag spells it.
    pub fn parse(field: Field, text: &str, syntax: Syntax) -> Result<Self, String> {
        if let Some((key, value)) = syntax.split(text) {
            return Self::setting(field, key, value, syntax);
        }
        match text.strip_suffix('-') {
            Some(key) => Self::removal(field, key, syntax),
            None => Err(format!("{text:?} is neither KEY=VALUE nor KEY-")),
        }
    }

    pub fn setting(field: Field, key: &str, value: &str, syntax: Syntax) -> Result<Self, String> {
        let key = syntax.read(key)?;
        let value = syntax.read(value)?;
        // What a template gives is checked once it has been rendered.
        if let Some(key) = key.as_literal() {
            check_key(field, key)?;
            if let Some(value) = value.as_literal() {
                validation::check_unfilled_entry(field, key, value)
                    .map_err(|cause| with_hint_at_expand(cause, value))?;
            }
        }
        let value = Some(value);
        Ok(Self::new(field, AssignmentKind::Put { key, value }))
    }

    /// `key` may be a pattern.
    pub fn removal(field: Field, key: &str, syntax: Syntax) -> Result<Self, String> {
        if has_wildcard(key) && !Expression::is_template(key) {
            let pattern = parse_removal_pattern(key)?;
            return Ok(Self::new(field, AssignmentKind::RemoveMatching(pattern)));
        }
        let key = syntax.read(key)?;
        if let Some(key) = key.as_literal() {
            check_key(field, key)?;
        }
        Ok(Self::new(field, AssignmentKind::Put { key, value: None }))
    }

    fn new(field: Field, operation: AssignmentKind) -> Self {
        Self {
            field,
            operation,
            line: None,
        }
    }

    /// The key of its option in a config.
    pub fn option(&self) -> &'static str {
        match self.field {
            Field::Annotations => "annotate",
            Field::Labels => "label",
        }
    }

    pub fn has_template(&self) -> bool {
        self.expressions()
            .any(|expression| expression.as_literal().is_none())
    }

    pub fn uses(&self) -> FactsRead {
        let mut uses = FactsRead::default();
        for expression in self.expressions() {
            uses = uses.or(expression.uses());
        }
        uses
    }

    pub fn check_vars(&self, vars: &Vars) -> Result<(), String> {
        for expression in self.expressions() {
            expression.check_vars(vars)?;
        }
        Ok(())
    }

    /// Its key and its value, as far as it has them.
    fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let key_and_value = match &self.operation {
            AssignmentKind::Put { key, value } => [Some(key), value.as_ref()],
            AssignmentKind::RemoveMatching(_) => [None, None],
        };
        key_and_value.into_iter().flatten()
    }
}

impl Syntax {
    fn read(self, text: &str) -> Result<Expression, String> {
        match self {
            Self::Literal => Ok(Expression::literal(text)),
            Self::Templates => Expression::compile(text),
        }
    }

    /// Splits `KEY=VALUE`. A template in the key may have a `=` of its own, as in `{{ a == b }}`.
    fn split(self, text: &str) -> Option<(&str, &str)> {
        if self == Self::Literal {
            return text.split_once('=');
        }
        let mut open_braces = 0;
        for (offset, character) in text.char_indices() {
            match character {
                '{' => open_braces += 1,
                '}' => open_braces -= 1,
                '=' if open_braces <= 0 => return Some((&text[..offset], &text[offset + 1..])),
                _ => {}
            }
        }
        None
    }
}

fn check_key(field: Field, key: &str) -> Result<(), String> {
    validation::check_key(field, key).map_err(|cause| with_hint_at_expand(cause, key))
}

/// `cause` says why `refused_text` is no valid key or value.
fn with_hint_at_expand(cause: String, refused_text: &str) -> String {
    if Expression::is_template(refused_text) {
        format!("{cause}; a template needs --expand")
    } else {
        cause
    }
}

fn parse_removal_pattern(text: &str) -> Result<KeyPattern, String> {
    let may_match = |c: char| c.is_ascii_alphanumeric() || "._-/*?[]!".contains(c);
    if text.starts_with('!') || !text.chars().all(may_match) {
        return Err(format!(
            "{text:?} can match no key; give one pattern at a time, such as example.com/*-"
        ));
    }
    KeyPattern::new(text)
}
