//! The whole filter, for the command line and for the library.

use std::path::Path;

use indexmap::IndexSet;

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Error, Source};
use crate::live::{Forecaster, Refusals, RunningObjects};
use crate::output::krm::ResourceList;
use crate::repository::kustomize::Kustomizations;
use crate::run::{self, Interest, Run, Stamper};
use crate::stamp::{Context, Files};
use crate::stream::{Destination, Emptiness, Release};

/// Everything that one run takes.
pub struct Job<'a> {
    pub config: Config,
    /// These come last, after a function's config.
    pub flags: Config,
    pub sources: &'a [Source],
    /// The rest of their repository, which is only read.
    pub context: &'a [Source],
    pub destination: Destination,
    pub interest: Interest,
    /// The user asked what the result does to the cluster.
    pub is_plan: bool,
    /// Requirements that fail are part of the result, and no error.
    pub lists_failures: bool,
    /// From finding and reading `sources`.
    pub notes: Vec<Diagnostic>,
}

impl Job<'_> {
    pub fn run(self, files: &mut dyn Files) -> Result<Run, Error> {
        let Self {
            mut config,
            flags,
            sources,
            context,
            destination,
            interest,
            is_plan,
            lists_failures,
            notes,
        } = self;
        let mut release = Release::within(sources, context, destination);
        let kustomizations = &Kustomizations::of(&release, &|path| files.real_path(path));
        release.classify(&config.kinds, |input| kustomizations.role_of(input));
        let is_one_stream = matches!(sources, [only] if only.path.is_none());
        let function = is_one_stream
            .then(|| ResourceList::find(&release))
            .flatten();
        config.extend(
            function
                .as_ref()
                .map(ResourceList::function_config)
                .transpose()?
                .unwrap_or_default(),
        );
        config.extend(flags);

        let mut messages = config.collector();
        messages.add(notes);

        // A pipe can be read only once, even if both options name it.
        let to_preserve: Vec<&Path> = config
            .rules
            .iter()
            .flat_map(|rule| &rule.preserve_from)
            .map(AsRef::as_ref)
            .collect();
        let live: IndexSet<&Path> = config
            .rules
            .iter()
            .flat_map(|rule| &rule.live)
            .map(AsRef::as_ref)
            .collect();
        let only_live: Vec<_> = live
            .iter()
            .copied()
            .filter(|path| !to_preserve.contains(path))
            .collect();
        let mut read = |paths: &[&Path]| {
            (!paths.is_empty())
                .then(|| files.running_objects(paths))
                .transpose()
        };
        let (previous, others) = (read(&to_preserve)?, read(&only_live)?);
        let (previous, others) = (
            previous.as_deref().map(Release::new),
            others.as_deref().map(Release::new),
        );
        let all: Vec<_> = previous.iter().chain(&others).collect();
        let previous = previous
            .as_ref()
            .map(|release| RunningObjects::in_releases(&config, &[release]))
            .transpose()?;
        let all = others
            .as_ref()
            .map(|_| RunningObjects::in_releases(&config, &all))
            .transpose()?;
        let (previous, running) = (previous.as_ref(), all.as_ref().or(previous.as_ref()));

        let refusals = match running {
            _ if is_plan || !live.is_empty() => Refusals::Warned,
            Some(_) => Refusals::Noted,
            None => Refusals::Silent,
        };
        let is_forecast_wanted = running.is_some() || interest > Interest::Changes;
        let forecaster = is_forecast_wanted.then_some(Forecaster {
            kinds: &config.kinds,
            running,
            refusals,
            is_plan,
        });
        let context = Context {
            config: &config,
            release: &release,
            kustomizations,
            previous,
            running,
            is_plan,
        };
        let stamper = Stamper::start(context, forecaster, files, &mut messages);
        messages.add(files.later_notes());
        // Input that is not manifests at all explains more than whatever went wrong because of it.
        if config.strict || stamper.is_err() {
            release.require_manifests(if config.strict {
                Emptiness::Refused
            } else {
                Emptiness::Allowed
            })?;
        }
        let stamper =
            stamper.map_err(|fault| release.with_other_faults(vec![fault], &config.kinds))?;

        let left_open = function.as_ref().map(|list| (list.entry, list.document));
        let (mut run, edits) = run::run(&stamper, &release, interest, left_open, messages)?;
        if !lists_failures && !run.failures.is_empty() {
            return Err(Error(
                run.failures
                    .into_iter()
                    .map(|failure| failure.diagnostic)
                    .collect(),
            ));
        }
        function
            .as_ref()
            .map_or(Ok(()), |list| list.respond(edits, &mut run))?;
        Ok(run)
    }
}
