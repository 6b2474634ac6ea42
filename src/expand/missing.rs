//! The value of a fact that the workload lacks. Whatever is computed from it is missing too.

use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr, Value};
use minijinja::{Error, ErrorKind};

#[derive(Debug)]
enum Missing {
    /// Holds the expression that found nothing, such as `container.tag`.
    Fact(Arc<str>),
    /// Holds the name of an unset entry of `vars`. To use one is an error, and not a warning.
    TemplateVariable(String),
}

impl Object for Missing {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn is_true(self: &Arc<Self>) -> bool {
        false
    }
}

pub fn missing_fact(expression: impl Into<Arc<str>>) -> Value {
    Value::from_object(Missing::Fact(expression.into()))
}

pub fn missing_variable(name: String) -> Value {
    Value::from_object(Missing::TemplateVariable(name))
}

pub fn is_missing(value: &Value) -> bool {
    value.downcast_object_ref::<Missing>().is_some()
}

pub fn first_missing(values: &[Value]) -> Option<Value> {
    values.iter().find(|value| is_missing(value)).cloned()
}

/// Prepares the operands of `default` or `is defined`, which know only MiniJinja's `undefined`.
pub fn with_undefined_for_missing_subject(operands: &[Value]) -> Vec<Value> {
    let mut operands = operands.to_vec();
    if operands.first().is_some_and(is_missing) {
        operands[0] = Value::UNDEFINED;
    }
    operands
}

/// Ends the rendering if `value` is missing. It is called before a value is printed or decides a branch.
pub fn require(value: &Value) -> Result<(), Error> {
    match value.downcast_object_ref() {
        Some(Missing::Fact(expression)) => Err(Error::new(
            ErrorKind::UndefinedError,
            expression.to_string(),
        )),
        Some(Missing::TemplateVariable(name)) => Err(Error::new(
            ErrorKind::InvalidOperation,
            describe_unset_variable(name),
        )),
        None => Ok(()),
    }
}

pub fn describe_unset_variable(name: &str) -> String {
    format!(
        "vars.{name} is missing or empty; set it with --var or `vars`, or add `| default('...')`"
    )
}
