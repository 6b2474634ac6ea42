//! `--when`: an expression that limits a rule to the pods for which it holds.

use std::sync::Arc;

use super::expression::Expression;
use super::program::{EvaluationError, Form, Program, blame};
use super::references::FactsRead;
use super::scope::TemplateScope;
use crate::k8s::Facts;

#[derive(Clone, Debug)]
pub struct Condition {
    pub source: String,
    program: Arc<Program>,
}

impl Condition {
    pub fn compile(text: &str) -> Result<Self, String> {
        let program = Program::compile(text, Form::Condition).map_err(|cause| match text.trim() {
            "" => "the condition is empty".to_owned(),
            _ if Expression::is_template(text) => blame(
                text,
                &format!("{cause}; write a condition without `{{{{ }}}}`"),
            ),
            _ => blame(text, &cause),
        });
        Ok(Self {
            source: text.to_owned(),
            program: program?.into(),
        })
    }

    pub fn uses(&self) -> FactsRead {
        self.program.references.uses
    }

    /// What its verdict rests on.
    pub fn facts(&self) -> Facts {
        self.uses().facts()
    }

    pub fn holds(&self, scope: &TemplateScope) -> Result<bool, String> {
        match self.program.run(scope) {
            Ok((_, value)) => Ok(value.is_some_and(|value| value.is_true())),
            Err(EvaluationError::MissingFact(_)) => Ok(false),
            Err(EvaluationError::Fault(cause)) => Err(blame(&self.source, &cause)),
        }
    }
}
