//! `--when`: an expression that limits a rule to the pods for which it holds.

use std::sync::Arc;

use super::expression::Expression;
use super::facts_read::FactsRead;
use super::form::ProgramForm;
use super::program::{EvaluationError, Program, quote_with_cause};
use super::scope::TemplateScope;
use crate::k8s::Facts;

#[derive(Clone, Debug)]
pub struct Condition {
    pub source: String,
    program: Arc<Program>,
}

impl Condition {
    pub fn compile(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Err("the condition is empty".to_owned());
        }
        match Program::compile(text, ProgramForm::Condition) {
            Ok(program) => Ok(Self {
                source: text.to_owned(),
                program: Arc::new(program),
            }),
            Err(mut cause) => {
                if Expression::is_template(text) {
                    cause.push_str("; write a condition without `{{ }}`");
                }
                Err(quote_with_cause(text, &cause))
            }
        }
    }

    pub fn uses(&self) -> FactsRead {
        self.program.references.uses
    }

    /// The facts on which its verdict depends.
    pub fn facts(&self) -> Facts {
        self.uses().facts()
    }

    /// What is absent counts as false. The only fact that can be missing is the pod's spec.
    pub fn holds(&self, scope: &TemplateScope) -> Result<bool, EvaluationError> {
        match self.program.run(scope) {
            Ok(output) => Ok(output.is_true),
            Err(EvaluationError::MissingFact(_)) if scope.has_pod_spec() => Ok(false),
            Err(EvaluationError::Fault(cause)) => {
                let message = quote_with_cause(&self.source, &cause);
                Err(EvaluationError::Fault(message))
            }
            Err(unknown) => Err(unknown),
        }
    }
}
