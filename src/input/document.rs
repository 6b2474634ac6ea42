//! One document of an input. It is parsed when it is first needed, and most never are.

use std::ops::Range;
use std::sync::OnceLock;

use super::address::{Address, InputId};
use crate::diagnostic::{Diagnostic, Notice, ResourceId, Source, add_exclude_help};
use crate::k8s::{self, FoundResource, Kinds, Resource};
use crate::yaml::{self, Chunk, Document, Outline, Problem};

pub struct InputDocument<'r> {
    pub input: InputId,
    pub source: &'r Source,
    chunk: Chunk<'r>,
    plain_type: OnceLock<Option<(&'r str, &'r str)>>,
    parsed: OnceLock<Box<Result<Document<'r>, Problem>>>,
}

/// A resource, and where it is written.
#[derive(Clone)]
pub struct LocatedResource<'r> {
    pub input: InputId,
    pub source: &'r Source,
    pub document: &'r Document<'r>,
    pub resource: Resource<'r>,
}

impl<'r> InputDocument<'r> {
    /// The documents of `source`, in order.
    pub fn split(input: InputId, source: &'r Source) -> impl Iterator<Item = Self> {
        yaml::split(&source.bytes).map(move |chunk| Self {
            input,
            source,
            chunk,
            plain_type: OnceLock::new(),
            parsed: OnceLock::new(),
        })
    }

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
            let outline = Outline::of(self.chunk.bytes)?;
            if outline.has("items") || outline.has("objects") {
                return None;
            }
            let group = k8s::group_of(outline.word("apiVersion")?);
            Some((group, outline.word("kind")?))
        })
    }

    /// The tree, which is kept from now on.
    pub fn document(&self) -> Result<&Document<'r>, &Problem> {
        let parsed = self.parsed.get_or_init(|| Box::new(self.chunk.parse()));
        (**parsed).as_ref()
    }

    /// Lends the tree to `read`. Unless it is kept already, its memory is freed afterwards.
    pub fn with_document<T>(&self, read: impl FnOnce(Result<&Document<'r>, &Problem>) -> T) -> T {
        if self.parsed.get().is_some() {
            read(self.document())
        } else {
            read(self.chunk.parse().as_ref())
        }
    }

    /// Its syntax error, if something has tried to parse and keep it.
    pub(super) fn known_problem(&self) -> Option<&Problem> {
        (**self.parsed.get()?).as_ref().err()
    }

    /// Its resources whose group and kind are `wanted`. It is parsed only if it may hold one.
    pub fn resources(
        &'r self,
        wanted: impl Fn(&str, &str) -> bool,
    ) -> Result<Vec<LocatedResource<'r>>, &'r Problem> {
        let mut resources = Vec::new();
        if self
            .plain_type()
            .is_some_and(|(group, kind)| !wanted(group, kind))
        {
            return Ok(resources);
        }
        let document = self.document()?;
        let Some(root) = document.root() else {
            return Ok(resources);
        };
        for found in k8s::find_resources(root) {
            if let FoundResource::Resource(resource) = found
                && wanted(resource.group(), resource.kind)
            {
                resources.push(LocatedResource {
                    input: self.input,
                    source: self.source,
                    document,
                    resource,
                });
            }
        }
        Ok(resources)
    }

    /// Whether it has the syntax of Go's or Jinja's templates.
    pub fn is_template(&self) -> bool {
        let has = |opening: &[u8]| memchr::memmem::find(self.bytes(), opening).is_some();
        has(b"{{") || has(b"{%")
    }

    /// The error for a document that does not parse. Only a workload's text is shown, since any other may be a Secret.
    pub fn syntax_error(&self, problem: &Problem, kinds: &Kinds) -> Diagnostic {
        let mut problem = problem.clone();
        if self.source.chart.is_some() {
            problem = problem
                .help("render the chart with `helm template`, or leave it out with --exclude");
        } else if self.source.path.is_some() && self.is_template() {
            problem = problem
                .help("if it is a template, render it first, or leave it out with --exclude");
        } else if self.source.is_excludable {
            add_exclude_help(&mut problem.help);
        }
        let id = ResourceId::guess(self.bytes());
        let is_workload = id
            .as_ref()
            .is_some_and(|id| kinds.all().any(|(_, kind)| kind == id.kind));
        let diagnostic = if is_workload {
            self.source.diagnose_with_line(problem, self.range())
        } else {
            self.source.diagnose(problem)
        };
        diagnostic.about(id)
    }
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
