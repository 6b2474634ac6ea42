//! `--when`: an expression that limits a rule to the pods for which it holds.

use super::expression::{Expression, Failure};
use super::references::Uses;
use super::scope::Scope;

#[derive(Clone, Debug)]
pub struct Condition {
    pub source: String,
    test: Expression,
}

impl Condition {
    pub fn compile(text: &str) -> Result<Self, String> {
        Ok(Self { source: text.to_owned(), test: Expression::compile(&format!("{{% if {text} %}}1{{% endif %}}"))? })
    }

    pub fn uses(&self) -> Uses {
        self.test.uses()
    }

    pub fn holds(&self, scope: &Scope) -> Result<bool, String> {
        match self.test.render(scope) {
            Ok(text) => Ok(!text.is_empty()),
            Err(Failure::MissingFact(_)) => Ok(false),
            Err(Failure::Fault(cause)) => Err(cause),
        }
    }
}
