//! The documents of all the inputs that a run was given.

use std::collections::HashSet;

use super::address::{InputId, with_ids};
use super::document::{InputDocument, LocatedResource};
use super::parallel;
use crate::diagnostic::{Diagnostic, Error, Source};
use crate::k8s::Kinds;

pub struct Release<'r> {
    pub sources: &'r [Source],
    documents: Vec<InputDocument<'r>>,
    /// For each input.
    pub treatments: Vec<InputTreatment>,
}

/// Every input is taken for manifests, unless a driver knows better.
#[derive(Clone, Copy)]
pub struct InputTreatment {
    /// Otherwise its documents are neither stamped nor searched.
    pub holds_manifests: bool,
    /// It is no mistake if the argument that brought this input brings no resource.
    pub excuses_lack_of_resources: bool,
}

/// How a driver finds the resources of one input.
pub trait ResourcesByInput<'r>: Sync {
    /// Those whose group and kind are `wanted`, from the documents that parse.
    fn resources_of(
        &'r self,
        input: InputId,
        wanted: &dyn Fn(&str, &str) -> bool,
    ) -> Vec<LocatedResource<'r>>;
}

impl<'r> Release<'r> {
    pub fn new(sources: &'r [Source]) -> Self {
        let mut documents = Vec::new();
        for (input, source) in with_ids(sources) {
            documents.extend(InputDocument::split(input, source));
        }
        let treatment = InputTreatment {
            holds_manifests: true,
            excuses_lack_of_resources: false,
        };
        Self {
            sources,
            documents,
            treatments: vec![treatment; sources.len()],
        }
    }

    pub fn documents(&self) -> &[InputDocument<'r>] {
        &self.documents
    }

    pub fn documents_of(&self, input: InputId) -> &[InputDocument<'r>] {
        let start = self
            .documents
            .partition_point(|document| document.input < input);
        let end = self
            .documents
            .partition_point(|document| document.input <= input);
        &self.documents[start..end]
    }

    pub fn is_manifest(&self, document: &InputDocument<'_>) -> bool {
        self.treatments[document.input].holds_manifests
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.sources.iter().map(|source| source.bytes.len()).sum()
    }

    /// The resources whose group and kind are `wanted`. It is an error if one of them may be unreadable.
    pub fn resources(
        &'r self,
        wanted: impl Fn(&str, &str) -> bool + Sync,
    ) -> Result<Vec<LocatedResource<'r>>, Diagnostic> {
        let mut resources = Vec::new();
        for found in self.search(wanted) {
            resources.extend(found?);
        }
        Ok(resources)
    }

    /// Like `resources`, but passes over the documents that do not parse.
    pub fn readable_resources(
        &'r self,
        wanted: impl Fn(&str, &str) -> bool + Sync,
    ) -> Vec<LocatedResource<'r>> {
        self.search(wanted)
            .into_iter()
            .flatten()
            .flatten()
            .collect()
    }

    /// One result for each document.
    fn search(
        &'r self,
        wanted: impl Fn(&str, &str) -> bool + Sync,
    ) -> Vec<Result<Vec<LocatedResource<'r>>, Diagnostic>> {
        parallel::map(&self.documents, self.size(), |document| {
            if !self.is_manifest(document) {
                return Ok(Vec::new());
            }
            let found = document.resources(&wanted);
            found.map_err(|problem| document.syntax_error(problem, &Kinds::default()))
        })
    }

    /// The first fault of each input, so that one run names every bad file. A search reports only the first
    /// document that it cannot read, so the others that were found unreadable are added.
    pub fn with_other_faults(&self, mut faults: Vec<Diagnostic>, kinds: &Kinds) -> Error {
        for document in &self.documents {
            if self.is_manifest(document)
                && let Some(problem) = document.known_problem()
            {
                faults.push(document.syntax_error(problem, kinds));
            }
        }
        let mut named = HashSet::new();
        faults.retain(|fault| named.insert(fault.0.input.clone()));
        Error::of_many(faults)
    }
}

impl<'r> ResourcesByInput<'r> for Release<'r> {
    fn resources_of(
        &'r self,
        input: InputId,
        wanted: &dyn Fn(&str, &str) -> bool,
    ) -> Vec<LocatedResource<'r>> {
        let documents = self.documents_of(input).iter();
        documents
            .flat_map(|document| document.resources(wanted).unwrap_or_default())
            .collect()
    }
}
