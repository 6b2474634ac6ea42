//! What the steps may know, and what they find in the whole run.

use std::path::{Path, PathBuf};

use super::unreached::Unreached;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, ResourceId, Source};
use crate::live::RunningObjects;
use crate::repository::kustomize::Kustomizations;
use crate::stream::Release;
use crate::yaml::Problem;

#[derive(Clone, Copy)]
pub struct Context<'r> {
    pub config: &'r Config,
    /// It is empty in the webhook.
    pub release: &'r Release<'r>,
    pub kustomizations: &'r Kustomizations,
    /// The release to carry keys over from, if a rule names one.
    pub previous: Option<&'r RunningObjects<'r>>,
    /// What runs in the cluster, if that is known.
    pub running: Option<&'r RunningObjects<'r>>,
    /// The user asked what the result does to the cluster.
    pub is_plan: bool,
}

/// What only the whole run shows.
#[derive(Default)]
pub struct Findings {
    pub messages: Vec<Diagnostic>,
    pub created: Vec<Created>,
    pub unreached: Vec<Unreached>,
}

/// A resource to add to the release.
pub struct Created {
    /// The index of the input that it belongs with.
    pub input: usize,
    pub id: ResourceId,
    pub body: serde_json::Value,
}

/// How a front end reads the files that rules name.
pub trait Files {
    fn values(&mut self, path: &Path) -> Result<Source, Diagnostic>;
    fn running_objects(&mut self, paths: &[&Path]) -> Result<Vec<Source>, Diagnostic>;

    /// `path` with no links in it, if it exists.
    fn real_path(&self, _path: &Path) -> Option<PathBuf> {
        None
    }

    /// What the walks for the running objects had to say.
    fn later_notes(&mut self) -> Vec<Diagnostic> {
        Vec::new()
    }
}

/// For a front end that reads no files.
pub struct NoFiles;

impl NoFiles {
    pub fn refusal(option: &str) -> Diagnostic {
        Problem::new(format!(
            "`{option}` names a file, and only the command line reads files"
        ))
        .into()
    }
}

impl Files for NoFiles {
    fn values(&mut self, _: &Path) -> Result<Source, Diagnostic> {
        Err(Self::refusal("values"))
    }

    fn running_objects(&mut self, _: &[&Path]) -> Result<Vec<Source>, Diagnostic> {
        Err(Self::refusal("preserveFrom` or `live"))
    }
}
