//! How a front end reads the files that rules name.

use std::path::Path;

use glob::Pattern;

use crate::diagnostic::{Diagnostic, Source};
use crate::yaml::Problem;

pub trait RuleFiles {
    fn values(&mut self, path: &Path) -> Result<Source, Diagnostic>;
    /// `exclude` holds within the folders among `paths`.
    fn running_objects(
        &mut self,
        paths: &[&Path],
        exclude: &[Pattern],
        folders: LiveFolders,
    ) -> Result<Vec<Source>, Diagnostic>;

    /// What the walks for the running objects had to say.
    fn later_notes(&mut self) -> Vec<Diagnostic> {
        Vec::new()
    }
}

/// What a folder of running objects or earlier manifests may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LiveFolders {
    /// Only manifests, none of which can be excluded. This is for `--preserve-from`.
    ReadWhole,
    AllManifests,
    /// Also kustomizations, patches, charts and so on. The caller gives each file its role.
    FilesWithRoles,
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

    fn running_objects(
        &mut self,
        _: &[&Path],
        _: &[Pattern],
        _: LiveFolders,
    ) -> Result<Vec<Source>, Diagnostic> {
        Err(Self::refusal("preserveFrom` or `live"))
    }
}
