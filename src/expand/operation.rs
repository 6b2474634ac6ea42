//! One lookup, operator, filter or test of a compiled template.

use std::sync::Arc;

use minijinja::machinery::Instruction;
use minijinja::value::{Object, Value};
use minijinja::{Error, ErrorKind, State};

use super::call::Call;
use super::filters::apply_filter;
use super::form::ProgramForm;
use super::missing::require;
use super::operators::{apply_operator, perform_test};

#[derive(Debug)]
pub struct TemplateOperation {
    pub kind: OperationKind,
    /// What a message calls the result if it is missing, such as `labels.team`.
    pub source: Arc<str>,
    pub form: ProgramForm,
}

#[derive(Debug)]
pub enum OperationKind {
    Lookup,
    Filter(&'static str),
    /// A test such as `is defined`, or a comparison such as `==`.
    Test(&'static str),
    /// An operator such as `+`, or a function.
    Operator(Instruction<'static>),
    /// Passes on a value that is about to decide a branch or a loop, unless it is missing.
    Require,
}

impl Object for TemplateOperation {}

impl TemplateOperation {
    pub fn apply(&self, state: &State<'_, '_>, operands: &[Value]) -> Result<Value, Error> {
        let call = Call {
            state,
            source: &self.source,
            form: self.form,
        };
        match (&self.kind, operands) {
            (OperationKind::Lookup, [holder, key]) => call.look_up(holder, key),
            (OperationKind::Filter(name), _) => apply_filter(call, name, operands),
            (OperationKind::Test(name), _) => perform_test(call, name, operands),
            (OperationKind::Operator(operator), _) => apply_operator(call, operator, operands),
            (OperationKind::Require, [value]) => {
                require(value)?;
                Ok(value.clone())
            }
            _ => Err(ErrorKind::TooManyArguments.into()),
        }
    }
}
