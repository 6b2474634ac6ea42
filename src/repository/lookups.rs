//! Answers the core's questions about the files around a workload's own.

use super::index::RepositoryIndex;
use super::templates::TemplateTool;
use crate::config::{ChecksumMode, SourcePattern};
use crate::diagnostic::Diagnostic;
use crate::input::{Address, InputId};
use crate::k8s::{ConfigKind, Draft, Resource};
use crate::stamp::{
    Answer, Candidates, ConfigLookup, ConfigObject, Contents, SelectorLookup, UnreadableInput,
    Watchers,
};

pub struct FileLookups<'a, 'r> {
    pub index: &'a RepositoryIndex<'r>,
    /// The workload's file.
    pub input: InputId,
}

impl FileLookups<'_, '_> {
    /// The template that holds the ConfigMap or Secret at `address`, or that changes it.
    fn template_behind(&self, address: Address) -> Option<InputId> {
        let files = self.index.files;
        if files.template_tool(address.input).is_some() {
            return Some(address.input);
        }
        let resource = &self.index.config_objects.at(address)?.located.resource;
        let overlaid = &files.overlaid_config;
        overlaid.template_that_changes(resource.kind, resource.name()?)
    }
}

impl ConfigLookup for FileLookups<'_, '_> {
    fn require_readable(&self, mode: ChecksumMode) -> Result<(), &Diagnostic> {
        self.index.config_objects.require_readable(mode)
    }

    fn find(&self, store: ConfigKind, name: &str, workload: &Resource<'_>) -> Vec<Candidates> {
        let objects = &self.index.config_objects;
        self.index
            .nearest_config()
            .find(store, name, workload, self.input, objects)
    }

    fn object(&self, address: Address) -> Option<ConfigObject<'_>> {
        Some(self.index.config_objects.at(address)?.as_config_object())
    }

    fn contents(&self, address: Address) -> Result<Answer<'_, &Contents<'_>>, Diagnostic> {
        let files = self.index.files;
        let unknown = |input: InputId| {
            let file = &files.sources[input].name;
            let help = files.template_tool(input).map(TemplateTool::help);
            Answer::Unknown(UnreadableInput { input, file, help })
        };
        if let Some(template) = self.template_behind(address) {
            return Ok(unknown(template));
        }
        match self.index.config_objects.contents(address) {
            Ok(contents) => Ok(Answer::Known(contents)),
            Err(fault) if files.is_target(address.input) => Err(fault.clone()),
            // A fault in the context does not fail the run.
            Err(_) => Ok(unknown(address.input)),
        }
    }

    fn names_matching(&self, pattern: &SourcePattern) -> Vec<&str> {
        self.index
            .nearest_config()
            .directory
            .names_matching(pattern)
    }

    fn namespaces_with(&self, store: ConfigKind, name: &str) -> Vec<String> {
        self.index
            .nearest_config()
            .directory
            .namespaces_with(store, name)
    }
}

impl SelectorLookup for FileLookups<'_, '_> {
    fn watchers(&self, labels: &Draft<'_>) -> Option<&Watchers<'_>> {
        self.index.watchers(labels)
    }

    fn is_deployed_with(&self, input: InputId) -> bool {
        // A file in no build is taken to be deployed with the other targets.
        let share_a_build = self.index.kustomizations.share_a_build(self.input, input);
        share_a_build.unwrap_or(self.index.files.is_target(input))
    }
}
