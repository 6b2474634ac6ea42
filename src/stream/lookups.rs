//! Answers the core's questions about the rest of a stream. Each index is built when it is first needed.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::config::{ChecksumMode, Config, SourcePattern};
use crate::diagnostic::Diagnostic;
use crate::input::{Address, InputId, Release};
use crate::k8s::{ConfigKind, Draft, Resource};
use crate::run::{ConfigDirectory, ConfigObjects};
use crate::stamp::{
    Answer, Candidates, ConfigLookup, ConfigObject, Contents, MentionedLabels, SelectorLookup,
    Watchers, is_watcher,
};

pub struct StreamLookups<'r> {
    config: &'r Config,
    release: &'r Release<'r>,
    pub config_objects: ConfigObjects<'r>,
    directory: OnceLock<ConfigDirectory<'r>>,
    mentioned_labels: MentionedLabels,
    watchers: OnceLock<Watchers<'r>>,
}

impl<'r> StreamLookups<'r> {
    pub fn new(config: &'r Config, release: &'r Release<'r>) -> Self {
        Self {
            config,
            release,
            config_objects: ConfigObjects::new(release, release, release.sources.len()),
            directory: OnceLock::new(),
            mentioned_labels: MentionedLabels::default(),
            watchers: OnceLock::new(),
        }
    }

    fn directory(&self) -> &ConfigDirectory<'r> {
        self.directory.get_or_init(|| {
            let mut directory = ConfigDirectory::default();
            for input in InputId::first(self.release.sources.len()) {
                for object in self.config_objects.of(input) {
                    directory.add(object, self.config);
                }
            }
            directory
        })
    }

    /// Of two objects with one name, the later wins, as it does in the cluster.
    fn last_of_each_name(&self, mut addresses: Vec<Address>) -> Vec<Candidates> {
        addresses.sort();
        let mut by_own_name = BTreeMap::new();
        for address in addresses {
            if let Some(object) = self.config_objects.at(address) {
                by_own_name.insert(object.located.resource.name(), Candidates::from([address]));
            }
        }
        by_own_name.into_values().collect()
    }
}

impl ConfigLookup for StreamLookups<'_> {
    fn require_readable(&self, mode: ChecksumMode) -> Result<(), &Diagnostic> {
        self.config_objects.require_readable(mode)
    }

    fn find(&self, store: ConfigKind, name: &str, workload: &Resource<'_>) -> Vec<Candidates> {
        let namespace = self.config.namespace_of(workload.namespace);
        let directory = self.directory();
        let renamed =
            directory.renamed_from(store, name, workload, namespace, &self.config_objects);
        if !renamed.is_empty() {
            return self.last_of_each_name(renamed);
        }
        match directory.named(store, name) {
            Some(namesakes) => {
                namesakes.choose(namespace, |addresses| self.last_of_each_name(addresses))
            }
            None => Vec::new(),
        }
    }

    fn object(&self, address: Address) -> Option<ConfigObject<'_>> {
        Some(self.config_objects.at(address)?.as_config_object())
    }

    fn contents(&self, address: Address) -> Result<Answer<'_, &Contents<'_>>, Diagnostic> {
        match self.config_objects.contents(address) {
            Ok(contents) => Ok(Answer::Known(contents)),
            Err(fault) => Err(fault.clone()),
        }
    }

    fn names_matching(&self, pattern: &SourcePattern) -> Vec<&str> {
        self.directory().names_matching(pattern)
    }

    fn namespaces_with(&self, store: ConfigKind, name: &str) -> Vec<String> {
        self.directory().namespaces_with(store, name)
    }
}

impl SelectorLookup for StreamLookups<'_> {
    fn watchers(&self, labels: &Draft<'_>) -> Option<&Watchers<'_>> {
        if !self
            .mentioned_labels
            .may_include(labels, self.release.documents())
        {
            return None;
        }
        let read = || Watchers::of(self.config, self.release.readable_resources(is_watcher));
        Some(self.watchers.get_or_init(read))
    }

    fn is_deployed_with(&self, _: InputId) -> bool {
        true
    }
}
