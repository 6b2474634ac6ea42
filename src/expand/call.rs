//! One operation while it runs, and the lookups that it makes.

use std::sync::Arc;

use minijinja::value::{Value, ValueKind};
use minijinja::{Error, ErrorKind, State};

use super::form::ProgramForm;
use super::limits;
use super::missing::{is_missing, missing_fact, missing_variable};
use super::text::respell;
use super::variables::SetVars;

#[derive(Clone, Copy)]
pub struct Call<'c> {
    /// The rendering, which holds the fuel.
    pub state: &'c State<'c, 'c>,
    /// What a message calls the result if it is missing, such as `labels.team`.
    pub source: &'c Arc<str>,
    pub form: ProgramForm,
}

impl Call<'_> {
    /// `holder.key`, or `holder[key]`.
    pub fn look_up(self, holder: &Value, key: &Value) -> Result<Value, Error> {
        for operand in [holder, key] {
            if is_missing(operand) {
                return Ok(operand.clone());
            }
        }
        limits::charge_for_reading(self.state, [key])?;
        if holder.kind() == ValueKind::String {
            // The characters before the index are counted one by one.
            limits::charge_for_reading(self.state, [holder])?;
        }

        let mut found = holder.get_item(key).unwrap_or_default();
        if found.is_undefined() && holder.kind() == ValueKind::Map {
            let key_text = respell(key).to_string();
            // The keys of a manifest and of a config are always text, so `ports[80]` means `ports['80']`.
            if matches!(key.kind(), ValueKind::Number | ValueKind::Bool) {
                found = holder.get_item(&Value::from(key_text.as_str()))?;
            }
            if found.is_undefined() && holder.downcast_object_ref::<SetVars>().is_some() {
                return Ok(missing_variable(key_text));
            }
        }
        Ok(self.missing_if_undefined(found))
    }

    /// Follows the `attribute` of a filter, which is an index or a path such as `ports.0.name`.
    pub fn look_up_path(self, item: &Value, path: &Value) -> Result<Value, Error> {
        let Some(path) = path.as_str() else {
            return self.look_up(item, path);
        };
        let mut keys = path.split('.');
        let mut found = item.clone();
        while !is_missing(&found)
            && let Some(key) = keys.next()
        {
            let key = match key.parse::<usize>() {
                Ok(index) => Value::from(index),
                Err(_) => Value::from(key),
            };
            found = self.look_up(&found, &key)?;
        }
        Ok(found)
    }

    pub fn missing_if_undefined(self, value: Value) -> Value {
        if value.is_undefined() {
            missing_fact(self.source.clone())
        } else {
            value
        }
    }
}

pub fn invalid_operation(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, cause.into())
}
