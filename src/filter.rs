//! The filter for programs that embed it.

use std::path::Path;

use crate::config::{self, Config, Input};
use crate::diagnostic::{Bytes, Diagnostic, Error, Source};
use crate::input::NoFiles;
use crate::output::manifests;
use crate::run::{Interest, Job};
use crate::stream;

/// Edits manifests in memory. The default one obeys markers and nothing else.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    config: Config,
}

/// The result of [`Filter::apply`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The input with the edits made. UTF-16 comes out as UTF-8.
    pub manifests: Vec<u8>,
    /// In the order of the input.
    pub warnings: Vec<Diagnostic>,
    /// Remarks on which strict mode does not fail.
    pub notes: Vec<Diagnostic>,
}

impl Filter {
    /// A filter that also applies the rules of a `podstamp/v1` `Config`, given as YAML or JSON.
    ///
    /// # Errors
    ///
    /// If the config is invalid, or has `values`, `live` or `preserveFrom`: a `Filter` reads no files.
    pub fn from_config(config: &str) -> Result<Self, Error> {
        let config = Config::from_source(
            &Source::new("<config>", Vec::from(config).into())?,
            Path::new(""),
        )?;
        config.check_vars()?;
        for option in config.rules.iter().flat_map(config::used_options) {
            if option.input == Input::Files {
                return Err(NoFiles::refusal(option.key).into());
            }
        }
        Ok(Self { config })
    }

    /// Edits a stream of YAML or JSON manifests, or a KRM `ResourceList`.
    ///
    /// # Errors
    ///
    /// On bad input, and on any warning if a rule is `strict`. There is never a partial result.
    pub fn apply(&self, manifests: impl Into<Vec<u8>>) -> Result<Output, Error> {
        let sources = [Source::new("<input>", Bytes::from(manifests.into()))?];
        let job = Job {
            config: self.config.clone(),
            flags: Config::default(),
            sources: &sources,

            interest: Interest::Nothing,
            is_plan: false,
            lists_failures: false,
            notes: Vec::new(),
            unread_folders: &[],
        };
        let run = stream::run(job, &mut NoFiles)?;
        let manifests = manifests::whole(&run, &sources).concat();
        let (notes, warnings) = run
            .messages
            .judge()?
            .iter()
            .cloned()
            .partition(Diagnostic::is_note);
        Ok(Output {
            manifests,
            warnings,
            notes,
        })
    }
}
