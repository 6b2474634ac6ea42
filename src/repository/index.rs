//! What is known about a whole repository, from which each workload gets its surroundings.

use std::sync::OnceLock;

use super::files::{FileRole, RepositoryFiles};
use super::kustomize::{Kustomizations, Unfollowed};
use super::nearest_config::NearestConfig;
use crate::config::Config;
use crate::diagnostic::{Collector, Diagnostic};
use crate::k8s::Draft;
use crate::run::ConfigObjects;

use crate::input::{InputId, RuleFiles};
use crate::stamp::{
    Form, LiveObjects, Location, MentionedLabels, NamespaceIndex, Stamper, Surroundings, Values,
    Watchers, is_watcher,
};

pub struct RepositoryIndex<'r> {
    pub config: &'r Config,
    pub files: &'r RepositoryFiles<'r>,
    pub kustomizations: &'r Kustomizations,
    pub stamper: Stamper<'r>,
    pub config_objects: ConfigObjects<'r>,
    pub live: LiveObjects<'r>,
    namespaces: NamespaceIndex<'r>,
    helm_values: Values,
    nearest_config: OnceLock<NearestConfig<'r>>,
    mentioned_labels: MentionedLabels,
    watchers: OnceLock<Watchers<'r>>,
    unfollowed: OnceLock<Vec<Unfollowed>>,
}

impl<'r> RepositoryIndex<'r> {
    pub fn new(
        config: &'r Config,
        files: &'r RepositoryFiles<'r>,
        kustomizations: &'r Kustomizations,
        live: LiveObjects<'r>,
        rule_files: &mut dyn RuleFiles,
        messages: &mut Collector,
    ) -> Result<Self, Diagnostic> {
        let stamper = Stamper::new(config)?;
        let mut namespaces = NamespaceIndex::default();
        if NamespaceIndex::is_needed_by(config) {
            namespaces = NamespaceIndex::new(files.whole_resources(NamespaceIndex::is_namespace));
        }
        Ok(Self {
            config,
            files,
            kustomizations,
            stamper,
            config_objects: ConfigObjects::new(&files.targets, files, files.sources.len()),
            live,
            namespaces,
            helm_values: Values::read(config, &files.targets, rule_files, messages)?,
            nearest_config: OnceLock::new(),
            mentioned_labels: MentionedLabels::default(),
            watchers: OnceLock::new(),
            unfollowed: OnceLock::new(),
        })
    }

    /// What holds for every workload. The caller adds the lookups, which depend on its file or its build.
    pub fn surroundings<'a>(&'a self, location: Location<'a>) -> Surroundings<'a> {
        Surroundings {
            form: Form::Stored,
            location: Some(location),
            is_unrendered: self.files.role(location.address.input) == FileRole::ChartManifest,
            namespaces: Some(&self.namespaces),
            helm_values: Some(&self.helm_values),
            live: self.live,
            ..Surroundings::default()
        }
    }

    /// The entries of the named builds that cannot be followed, in the order of the inputs.
    pub fn unfollowed(&self) -> &[Unfollowed] {
        self.unfollowed
            .get_or_init(|| self.kustomizations.unfollowed(self.files))
    }

    pub fn has_unfollowed_entry(&self, input: InputId) -> bool {
        self.unfollowed()
            .binary_search_by_key(&input, |entry| entry.input)
            .is_ok()
    }

    pub fn nearest_config(&self) -> &NearestConfig<'r> {
        let build = || NearestConfig::new(self.config, self.files, &self.config_objects);
        self.nearest_config.get_or_init(build)
    }

    /// `None` if it is plain that no selector has a key that changes in `labels`.
    pub fn watchers(&self, labels: &Draft<'_>) -> Option<&Watchers<'r>> {
        // Only a kustomization can bring a selector of the context together with a target.
        if self.kustomizations.is_empty()
            && !self
                .mentioned_labels
                .may_include(labels, self.files.targets.documents())
        {
            return None;
        }
        let read = || Watchers::of(self.config, self.files.whole_resources(is_watcher));
        Some(self.watchers.get_or_init(read))
    }
}
