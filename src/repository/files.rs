//! The files of a run: the targets, which may be edited, and the context, which is only read.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::context::Gaps;
use super::templates::TemplateTool;
use super::ytt::{self, OverlaidConfig};
use crate::diagnostic::Source;
use crate::input::{
    InputDocument, InputId, InputTreatment, LocatedResource, Release, ResourcesByInput,
};

pub struct RepositoryFiles<'r> {
    pub targets: Release<'r>,
    /// The targets, and then the context.
    pub sources: Vec<&'r Source>,
    /// What the search for context did not read.
    pub gaps: Gaps,
    /// The real paths of the folders that the user named.
    pub named_folders: BTreeSet<PathBuf>,
    /// For each file of the context. Most are never split into documents.
    context: Vec<OnceLock<Vec<InputDocument<'r>>>>,
    /// For each input.
    has_ytt_code: Vec<OnceLock<bool>>,
    /// For each input, once they are classified.
    roles: Vec<FileRole>,
    pub overlaid_config: OverlaidConfig<'r>,
}

/// What a file is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileRole {
    Manifest,
    /// It only says how a kustomization changes other resources.
    Patch,
    GeneratorData,
    /// A chart's template that is YAML as it stands. It gets the keys that rendering cannot make false.
    ChartManifest,
    /// It is never edited.
    Template(TemplateTool),
    Kustomization,
    Other,
}

impl FileRole {
    /// Whether the resources in a file of this role go through the core.
    pub fn is_stamped(self) -> bool {
        matches!(self, Self::Manifest | Self::Patch | Self::ChartManifest)
    }

    /// Why they do not.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Template(tool) => tool.reason(),
            Self::GeneratorData => "a generator reads it as data",
            Self::Kustomization => "it is a kustomization",
            Self::Manifest | Self::Patch | Self::ChartManifest | Self::Other => {
                "it holds no resource"
            }
        }
    }
}

impl<'r> RepositoryFiles<'r> {
    pub fn new(targets: &'r [Source], context: &'r [Source]) -> Self {
        Self {
            targets: Release::new(targets),
            sources: targets.iter().chain(context).collect(),
            context: context.iter().map(|_| OnceLock::new()).collect(),
            has_ytt_code: vec![OnceLock::new(); targets.len() + context.len()],
            roles: Vec::new(),
            overlaid_config: OverlaidConfig::default(),
            gaps: Gaps::default(),
            named_folders: BTreeSet::new(),
        }
    }

    pub fn set_roles(&mut self, roles: Vec<FileRole>) {
        for input in self.target_ids() {
            let role = roles[input];
            // A chart or a kustomization is no empty input, and a hook may name any file.
            let excuses_lack_of_resources = match role {
                FileRole::Manifest | FileRole::Patch => false,
                FileRole::Other => !self.sources[input].came_from_walk,
                _ => true,
            };
            self.targets.treatments[input] = InputTreatment {
                holds_manifests: role.is_stamped(),
                excuses_lack_of_resources,
            };
        }
        self.roles = roles;
        for input in self.ids() {
            if self.template_tool(input) == Some(TemplateTool::Ytt) {
                let text = &self.sources[input].bytes;
                self.overlaid_config.add_template(input, text);
            }
        }
    }

    /// Until the files are classified, each counts as a manifest.
    pub fn role(&self, input: InputId) -> FileRole {
        if self.roles.is_empty() {
            FileRole::Manifest
        } else {
            self.roles[input]
        }
    }

    /// The tool that has yet to render the file, if it is a template that is never edited.
    pub fn template_tool(&self, input: InputId) -> Option<TemplateTool> {
        match self.role(input) {
            FileRole::Template(tool) => Some(tool),
            _ => None,
        }
    }

    /// Unlike the role, this is known while the kustomizations are read.
    pub fn has_ytt_code(&self, input: InputId) -> bool {
        *self.has_ytt_code[input].get_or_init(|| {
            let text = &self.sources[input].bytes;
            ytt::may_have_code(text) && ytt::has_code(text, self.documents_of(input))
        })
    }

    pub fn ids(&self) -> impl Iterator<Item = InputId> + use<> {
        InputId::first(self.sources.len())
    }

    pub fn target_ids(&self) -> impl Iterator<Item = InputId> + use<> {
        InputId::first(self.targets.sources.len())
    }

    pub fn is_target(&self, input: InputId) -> bool {
        input.0 < self.targets.sources.len()
    }

    pub fn has_context(&self) -> bool {
        !self.context.is_empty()
    }

    pub fn documents_of(&self, input: InputId) -> &[InputDocument<'r>] {
        if self.is_target(input) {
            return self.targets.documents_of(input);
        }
        let documents = &self.context[input.0 - self.targets.sources.len()];
        documents.get_or_init(|| InputDocument::split(input, self.sources[input]).collect())
    }

    /// The readable resources of one input whose group and kind are `wanted`.
    pub fn resources_of(
        &'r self,
        input: InputId,
        wanted: impl Fn(&str, &str) -> bool,
    ) -> Vec<LocatedResource<'r>> {
        let role = self.role(input);
        // A file can be a generator's data and a resource at once. A ytt template at least says what it may hold.
        let is_only_read = matches!(
            role,
            FileRole::GeneratorData | FileRole::Template(TemplateTool::Ytt)
        );
        if !role.is_stamped() && !is_only_read {
            return Vec::new();
        }
        let documents = self.documents_of(input).iter();
        documents
            .flat_map(|document| document.resources(&wanted).unwrap_or_default())
            .collect()
    }

    /// The readable resources of the targets and then of the context. Patches are left out.
    pub fn whole_resources(
        &'r self,
        wanted: impl Fn(&str, &str) -> bool + Sync,
    ) -> Vec<LocatedResource<'r>> {
        let mut resources = self.targets.readable_resources(&wanted);
        resources.retain(|found| self.role(found.input) != FileRole::Patch);
        for input in self.ids() {
            if !self.is_target(input) && self.role(input) == FileRole::Manifest {
                resources.extend(self.resources_of(input, &wanted));
            }
        }
        resources
    }
}

impl<'r> ResourcesByInput<'r> for RepositoryFiles<'r> {
    fn resources_of(
        &'r self,
        input: InputId,
        wanted: &dyn Fn(&str, &str) -> bool,
    ) -> Vec<LocatedResource<'r>> {
        RepositoryFiles::resources_of(self, input, wanted)
    }
}
