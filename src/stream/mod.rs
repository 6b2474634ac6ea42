//! The driver for a stream: all of its resources go to one cluster, exactly as they are printed.
//!
//! The command uses it when it prints, and so do the library and the KRM function.

mod keptn_requests;
mod lookups;

use self::lookups::StreamLookups;
use crate::config::Config;
use crate::diagnostic::{Collector, Diagnostic, Error, Fault};
use crate::input::{Address, InputId, LiveFolders, Release, RuleFiles};
use crate::k8s::Resource;
use crate::run::account::charts;
use crate::run::account::{UnbuiltCause, UnbuiltSource};
use crate::run::{self, Driver, Job, KeptnApps, LiveFiles, ResourceList, Run};
use crate::stamp::{
    Form, LiveObjects, Location, NamespaceIndex, Stamped, Stamper, Surroundings, Values,
};

pub fn run(mut job: Job<'_>, files: &mut dyn RuleFiles) -> Result<Run, Error> {
    let release = Release::new(job.sources);
    let function = ResourceList::find(&release);
    let config = job.take_config(function.as_ref())?;
    let mut messages = config.collector();
    messages.add(std::mem::take(&mut job.notes));

    let live_files = LiveFiles::read(&config, files, LiveFolders::AllManifests)?;
    let live_documents = live_files.documents();
    let live_objects = live_documents.load(&config, &job)?;
    let forecaster = live_objects.forecaster(&job);
    let live = live_objects.with(forecaster.as_ref());

    let driver = StreamDriver::new(&job, &config, &release, live, files, &mut messages);
    messages.add(files.later_notes());
    job.run(&config, &release, function.as_ref(), driver, messages)
}

struct StreamDriver<'r> {
    release: &'r Release<'r>,
    stamper: Stamper<'r>,
    needs_unmarked_workloads: bool,
    namespaces: NamespaceIndex<'r>,
    helm_values: Values,
    lookups: StreamLookups<'r>,
    live: LiveObjects<'r>,
    lists_kept_keys: bool,
}

impl<'r> StreamDriver<'r> {
    fn new(
        job: &Job<'_>,
        config: &'r Config,
        release: &'r Release<'r>,
        live: LiveObjects<'r>,
        files: &mut dyn RuleFiles,
        messages: &mut Collector,
    ) -> Result<Self, Diagnostic> {
        let stamper = Stamper::new(config)?;
        let mut namespaces = NamespaceIndex::default();
        if NamespaceIndex::is_needed_by(config) {
            namespaces =
                NamespaceIndex::new(release.readable_resources(NamespaceIndex::is_namespace));
        }
        Ok(Self {
            release,
            needs_unmarked_workloads: stamper.needs_unmarked_workloads(),
            stamper,
            namespaces,
            helm_values: Values::read(config, release, files, messages)?,
            lookups: StreamLookups::new(config, release),
            live,
            lists_kept_keys: job.lists_kept_keys(),
        })
    }
}

impl Driver for StreamDriver<'_> {
    fn stamp<'d>(
        &'d self,
        resource: &Resource<'d>,
        location: Location<'_>,
    ) -> Result<Stamped<'d>, Fault> {
        let surroundings = Surroundings {
            form: Form::Final,
            location: Some(location),
            namespaces: Some(&self.namespaces),
            helm_values: Some(&self.helm_values),
            config_objects: Some(&self.lookups),
            pod_selectors: Some(&self.lookups),
            live: self.live,
            lists_kept_keys: self.lists_kept_keys,
            ..Surroundings::default()
        };
        self.stamper.stamp(resource, &surroundings)
    }

    fn stamper(&self) -> &Stamper<'_> {
        &self.stamper
    }

    fn needs_unmarked(&self, _: InputId, group: &str, kind: &str) -> bool {
        self.needs_unmarked_workloads && self.stamper.config.kinds.is_workload(group, kind)
    }

    fn keeps_tree(&self, group: &str, kind: &str) -> bool {
        run::is_looked_up(group, kind)
    }

    fn holds_fragments(&self, _: InputId) -> bool {
        false
    }

    fn unbuilt_source(&self, _: Address) -> Option<UnbuiltSource> {
        Some(UnbuiltSource::new(UnbuiltCause::NotHere, None))
    }

    fn finish(&self, apps: KeptnApps, run: &mut Run) -> Result<(), Diagnostic> {
        let config = self.stamper.config;
        run.messages
            .add(self.lookups.config_objects.notes_on_encoding());
        run.created = keptn_requests::missing(config, self.release, apps)?;
        if self.stamper.has_acting_rule() {
            charts::record(self.release.sources, &mut run.account);
        }
        Ok(())
    }
}
