//! Why a run gave no output.

use std::fmt;

use super::message::Diagnostic;
use crate::yaml::Problem;

/// Why a run gave no output: its faults, or in strict mode its warnings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub(crate) Vec<Diagnostic>);

const MAX_SHOWN_FAULTS: usize = 100;

impl Error {
    /// One error for the faults of many files.
    pub(crate) fn of_many(mut faults: Vec<Diagnostic>) -> Self {
        if faults.len() > MAX_SHOWN_FAULTS {
            let more = faults.len() - MAX_SHOWN_FAULTS;
            let message = format!("and {more} more; only the first {MAX_SHOWN_FAULTS} are shown");
            faults.truncate(MAX_SHOWN_FAULTS);
            faults.push(Problem::new(message).into());
        }
        Self(faults)
    }

    /// The causes, in the order of the input.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let messages: Vec<_> = self.0.iter().map(Diagnostic::to_string).collect();
        out.write_str(&messages.join("\n"))
    }
}

impl std::error::Error for Error {}
