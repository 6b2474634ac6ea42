//! How a front end reads the files that rules name.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Source};
use crate::yaml::Problem;

pub trait RuleFiles {
    fn values(&mut self, path: &Path) -> Result<Source, Diagnostic>;
    fn running_objects(&mut self, paths: &[&Path]) -> Result<Vec<Source>, Diagnostic>;

    /// What the walks for the running objects had to say.
    fn later_notes(&mut self) -> Vec<Diagnostic> {
        Vec::new()
    }
}

/// For a front end that reads no files.
pub struct NoFiles;

impl NoFiles {
    pub fn refusal(option: &str) -> Diagnostic {
        let message = format!("`{option}` names a file, and only the command line reads files");
        Problem::new(message).into()
    }
}

impl RuleFiles for NoFiles {
    fn values(&mut self, _: &Path) -> Result<Source, Diagnostic> {
        Err(Self::refusal("values"))
    }

    fn running_objects(&mut self, _: &[&Path]) -> Result<Vec<Source>, Diagnostic> {
        Err(Self::refusal("preserveFrom` or `live"))
    }
}
