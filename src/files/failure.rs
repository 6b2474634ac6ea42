//! Errors of the command itself, in the form of all others.

use std::io;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Error};
use crate::yaml::Problem;

/// What `error` has to say, as diagnostics.
pub fn causes(error: &anyhow::Error) -> Vec<Diagnostic> {
    match (
        error.downcast_ref::<Error>(),
        error.downcast_ref::<Diagnostic>(),
    ) {
        (Some(error), _) => error.diagnostics().to_vec(),
        (_, Some(diagnostic)) => vec![diagnostic.clone()],
        _ => vec![Problem::new(format!("{error:#}")).into()],
    }
}

/// All the values, or else all the faults.
pub fn gather<T>(
    results: impl IntoIterator<Item = Result<T, Diagnostic>>,
) -> Result<Vec<T>, Error> {
    let mut faults = Vec::new();
    let values = results
        .into_iter()
        .filter_map(|result| result.map_err(|fault| faults.push(fault)).ok())
        .collect();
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
    text.split(" (os error")
        .next()
        .unwrap_or_default()
        .to_owned()
}

/// `action` completes the sentence "cannot ...".
pub fn of_file(path: &Path, action: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::from(Problem::new(format!("cannot {action}: {}", cause(error))))
        .in_input(&path.display().to_string())
}
