//! `--var`, and a config's `vars`.

use super::fields::Entry;
use crate::expand::{Variable, Vars, variable};
use crate::yaml::Problem;

pub fn parse_variable(text: &str) -> Result<(String, Variable), String> {
    let (name, value) = text
        .split_once('=')
        .filter(|(name, _)| !name.is_empty())
        .ok_or("write NAME=VALUE")?;
    Ok((name.to_owned(), value.into()))
}

pub fn read_vars(vars: Entry<'_>) -> Result<Vars, Problem> {
    Entry::all(vars.value)
        .map(|Entry { key, value }| Ok((key.to_owned(), variable(key, value)?)))
        .collect()
}
