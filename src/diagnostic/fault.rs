//! What stops the work on one resource.

use super::message::Diagnostic;
use crate::yaml::Problem;

pub enum Fault {
    /// It is in the resource at hand, and the caller will add the name of the input.
    Here(Problem),
    /// It is in another document, such as a ConfigMap that does not parse, and already has its place.
    Elsewhere(Diagnostic),
}

impl Fault {
    /// `locate` places a problem in the resource at hand.
    pub fn into_diagnostic(self, locate: impl FnOnce(Problem) -> Diagnostic) -> Diagnostic {
        match self {
            Self::Here(problem) => locate(problem),
            Self::Elsewhere(diagnostic) => diagnostic,
        }
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self::Here(problem)
    }
}

impl From<&Diagnostic> for Fault {
    fn from(diagnostic: &Diagnostic) -> Self {
        Self::Elsewhere(diagnostic.clone())
    }
}
