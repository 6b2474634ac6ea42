//! `--var`, and a config's `vars`.

use super::fields::ConfigEntry;
use crate::expand::{Variable, Vars, variable};
use crate::yaml::Problem;

pub fn parse_variable(text: &str) -> Result<(String, Variable), String> {
    let (name, value) = text
        .split_once('=')
        .filter(|(name, _)| !name.is_empty())
        .ok_or("write NAME=VALUE")?;
    Ok((name.to_owned(), value.into()))
}

pub fn read_vars(vars: ConfigEntry<'_>) -> Result<Vars, Problem> {
    ConfigEntry::all(vars.value)
        .map(|ConfigEntry { key, value }| Ok((key.to_owned(), variable(key, value)?)))
        .collect()
}
