//! The finished builds. Each is worked out when a workload of it is first asked about.

use std::sync::{Arc, OnceLock};

use memchr::memmem;

use super::build::{Build, WorkloadInBuild};
use super::builder::{KustomizeBuilder, PartialBuild};
use super::built_resource::{BuiltResource, ResourceOrigin};
use super::doubt::{Doubt, DoubtCause};
use super::ids::{KustomizationId, PerKustomization};
use super::kustomizations::{KustomizationUse, Kustomizations};
use super::name_references;
use super::value::{BuiltValue, ImagePolicies};
use crate::input::{Address, InputId, Memo};
use crate::k8s::{ConfigKind, Kinds, keys};
use crate::repository::files::RepositoryFiles;

pub struct Builds<'r> {
    pub(super) kustomizations: &'r Kustomizations,
    pub(super) files: &'r RepositoryFiles<'r>,
    kinds: &'r Kinds,
    builder: KustomizeBuilder<'r>,
    /// The resources of each input that a stamp can depend on.
    resources: Memo<InputId, Arc<Vec<BuiltResource>>>,
    finished: PerKustomization<OnceLock<Arc<Build>>>,
    /// The builds that each input is part of.
    by_input: Memo<InputId, Arc<[Arc<Build>]>>,
}

impl<'r> Builds<'r> {
    pub fn new(
        kustomizations: &'r Kustomizations,
        files: &'r RepositoryFiles<'r>,
        kinds: &'r Kinds,
    ) -> Self {
        Self {
            kustomizations,
            files,
            kinds,
            builder: KustomizeBuilder::new(kustomizations),
            resources: Memo::default(),
            finished: kustomizations.all.map(|_| OnceLock::new()),
            by_input: Memo::default(),
        }
    }

    /// What the resource or the patch at `address` goes into, in every build.
    pub fn workloads_at(&self, address: Address) -> Vec<WorkloadInBuild> {
        let input = address.input;
        let builds = self.by_input.get(input, || self.builds_with(input));
        let workloads = builds.iter().flat_map(|build| build.workloads_at(address));
        workloads.collect()
    }

    fn builds_with(&self, input: InputId) -> Arc<[Arc<Build>]> {
        let roots = self.kustomizations.roots_with(input);
        for &root in &roots {
            let kustomization = &self.kustomizations.all[root];
            if kustomization.used_as == KustomizationUse::TooLarge {
                let doubt = Doubt::new(DoubtCause::TooLarge, kustomization.input);
                return [self.file_as_build(input, Some(doubt))].into();
            }
        }
        if roots.is_empty()
            && let Some(doubt) = self.doubt_about_search(input)
        {
            return [self.file_as_build(input, Some(doubt))].into();
        }
        // Flux's image automation rewrites a file even if no kustomization has it.
        if roots.is_empty() && self.image_policies(input).is_some() {
            return [self.file_as_build(input, None)].into();
        }
        roots.into_iter().map(|root| self.build(root)).collect()
    }

    fn doubt_about_search(&self, input: InputId) -> Option<Doubt> {
        self.files.gaps.stopped_in()?;
        Some(Doubt::new(DoubtCause::SearchStopped, input))
    }

    /// The resources of one file by themselves. With `doubt`, anything in them may have changed.
    fn file_as_build(&self, input: InputId, doubt: Option<Doubt>) -> Arc<Build> {
        let mut resources = self.read_file(input).to_vec();
        let mut build_input = input;
        if let Some(doubt) = doubt {
            build_input = doubt.by;
            for resource in &mut resources {
                resource.opaque_steps.push(doubt);
            }
        }
        let mut build = Build::new(build_input, resources);
        build.is_just_a_file = true;
        Arc::new(build)
    }

    pub(super) fn build(&self, root: KustomizationId) -> Arc<Build> {
        let build = self.finished[root].get_or_init(|| Arc::new(self.work_out(root)));
        build.clone()
    }

    fn work_out(&self, root: KustomizationId) -> Build {
        let kustomization = &self.kustomizations.all[root];
        let mut partial = PartialBuild::default();
        // Something outside the repository completes a component that nothing here includes.
        if kustomization.is_component {
            partial.unseen_from = Some(kustomization.input);
        }
        let read_file = |input| self.read_file(input);
        self.builder.take_steps(root, &mut partial, &read_file);

        let mut resources: Vec<_> = partial.resources.into_resources().collect();
        resources.retain(|resource| !resource.is_local_config());
        for resource in &mut resources {
            partial.variables.doubt_mentions(resource);
        }
        name_references::doubt_if_renamed(&mut resources, &partial.configurations);
        if let Some(doubt) = self.doubt_about_search(kustomization.input) {
            // The workload's doubt is enough to withhold a checksum.
            for resource in resources
                .iter_mut()
                .filter(|resource| resource.store().is_none())
            {
                resource.opaque_steps.push(doubt);
            }
        }

        let mut build = Build::new(kustomization.input, resources);
        build.unseen_from = partial.unseen_from;
        for patch in partial.unmatched_patches {
            if self
                .kinds
                .is_workload(&patch.target.group, &patch.target.kind)
            {
                build.unmatched_patches.push(patch);
            }
        }
        build.is_lone_component = kustomization.is_component;
        if let KustomizationUse::Superseded { by } = kustomization.used_as {
            build.superseded_by = Some(by);
        }
        build
    }

    fn read_file(&self, input: InputId) -> Arc<Vec<BuiltResource>> {
        self.resources.get(input, || {
            let text = &self.files.sources[input].bytes;
            let mentions = |word: &str| memmem::find(text, word.as_bytes()).is_some();
            // A marker can make a workload of any kind.
            let has_marker = mentions("podstamp/") || mentions(keys::KBLD_MARKER);
            let is_wanted = |group: &str, kind: &str| has_marker || self.is_followed(group, kind);

            let policies = self.image_policies(input);
            let mut resources = Vec::new();
            for found in self.files.resources_of(input, is_wanted) {
                let origin = ResourceOrigin::File(found.address());
                let body = BuiltValue::from_node(found.resource.node, policies);
                let mut resource = BuiltResource::new(origin, body);
                if self.files.has_ytt_code(input) {
                    let cause = DoubtCause::YttTemplate;
                    resource.opaque_steps.push(Doubt { cause, by: input });
                }
                resources.push(resource);
            }
            Arc::new(resources)
        })
    }

    /// Whether a stamp can depend on a resource of this kind. The builds leave out all others.
    fn is_followed(&self, group: &str, kind: &str) -> bool {
        self.kinds.is_workload(group, kind)
            || ConfigKind::of(group, kind).is_some()
            || group == "lifecycle.keptn.sh"
            || (group.is_empty() && kind == "Namespace")
    }

    fn image_policies(&self, input: InputId) -> Option<ImagePolicies<'r>> {
        ImagePolicies::find(&self.files.sources[input].bytes, input)
    }
}
