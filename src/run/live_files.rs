//! Loads the running objects that `--preserve-from` and `--live` name.
//!
//! It takes three values, since each borrows from the one before: the files, their documents, and the objects.

use std::path::Path;

use glob::Pattern;
use indexmap::IndexSet;

use super::driver::Interest;
use super::job::Job;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Source};
use crate::input::{LiveFolders, Release, RuleFiles};
use crate::live::{BareObjects, Forecaster, Refusals, RunningObjects};
use crate::stamp::LiveObjects;

/// Each part is `None` if no option names a file for it.
pub struct LiveFiles {
    to_preserve: Option<Vec<Source>>,
    /// Those that only `--live` names.
    pub others: Option<Vec<Source>>,
}

pub struct LiveDocuments<'r> {
    to_preserve: Option<Release<'r>>,
    others: Option<Release<'r>>,
}

pub struct LoadedObjects<'r> {
    config: &'r Config,
    previous: Option<RunningObjects<'r>>,
    /// Those of both options, if `--live` adds any file.
    all: Option<RunningObjects<'r>>,
}

impl LiveFiles {
    pub fn read(
        config: &Config,
        files: &mut dyn RuleFiles,
        folders: LiveFolders,
    ) -> Result<Self, Diagnostic> {
        let rules = || config.rules.iter();
        let to_preserve: Vec<&Path> = rules()
            .flat_map(|rule| &rule.preserve_from)
            .map(AsRef::as_ref)
            .collect();
        let mut others: IndexSet<&Path> = rules()
            .flat_map(|rule| &rule.live)
            .map(AsRef::as_ref)
            .collect();
        // A pipe can be read only once, even if both options name it.
        others.retain(|path| !to_preserve.contains(path));
        Ok(Self {
            to_preserve: read_if_any(&to_preserve, &[], LiveFolders::ReadWhole, files)?,
            others: read_if_any(&Vec::from_iter(others), &config.exclude, folders, files)?,
        })
    }

    pub fn documents(&self) -> LiveDocuments<'_> {
        LiveDocuments {
            to_preserve: self.to_preserve.as_deref().map(Release::new),
            others: self.others.as_deref().map(Release::new),
        }
    }
}

fn read_if_any(
    paths: &[&Path],
    exclude: &[Pattern],
    folders: LiveFolders,
    files: &mut dyn RuleFiles,
) -> Result<Option<Vec<Source>>, Diagnostic> {
    if paths.is_empty() {
        return Ok(None);
    }
    files.running_objects(paths, exclude, folders).map(Some)
}

impl<'r> LiveDocuments<'r> {
    pub fn load(
        &'r self,
        config: &'r Config,
        job: &Job<'_>,
    ) -> Result<LoadedObjects<'r>, Diagnostic> {
        let mut loaded = LoadedObjects {
            config,
            previous: None,
            all: None,
        };
        if self.to_preserve.is_some() {
            loaded.previous = Some(self.objects_to_preserve(config)?);
        }
        if let Some(release) = &self.others {
            let bare = if job.is_plan {
                BareObjects::EarlierManifests
            } else {
                BareObjects::Running
            };
            let mut all = self.objects_to_preserve(config)?;
            all.add_release(release, bare)?;
            loaded.all = Some(all);
        }
        Ok(loaded)
    }

    fn objects_to_preserve(&'r self, config: &'r Config) -> Result<RunningObjects<'r>, Diagnostic> {
        let mut objects = RunningObjects::new(config);
        if let Some(release) = &self.to_preserve {
            objects.add_release(release, BareObjects::Running)?;
        }
        Ok(objects)
    }
}

impl<'r> LoadedObjects<'r> {
    fn running(&self) -> Option<&RunningObjects<'r>> {
        self.all.as_ref().or(self.previous.as_ref())
    }

    /// `None` if nothing in `job` needs a forecast.
    pub fn forecaster(&self, job: &Job<'_>) -> Option<Forecaster<'_>> {
        let running = self.running();
        if running.is_none() && job.interest <= Interest::Changes {
            return None;
        }
        let has_live_option = self.config.has_live_option();
        let refusals = if job.is_plan || has_live_option {
            Refusals::Warned
        } else if running.is_some() {
            Refusals::Noted
        } else {
            Refusals::Silent
        };
        Some(Forecaster {
            kinds: &self.config.kinds,
            running,
            refusals,
            is_plan: job.is_plan,
        })
    }

    pub fn with<'a>(&'a self, forecaster: Option<&'a Forecaster<'a>>) -> LiveObjects<'a> {
        LiveObjects {
            previous: self.previous.as_ref(),
            running: self.running(),
            forecaster,
        }
    }
}
