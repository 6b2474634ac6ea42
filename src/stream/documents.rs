//! The documents of a release. Each is parsed when it is first needed, and most never are.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::OnceLock;

use super::address::{Address, InputId};
use crate::diagnostic::{Diagnostic, Error, Notice, ResourceId, Source};
use crate::k8s::{self, Found, Kinds, Resource};
use crate::stream::parallel;
use crate::yaml::{self, Chunk, Document, Outline, Problem};

pub struct Release<'r> {
    /// The targets, which may be edited, and then the context, which is only read.
    pub sources: Vec<&'r Source>,
    /// How many targets there are.
    pub targets: usize,
    pub destination: Destination,
    /// Those of the targets.
    entries: Vec<InputDocument<'r>>,
    context: Vec<OnceLock<Vec<InputDocument<'r>>>>,
    /// For each input. It is empty in a printed stream.
    pub(super) roles: Vec<FileRole>,
}

/// What becomes of the result, which decides how the inputs relate to each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    /// All of it goes to one cluster.
    Stream,
    /// Each file is edited, checked or compared where it lies. They may belong to several releases.
    Files,
}

/// What an input is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileRole {
    Manifest,
    /// It only says how a kustomization changes other resources.
    Patch,
    GeneratorData,
    ChartTemplate {
        is_yaml: bool,
    },
    /// Of Ansible, Jinja or the like.
    OtherTemplate,
    Kustomization,
    Other,
}

/// One document.
pub struct InputDocument<'r> {
    /// The index of `source` among the release's.
    pub input: InputId,
    pub source: &'r Source,
    chunk: Chunk<'r>,
    plain_type: OnceLock<Option<(&'r str, &'r str)>>,
    parsed: OnceLock<Box<Result<Document<'r>, Problem>>>,
}

/// A resource, and where the release holds it.
#[derive(Clone)]
pub struct LocatedResource<'r> {
    pub input: InputId,
    pub source: &'r Source,
    pub document: &'r Document<'r>,
    pub resource: Resource<'r>,
}

impl LocatedResource<'_> {
    pub fn address(&self) -> Address {
        Address {
            input: self.input,
            mark: self.resource.node.mark(),
        }
    }

    pub fn locate(&self, notice: Notice) -> Diagnostic {
        self.source.locate(notice).about(self.resource.id())
    }

    pub fn diagnose(&self, problem: Problem) -> Diagnostic {
        self.source.diagnose(problem).about(self.resource.id())
    }
}

impl<'r> InputDocument<'r> {
    fn all(input: InputId, source: &'r Source) -> impl Iterator<Item = Self> {
        yaml::split(&source.bytes).map(move |chunk| Self {
            input,
            source,
            chunk,
            plain_type: OnceLock::new(),
            parsed: OnceLock::new(),
        })
    }

    /// Its resources whose group and kind are `wanted`. It is parsed only if it may hold one.
    fn resources(
        &'r self,
        wanted: impl Fn(&str, &str) -> bool,
    ) -> Result<Vec<LocatedResource<'r>>, &'r Problem> {
        if self
            .plain_type()
            .is_some_and(|(group, kind)| !wanted(group, kind))
        {
            return Ok(Vec::new());
        }
        let document = self.document()?;
        let located = |found| match found {
            Found::Resource(resource) if wanted(resource.group(), resource.kind) => {
                Some(LocatedResource {
                    input: self.input,
                    source: self.source,
                    document,
                    resource,
                })
            }
            _ => None,
        };
        Ok(document
            .root()
            .into_iter()
            .flat_map(k8s::find_resources)
            .filter_map(located)
            .collect())
    }

    pub fn bytes(&self) -> &'r [u8] {
        self.chunk.bytes
    }

    /// Whether it has the syntax of Go's or Jinja's templates.
    pub fn is_template(&self) -> bool {
        ["{{", "{%"]
            .iter()
            .any(|opening| memchr::memmem::find(self.bytes(), opening.as_bytes()).is_some())
    }

    /// Within its input.
    pub fn range(&self) -> Range<usize> {
        self.chunk.range()
    }

    /// The API group and kind, if the document plainly is one resource. This does not parse it.
    pub fn plain_type(&self) -> Option<(&'r str, &'r str)> {
        *self.plain_type.get_or_init(|| {
            let outline = Outline::of(self.chunk.bytes)
                .filter(|outline| !outline.has("items") && !outline.has("objects"))?;
            Some((
                k8s::group_of(outline.word("apiVersion")?),
                outline.word("kind")?,
            ))
        })
    }

    /// The tree, which the release keeps from now on.
    pub fn document(&self) -> Result<&Document<'r>, &Problem> {
        (**self.parsed.get_or_init(|| Box::new(self.chunk.parse()))).as_ref()
    }

    /// Lends the tree to `read`. Unless it is kept already, or `keep` says so, its memory is freed afterwards.
    pub fn with_document<T>(
        &self,
        keep: bool,
        read: impl FnOnce(Result<&Document<'r>, &Problem>) -> T,
    ) -> T {
        if keep || self.parsed.get().is_some() {
            read(self.document())
        } else {
            read(self.chunk.parse().as_ref())
        }
    }

    /// The error for a document that does not parse. Only a workload's text is shown.
    pub fn syntax_error(&self, problem: &Problem, kinds: &Kinds) -> Diagnostic {
        let id = ResourceId::guess(self.bytes());
        let problem = &match self.source.chart {
            Some(_) => problem
                .clone()
                .help("render the chart with `helm template`, or leave it out with --exclude"),
            None if self.source.path.is_some() && self.is_template() => problem
                .clone()
                .help("if it is a template, render it first, or leave it out with --exclude"),
            None => problem.clone(),
        };
        let diagnostic = match id
            .as_ref()
            .is_some_and(|id| kinds.all().any(|(_, kind)| kind == id.kind))
        {
            true => self
                .source
                .diagnose_with_line(problem.clone(), self.range()),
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
        let entries = targets
            .iter()
            .enumerate()
            .flat_map(|(input, source)| InputDocument::all(input, source))
            .collect();
        let (sources, context) = (
            targets.iter().chain(context).collect(),
            context.iter().map(|_| OnceLock::new()).collect(),
        );
        Self {
            sources,
            targets: targets.len(),
            destination,
            entries,
            context,
            roles: Vec::new(),
        }
    }

    pub fn is_stream(&self) -> bool {
        self.destination == Destination::Stream
    }

    pub fn is_target(&self, input: InputId) -> bool {
        input < self.targets
    }

    pub fn role(&self, input: InputId) -> FileRole {
        self.roles.get(input).copied().unwrap_or(FileRole::Manifest)
    }

    /// The targets that no step takes.
    pub fn skipped_inputs(&self) -> impl Iterator<Item = (usize, FileRole)> {
        (0..self.targets)
            .map(|input| (input, self.role(input)))
            .filter(|(_, role)| !role.is_stamped())
    }

    /// Whether any step takes the input of `entry`.
    pub fn is_manifest(&self, entry: &InputDocument<'_>) -> bool {
        self.role(entry.input).is_stamped()
    }

    pub fn entries_of(&self, input: InputId) -> &[InputDocument<'r>] {
        if let Some(place) = input.checked_sub(self.targets) {
            return self.context[place]
                .get_or_init(|| InputDocument::all(input, self.sources[input]).collect());
        }
        let start = |input| self.entries.partition_point(|entry| entry.input < input);
        &self.entries[start(input)..start(input + 1)]
    }

    /// The first fault of each input, so that one run names every bad file. A search stops at the first
    /// document that it cannot read, so the others that were found unreadable are added.
    pub fn with_other_faults(&self, mut faults: Vec<Diagnostic>, kinds: &Kinds) -> Error {
        for entry in self.entries.iter().filter(|entry| self.is_manifest(entry)) {
            let problem = entry
                .parsed
                .get()
                .and_then(|parsed| (**parsed).as_ref().err());
            faults.extend(problem.map(|problem| entry.syntax_error(problem, kinds)));
        }
        let mut named = HashSet::new();
        faults.retain(|fault| named.insert(fault.0.input.clone()));
        Error::of_many(faults)
    }

    pub fn entries(&self) -> &[InputDocument<'r>] {
        &self.entries
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.sources[..self.targets]
            .iter()
            .map(|source| source.bytes.len())
            .sum()
    }

    /// The resources whose group and kind are `wanted`, in order, for each document that may hold one.
    fn search(
        &'r self,
        wanted: impl Fn(&str, &str) -> bool + Sync,
    ) -> impl Iterator<Item = Result<Vec<LocatedResource<'r>>, (&'r InputDocument<'r>, &'r Problem)>>
    {
        let search = |entry: &'r InputDocument<'r>| match self.is_manifest(entry) {
            true => entry.resources(&wanted).map_err(|problem| (entry, problem)),
            false => Ok(Vec::new()),
        };
        parallel::map(&self.entries, self.size(), search).into_iter()
    }

    /// The resources whose group and kind are `wanted`. It is an error if one of them may be unreadable.
    pub fn resources(
        &'r self,
        wanted: impl Fn(&str, &str) -> bool + Sync,
    ) -> Result<Vec<LocatedResource<'r>>, Diagnostic> {
        let found = self.search(wanted).collect::<Result<Vec<_>, _>>();
        Ok(found
            .map_err(|(entry, problem)| entry.syntax_error(problem, &Kinds::default()))?
            .into_iter()
            .flatten()
            .collect())
    }

    /// Like `resources`, but passes over patches, and over documents that do not parse.
    pub fn readable_resources(
        &'r self,
        wanted: impl Fn(&str, &str) -> bool + Sync,
    ) -> Vec<LocatedResource<'r>> {
        self.search(wanted)
            .flatten()
            .flatten()
            .filter(|found| self.role(found.input) != FileRole::Patch)
            .collect()
    }

    /// Like `readable_resources`, with those of the context after them.
    pub fn resources_with_context(
        &'r self,
        wanted: impl Fn(&str, &str) -> bool + Sync,
    ) -> Vec<LocatedResource<'r>> {
        let context = (self.targets..self.sources.len())
            .filter(|&input| self.role(input) == FileRole::Manifest);
        self.readable_resources(&wanted)
            .into_iter()
            .chain(context.flat_map(|input| self.resources_of(input, &wanted)))
            .collect()
    }

    /// The readable resources of one input, which may be context.
    pub fn resources_of(
        &'r self,
        input: InputId,
        wanted: impl Fn(&str, &str) -> bool,
    ) -> Vec<LocatedResource<'r>> {
        // A file can be a generator's data and a resource at once.
        let role = self.role(input);
        let entries = self
            .entries_of(input)
            .iter()
            .filter(|_| role.is_stamped() || role == FileRole::GeneratorData);
        entries
            .flat_map(|entry| entry.resources(&wanted))
            .flatten()
            .collect()
    }
}
