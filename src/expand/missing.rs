//! The value of a fact that the workload lacks. Whatever is computed from it is missing too.

use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr, Value};
use minijinja::{Error, ErrorKind};

/// It holds the expression that found nothing.
#[derive(Debug)]
pub enum Missing {
    Fact(Arc<str>),
    /// An entry of `vars`. To use one is an error, and not a warning.
    Variable(String),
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

pub fn is_missing(value: &Value) -> bool {
    value.downcast_object_ref::<Missing>().is_some()
}

pub fn unset_variable(name: &str) -> String {
    format!(
        "vars.{name} is missing or empty; set it with --var or `vars`, or add `| default('...')`"
    )
}

/// Ends a rendering that prints a missing value, or that decides on one.
pub fn require(value: &Value) -> Result<(), Error> {
    match value.downcast_object_ref() {
        Some(Missing::Fact(expression)) => Err(Error::new(
            ErrorKind::UndefinedError,
            expression.to_string(),
        )),
        Some(Missing::Variable(name)) => Err(Error::new(
            ErrorKind::InvalidOperation,
            unset_variable(name),
        )),
        None => Ok(()),
    }
}
