//! The documents of a release. Each is parsed when it is first needed, and most never are.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::OnceLock;

use crate::diagnostic::{Diagnostic, Error, Notice, ResourceId, Source};
use crate::k8s::{self, Found, Kinds, Resource};
use crate::release::parallel;
use crate::yaml::{self, Chunk, Document, Mark, Outline, Problem};

pub struct Release<'r> {
    /// The targets, which may be edited, and then the context, which is only read.
    pub sources: Vec<&'r Source>,
    /// How many targets there are.
    pub targets: usize,
    pub destination: Destination,
    entries: Vec<Entry<'r>>,
    /// For each input. It is empty if no walk found any.
    pub(super) bystanders: Vec<Option<Bystander>>,
}

/// What becomes of the result, which decides how the inputs relate to each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    /// All of it goes to one cluster.
    Stream,
    /// Each file is edited, checked or compared where it lies. They may belong to several releases.
    Files,
}

/// Why a file that a walk found is passed by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bystander {
    NoResource,
    ChartTemplate,
}

/// A resource's input, and its place there. These sort in the order of the release.
pub type Address = (usize, Mark);

/// One document.
pub struct Entry<'r> {
    /// The index of `source` among the release's.
    pub input: usize,
    pub source: &'r Source,
    chunk: Chunk<'r>,
    plain_type: OnceLock<Option<(&'r str, &'r str)>>,
    parsed: OnceLock<Box<Result<Document<'r>, Problem>>>,
}

/// A resource, and where the release holds it.
#[derive(Clone)]
pub struct Located<'r> {
    pub input: usize,
    pub source: &'r Source,
    pub document: &'r Document<'r>,
    pub resource: Resource<'r>,
}

impl Located<'_> {
    pub fn address(&self) -> Address {
        (self.input, self.resource.node.mark())
    }

    pub fn locate(&self, notice: Notice) -> Diagnostic {
        self.source.locate(notice).about(self.resource.id())
    }

    pub fn diagnose(&self, problem: Problem) -> Diagnostic {
        self.source.diagnose(problem).about(self.resource.id())
    }
}

impl<'r> Entry<'r> {
    pub fn bytes(&self) -> &'r [u8] {
        self.chunk.bytes
    }

    /// Within its input.
    pub fn range(&self) -> Range<usize> {
        self.chunk.range()
    }

    /// The API group and kind, if the document plainly is one resource. This does not parse it.
    pub fn plain_type(&self) -> Option<(&'r str, &'r str)> {
        *self.plain_type.get_or_init(|| {
            let outline = Outline::of(self.chunk.bytes).filter(|outline| !outline.has("items"))?;
            Some((k8s::group_of(outline.word("apiVersion")?), outline.word("kind")?))
        })
    }

    /// The tree, which the release keeps from now on.
    pub fn document(&self) -> Result<&Document<'r>, &Problem> {
        (**self.parsed.get_or_init(|| Box::new(self.chunk.parse()))).as_ref()
    }

    /// Lends the tree to `read`. Unless it is kept already, or `keep` says so, its memory is freed afterwards.
    pub fn with_document<T>(&self, keep: bool, read: impl FnOnce(Result<&Document<'r>, &Problem>) -> T) -> T {
        if keep || self.parsed.get().is_some() { read(self.document()) } else { read(self.chunk.parse().as_ref()) }
    }

    /// The error for a document that does not parse. Only a workload's text is shown.
    pub fn syntax_error(&self, problem: &Problem, kinds: &Kinds) -> Diagnostic {
        let id = ResourceId::guess(self.bytes());
        let problem = &match self.source.chart {
            Some(_) => problem.clone().help("render the chart with `helm template`, or leave it out with --exclude"),
            None => problem.clone(),
        };
        let diagnostic = match id.as_ref().is_some_and(|id| kinds.all().any(|(_, kind)| kind == id.kind)) {
            true => self.source.diagnose_with_line(problem.clone(), self.range()),
            false => self.source.diagnose(problem.clone()),
        };
        diagnostic.about(id)
    }
}

impl<'r> Release<'r> {
    pub fn new(sources: &'r [Source]) -> Self {
        Self::within(sources, &[], Destination::Stream)
    }

    pub fn within(targets: &'r [Source], context: &'r [Source], destination: Destination) -> Self {
        let entries = targets.iter().enumerate().flat_map(|(input, source)| {
            let entry =
                move |chunk| Entry { input, source, chunk, plain_type: OnceLock::new(), parsed: OnceLock::new() };
            yaml::split(&source.bytes).map(entry)
        });
        let (sources, entries) = (targets.iter().chain(context).collect(), entries.collect());
        Self { sources, targets: targets.len(), destination, entries, bystanders: Vec::new() }
    }

    /// The inputs that a walk found and that are no manifests.
    pub fn bystanders(&self) -> impl Iterator<Item = (usize, Bystander)> {
        self.bystanders.iter().enumerate().filter_map(|(input, why)| Some((input, (*why)?)))
    }

    pub fn is_manifest(&self, entry: &Entry<'_>) -> bool {
        self.bystanders.get(entry.input).is_none_or(Option::is_none)
    }

    pub(super) fn entries_of(&self, input: usize) -> &[Entry<'r>] {
        let start = |input| self.entries.partition_point(|entry| entry.input < input);
        &self.entries[start(input)..start(input + 1)]
    }

    /// The first fault of each input, so that one run names every bad file. A search stops at the first
    /// document that it cannot read, so the others that were found unreadable are added.
    pub fn with_other_faults(&self, mut faults: Vec<Diagnostic>, kinds: &Kinds) -> Error {
        for entry in self.entries.iter().filter(|entry| self.is_manifest(entry)) {
            let problem = entry.parsed.get().and_then(|parsed| (**parsed).as_ref().err());
            faults.extend(problem.map(|problem| entry.syntax_error(problem, kinds)));
        }
        let mut named = HashSet::new();
        faults.retain(|fault| named.insert(fault.0.input.clone()));
        Error::of_many(faults)
    }

    pub fn entries(&self) -> &[Entry<'r>] {
        &self.entries
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.sources[..self.targets].iter().map(|source| source.bytes.len()).sum()
    }

    /// The resources whose group and kind are `wanted`, in order, for each document that may hold one.
    fn search(
        &'r self,
        wanted: impl Fn(&str, &str) -> bool + Sync,
    ) -> impl Iterator<Item = Result<Vec<Located<'r>>, (&'r Entry<'r>, &'r Problem)>> {
        let search = |entry: &'r Entry<'r>| {
            if !self.is_manifest(entry) || entry.plain_type().is_some_and(|(group, kind)| !wanted(group, kind)) {
                return Ok(Vec::new());
            }
            let document = entry.document().map_err(|problem| (entry, problem))?;
            let located = |found| match found {
                Found::Resource(resource) if wanted(resource.group(), resource.kind) => {
                    Some(Located { input: entry.input, source: entry.source, document, resource })
                }
                _ => None,
            };
            Ok(document.root().into_iter().flat_map(k8s::find_resources).filter_map(located).collect())
        };
        parallel::map(&self.entries, self.size(), search).into_iter()
    }

    /// The resources whose group and kind are `wanted`. It is an error if one of them may be unreadable.
    pub fn resources(&'r self, wanted: impl Fn(&str, &str) -> bool + Sync) -> Result<Vec<Located<'r>>, Diagnostic> {
        let found = self.search(wanted).collect::<Result<Vec<_>, _>>();
        Ok(found
            .map_err(|(entry, problem)| entry.syntax_error(problem, &Kinds::default()))?
            .into_iter()
            .flatten()
            .collect())
    }

    /// Like `resources`, but passes over documents that do not parse.
    pub fn readable_resources(&'r self, wanted: impl Fn(&str, &str) -> bool + Sync) -> Vec<Located<'r>> {
        self.search(wanted).flatten().flatten().collect()
    }
}
