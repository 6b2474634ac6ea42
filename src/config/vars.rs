//! `--var`, and a config's `vars`.

use super::fields::ConfigEntry;
use crate::expand::{TemplateVariable, Vars, read_variable};
use crate::yaml::Problem;

/// Takes `NAME=VALUE`.
pub fn set_variable(vars: &mut Vars, text: &str) -> Result<(), String> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => {
            vars.insert(name.to_owned(), TemplateVariable::from(value));
            Ok(())
        }
        _ => Err("write NAME=VALUE".to_owned()),
    }
}

/// Takes a config's map of names and values.
pub fn set_variables(vars: &mut Vars, entry: ConfigEntry<'_>) -> Result<(), Problem> {
    for (name, value) in entry.value.entries() {
        if !value.is_null() {
            vars.insert(name.to_owned(), read_variable(name, value)?);
        }
    }
    Ok(())
}
