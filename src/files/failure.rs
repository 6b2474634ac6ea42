//! Turns the command's own errors, such as a file that cannot be opened, into diagnostics.

use std::io;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Error};
use crate::yaml::Problem;

/// What `error` has to say, as diagnostics.
pub fn causes(error: &anyhow::Error) -> Vec<Diagnostic> {
    if let Some(error) = error.downcast_ref::<Error>() {
        return error.diagnostics().to_vec();
    }
    if let Some(diagnostic) = error.downcast_ref::<Diagnostic>() {
        return vec![diagnostic.clone()];
    }
    vec![Problem::new(format!("{error:#}")).into()]
}

/// All the values, or else all the faults.
pub fn gather<T>(
    results: impl IntoIterator<Item = Result<T, Diagnostic>>,
) -> Result<Vec<T>, Error> {
    let mut values = Vec::new();
    let mut faults = Vec::new();
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(fault) => faults.push(fault),
        }
    }
    if faults.is_empty() {
        Ok(values)
    } else {
        Err(Error::of_many(faults))
    }
}

pub fn with_help(message: impl Into<String>, help: &str) -> Diagnostic {
    Problem::new(message).help(help).into()
}

/// An I/O error's cause, without its number.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    match text.split_once(" (os error") {
        Some((cause, _)) => cause.to_owned(),
        None => text,
    }
}

/// `action` completes the sentence "cannot ...".
pub fn of_file(path: &Path, action: &str, error: &io::Error) -> Diagnostic {
    let problem = Problem::new(format!("cannot {action}: {}", cause(error)));
    at_path(path, problem)
}

pub fn at_path(path: &Path, problem: impl Into<Diagnostic>) -> Diagnostic {
    problem.into().in_input(&path.display().to_string())
}
