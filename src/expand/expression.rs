//! A key or a value: plain text, or a template that is compiled once.

use std::borrow::Cow;
use std::sync::Arc;

use super::facts_read::FactsRead;
use super::form::ProgramForm;
use super::missing::describe_unset_variable;
use super::program::{EvaluationError, Program, quote_with_cause};
use super::scope::TemplateScope;
use super::variables::{Vars, is_set};

const TAG_OPENINGS: [&str; 3] = ["{{", "{%", "{#"];

#[derive(Clone, Debug)]
pub struct Expression {
    pub source: String,
    /// `None` for plain text.
    template: Option<Arc<Program>>,
}

impl Expression {
    pub fn literal(text: &str) -> Self {
        Self {
            source: text.to_owned(),
            template: None,
        }
    }

    pub fn is_template(text: &str) -> bool {
        TAG_OPENINGS.iter().any(|opening| text.contains(opening))
    }

    pub fn compile(text: &str) -> Result<Self, String> {
        if !Self::is_template(text) {
            return Ok(Self::literal(text));
        }
        match Program::compile(text, ProgramForm::Template) {
            Ok(program) => Ok(Self {
                source: text.to_owned(),
                template: Some(Arc::new(program)),
            }),
            Err(cause) => Err(quote_with_cause(text, &cause)),
        }
    }

    pub fn as_literal(&self) -> Option<&str> {
        match self.template {
            Some(_) => None,
            None => Some(&self.source),
        }
    }

    pub fn uses(&self) -> FactsRead {
        match &self.template {
            Some(program) => program.references.uses,
            None => FactsRead::default(),
        }
    }

    /// Refuses a variable that is unset and has no default. `render` catches the uses that show
    /// only while the template runs, such as `vars[name]`.
    pub fn check_vars(&self, vars: &Vars) -> Result<(), String> {
        let Some(program) = &self.template else {
            return Ok(());
        };
        for name in &program.references.required_vars {
            if !is_set(vars, name) {
                let cause = describe_unset_variable(name);
                return Err(quote_with_cause(&self.source, &cause));
            }
        }
        Ok(())
    }

    pub fn render(&self, scope: &TemplateScope) -> Result<Cow<'_, str>, EvaluationError> {
        let Some(program) = &self.template else {
            return Ok(Cow::Borrowed(&self.source));
        };
        match program.run(scope) {
            Ok(output) => Ok(Cow::Owned(output.text)),
            Err(EvaluationError::Fault(cause)) => {
                let message = quote_with_cause(&self.source, &cause);
                Err(EvaluationError::Fault(message))
            }
            Err(unknown) => Err(unknown),
        }
    }
}
