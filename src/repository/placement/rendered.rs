//! Hands a workload of a build to the core, which reads only documents.

use crate::config::Config;
use crate::input::Address;
use crate::k8s::{Facts, Resource, Workload};
use crate::repository::index::RepositoryIndex;
use crate::repository::kustomize::{
    BuiltResource, BuiltValue, DoubtCause, Rendering, ResourceOrigin, WorkloadInBuild,
};
use crate::stamp::{Location, Markers, Subject, Surroundings, UnknownFacts};
use crate::yaml::{self, Document, Problem};

/// A workload of a build, and its Namespace if the build has that, as JSON.
pub struct Rendered<'a> {
    pub workload: &'a WorkloadInBuild,
    json: String,
    unknown: UnknownFacts,
}

/// Whether a rule applies if its selection depends on something unknown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RuleInDoubt {
    Applies,
    DoesNotApply,
}

impl<'a> Rendered<'a> {
    /// `body` is that of `workload`, or a variant of it.
    pub fn new(
        workload: &'a WorkloadInBuild,
        body: &BuiltValue,
        rendering: Rendering,
        in_doubt: RuleInDoubt,
    ) -> Self {
        let mut parts = vec![("workload", body.clone())];
        let name = workload.resource().namespace().unwrap_or_default();
        let namespaces = workload.meant_by("Namespace", name, None);
        if let Some(namespace) = namespaces.iter().find(|namespace| namespace.name() == name) {
            parts.push(("namespace", namespace.body.clone()));
        }
        let mut json = String::new();
        BuiltValue::from_iter(parts).render(rendering, &mut json);

        let mut unknown = unknown_facts(workload.resource());
        unknown.selects_in_doubt = in_doubt == RuleInDoubt::Applies;
        Self {
            workload,
            json,
            unknown,
        }
    }

    pub fn parse(&self) -> Result<Document<'_>, Problem> {
        match yaml::split(self.json.as_bytes()).next() {
            Some(chunk) => chunk.parse(),
            None => Err(Problem::new("it is empty")),
        }
    }

    /// `document` is the result of `parse`.
    pub fn open<'d>(
        &self,
        document: &'d Document<'d>,
        config: &'d Config,
    ) -> Result<Subject<'d>, Problem> {
        let node = document.root().and_then(|root| root.get("workload"));
        let resource = node.and_then(|node| Resource::new(node, Vec::new(), None));
        let (Some(resource), Some(_)) = (resource, self.workload.resource().address()) else {
            return Err(Problem::new("it has no kind"));
        };
        let mut notices = Vec::new();
        let markers = Markers::read(&resource, &mut notices)?;
        let mut subject = Subject::new(Workload::of(&resource, &config.kinds)?, markers);
        subject.notices = notices;
        Ok(subject)
    }

    /// Where the workload is written. `open` must have succeeded.
    pub fn base(&self) -> Address {
        let address = self.workload.resource().address();
        address.expect("a workload that opens is written in a file")
    }

    /// All but the ConfigMaps and Secrets. `open` must have succeeded.
    pub fn surroundings<'s>(
        &'s self,
        index: &'s RepositoryIndex<'_>,
        document: &'s Document<'s>,
    ) -> Surroundings<'s> {
        let resource = self.workload.resource();
        let address = self.base();
        let source = index.files.sources[address.input];
        Surroundings {
            original_name: resource.names().next(),
            unknown: Some(&self.unknown),
            own_namespace: document.root().and_then(|root| root.get("namespace")),
            ..index.surroundings(Location { source, address })
        }
    }
}

/// What the model of kustomize could not work out, in the terms of a selection.
fn unknown_facts(resource: &BuiltResource) -> UnknownFacts {
    let has_opaque_step = !resource.opaque_steps.is_empty();
    let is_lone_patch = matches!(resource.origin, ResourceOrigin::Patch(_));
    let may_gain_anything = has_opaque_step || is_lone_patch;
    let mut unknown = UnknownFacts {
        facts: Facts {
            images: may_gain_anything,
            config: may_gain_anything,
            name: has_opaque_step,
            namespace: has_opaque_step,
            metadata: may_gain_anything,
            unrendered_text: false,
        },
        all_labels: may_gain_anything,
        ..UnknownFacts::default()
    };
    for (path, doubt) in resource.unknowns() {
        if doubt.cause == DoubtCause::Renamed {
            continue;
        }
        // True if the unknown value is at `field`, within it, or above it.
        let overlaps = |field: &[&str]| {
            path.iter()
                .zip(field)
                .all(|(segment, name)| segment.name() == *name)
        };
        unknown.facts.name |= overlaps(&["metadata", "name"]);
        unknown.facts.namespace |= overlaps(&["metadata", "namespace"]);
        unknown.facts.images |= !overlaps(&["metadata"]);
        // A short path may lead to a whole pod template, with its metadata.
        unknown.facts.metadata |=
            path.len() < 4 || path.iter().any(|segment| segment.name() == "metadata");
        if overlaps(&["metadata", "labels"]) {
            match path.get(2) {
                Some(label) => unknown.labels.push(label.name().to_owned()),
                None => unknown.all_labels = true,
            }
        }
    }
    unknown
}
