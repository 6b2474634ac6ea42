//! A key or a value: plain text, or a template that is compiled once.

use std::borrow::Cow;
use std::sync::Arc;

use super::missing::unset_variable;
use super::program::{EvaluationError, Form, Program, blame};
use super::references::FactsRead;
use super::scope::{TemplateScope, Vars, is_set};

#[derive(Clone, Debug)]
pub struct Expression {
    pub source: String,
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
        ["{{", "{%", "{#"]
            .iter()
            .any(|opening| text.contains(opening))
    }

    pub fn compile(text: &str) -> Result<Self, String> {
        let template = Self::is_template(text)
            .then(|| Program::compile(text, Form::Template))
            .transpose();
        Ok(Self {
            source: text.to_owned(),
            template: template.map_err(|cause| blame(text, &cause))?.map(Arc::new),
        })
    }

    pub fn as_literal(&self) -> Option<&str> {
        self.template.is_none().then_some(&self.source)
    }

    pub fn uses(&self) -> FactsRead {
        self.template
            .as_ref()
            .map(|program| program.references.uses)
            .unwrap_or_default()
    }

    /// Refuses a variable that is unset and has no default. `render` catches any other use of one.
    pub fn check_vars(&self, vars: &Vars) -> Result<(), String> {
        let mut required = self
            .template
            .iter()
            .flat_map(|program| &program.references.required_vars);
        required
            .find(|name| !is_set(vars, name))
            .map_or(Ok(()), |name| {
                Err(blame(&self.source, &unset_variable(name)))
            })
    }

    pub fn render(&self, scope: &TemplateScope) -> Result<Cow<'_, str>, EvaluationError> {
        match self.template.as_ref().map(|program| program.run(scope)) {
            None => Ok(Cow::Borrowed(&self.source)),
            Some(Ok((text, _))) => Ok(Cow::Owned(text)),
            Some(Err(EvaluationError::Fault(cause))) => {
                Err(EvaluationError::Fault(blame(&self.source, &cause)))
            }
            Some(Err(missing)) => Err(missing),
        }
    }
}
