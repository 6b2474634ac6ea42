//! Goes through the documents of a release, and gathers what becomes of them in the order of the input.

use std::ops::Range;

use super::result::{FailedRequirement, KeyChange, ResourceOutcome, Run, Skip};
use super::stamper::{Stamped, Stamper};
use crate::diagnostic::{Collector, Diagnostic, Error, Notice, Topic};
use crate::k8s::{self, Found, Resource};
use crate::live::Forecast;
use crate::stamp::Unmet;
use crate::stream::{Emptiness, InputDocument, Release, parallel, secret_ranges};
use crate::yaml::{Document, Edits, Problem, Splice};

/// Which resources the caller wants an outcome for. It never changes what a run decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interest {
    Nothing,
    /// Those that had to be read anyway.
    Changes,
    Workloads,
    Everything,
}

/// What came of one resource. It is small, since a List holds one for each item.
struct OfResource<'d> {
    edits: Edits<'d>,
    outcome: Option<Box<ResourceOutcome>>,
    messages: Vec<Diagnostic>,
    failures: Vec<FailedRequirement>,
}

/// What came of one document.
#[derive(Default)]
struct Processed {
    splices: Vec<Splice>,
    secrets: Vec<Range<usize>>,
    outcomes: Vec<ResourceOutcome>,
    messages: Vec<Diagnostic>,
    failures: Vec<FailedRequirement>,
    has_stray: bool,
}

/// Makes the run, with `messages` as its first. The edits to the document `left_open` are returned
/// rather than spliced, so that the caller can add to them.
pub fn run<'a, 'r>(
    stamper: &'a Stamper<'_>,
    release: &'r Release<'r>,
    interest: Interest,
    left_open: Option<(&InputDocument<'_>, &'a Document<'a>)>,
    messages: Collector,
) -> Result<(Run, Edits<'a>), Error> {
    let processor = Processor { stamper, interest };
    let is_left_open = |entry: &InputDocument<'_>| {
        left_open.is_some_and(|(open, _)| std::ptr::addr_eq(open, entry))
    };
    let others = parallel::map(
        release.entries(),
        release.size() + stamper.extra_work(),
        |entry| {
            (!is_left_open(entry) && release.is_manifest(entry))
                .then(|| processor.visit(entry))?
                .map(|result| (entry.input, Box::new(result)))
        },
    );
    let (first, open_edits) = left_open
        .map(|(entry, document)| processor.stamp(entry, document))
        .transpose()?
        .unzip();

    let inputs = release.sources[..release.targets].iter();
    let (splices, secrets) = inputs.map(|_| (Vec::new(), Vec::new())).unzip();
    let (mut run, mut has_stray) = (
        Run {
            splices,
            secrets,
            messages,
            ..Run::default()
        },
        false,
    );
    let others = others
        .into_iter()
        .flatten()
        .map(|(input, result)| (input, *result));
    let mut faults = Vec::new();
    for (input, result) in first
        .map(|processed| (0, Ok(processed)))
        .into_iter()
        .chain(others)
    {
        let Ok(processed) = result.map_err(|fault| faults.push(fault)) else {
            continue;
        };
        run.splices[input].extend(processed.splices);
        run.secrets[input].extend(processed.secrets);
        run.outcomes.extend(processed.outcomes);
        run.messages.add(processed.messages);
        run.failures.extend(processed.failures);
        has_stray |= processed.has_stray;
    }
    if !faults.is_empty() {
        return Err(release.with_other_faults(faults, &stamper.config.kinds));
    }
    if has_stray {
        release.require_manifests(Emptiness::Allowed)?;
    }
    let findings = stamper.finish()?;
    run.messages.add(findings.messages);
    if stamper.found_no_workload()
        && !release.is_stream()
        && (release.sources[..release.targets]
            .iter()
            .any(|source| source.is_found)
            || release.skipped_inputs().next().is_some())
    {
        run.messages.add([no_workload_note()]);
    }
    run.bystanders = release.skipped_inputs().collect();
    (run.created, run.unreached) = (findings.created, findings.unreached);
    Ok((run, open_edits.unwrap_or_default()))
}

fn no_workload_note() -> Notice {
    let problem = Problem::new("the input holds no workload, so there is nothing to stamp");
    Topic::NoWorkload.note(
        problem.help("`podstamp kinds` lists the kinds that it knows, and a config can add others"),
    )
}

struct Processor<'a, 'r> {
    stamper: &'a Stamper<'r>,
    interest: Interest,
}

impl<'a> Processor<'a, '_> {
    /// `None` for a document that plainly cannot change, and that nobody asked about.
    fn visit(&self, entry: &InputDocument<'_>) -> Option<Result<Processed, Diagnostic>> {
        let (stamper, plain_type) = (self.stamper, entry.plain_type());
        let keep = || plain_type.is_none_or(|(group, kind)| stamper.looks_up(group, kind));
        let is_inert = |(group, kind): &(&str, &str)| !stamper.must_read(group, kind, entry);
        let Some((group, kind)) = plain_type.filter(is_inert) else {
            return Some(entry.with_document(keep(), |parsed| {
                self.edit(
                    entry,
                    parsed.map_err(|problem| entry.syntax_error(problem, &stamper.config.kinds))?,
                )
            }));
        };
        let is_workload = || stamper.config.kinds.is_workload(group, kind);
        let is_wanted = self.interest == Interest::Everything
            || self.interest == Interest::Workloads && is_workload();
        let skip = || {
            if is_workload() {
                Skip::NotSelected
            } else {
                Skip::NotAWorkload
            }
        };
        is_wanted
            .then(|| Ok(entry.with_document(keep(), |parsed| self.list(entry, parsed, skip()))))
    }

    /// Describes a document that cannot change. Asking for outcomes must not make a run fail.
    fn list(
        &self,
        entry: &InputDocument<'_>,
        parsed: Result<&Document<'_>, &Problem>,
        skip: Skip,
    ) -> Processed {
        let mut processed = Processed {
            secrets: self.secrets(entry, parsed),
            ..Processed::default()
        };
        if let Some(resource) = parsed
            .ok()
            .and_then(|document| Resource::new(document.root()?, Vec::new(), None))
        {
            processed.outcomes.push(self.outcome(
                entry,
                &resource,
                Stamped {
                    skip: Some(skip),
                    ..Stamped::default()
                },
            ));
        }
        processed
    }

    fn secrets(
        &self,
        entry: &InputDocument<'_>,
        parsed: Result<&Document<'_>, &Problem>,
    ) -> Vec<Range<usize>> {
        if self.interest == Interest::Everything {
            secret_ranges(entry, parsed)
        } else {
            Vec::new()
        }
    }

    fn edit(
        &self,
        entry: &InputDocument<'_>,
        document: &Document<'_>,
    ) -> Result<Processed, Diagnostic> {
        let (mut processed, edits) = self.stamp(entry, document)?;
        if !edits.is_empty() {
            let resource = || Some(Resource::new(document.root()?, Vec::new(), None)?.id());
            processed.splices = document
                .edit(&edits)
                .map_err(|problem| entry.source.diagnose(problem).about(resource()))?;
        }
        Ok(processed)
    }

    fn stamp<'d>(
        &self,
        entry: &InputDocument<'_>,
        document: &'d Document<'d>,
    ) -> Result<(Processed, Edits<'d>), Diagnostic>
    where
        'a: 'd,
    {
        let mut processed = Processed {
            secrets: self.secrets(entry, Ok(document)),
            ..Processed::default()
        };
        let mut resources = Vec::new();
        for found in document.root().into_iter().flat_map(k8s::find_resources) {
            match found {
                Found::Resource(resource) => resources.push(resource),
                Found::Kindless(_) if self.stamper.is_patch(entry.input) => {}
                Found::Kindless(mark) => {
                    processed.has_stray = true;
                    let problem =
                        Problem::at(mark, "this document has no `kind`, so it is not a resource");
                    processed
                        .messages
                        .push(entry.source.locate(Topic::NoKind.warning(problem)));
                }
            }
        }
        let mut edits = Edits::default();
        let results = parallel::map(&resources, entry.bytes().len(), |resource| {
            self.stamp_resource(entry, resource)
        });
        for (resource, result) in resources.iter().zip(results) {
            let OfResource {
                edits: own_edits,
                outcome,
                messages,
                failures,
            } = result?;
            processed.failures.extend(failures);
            if !own_edits.is_empty() {
                *edits.at(&resource.path) = own_edits;
            }
            processed.outcomes.extend(outcome.map(|outcome| *outcome));
            processed.messages.extend(messages);
        }
        if let Some(mark) = document.ignored_text() {
            let problem = Problem::at(
                mark,
                "kubectl ignores the text from here to the next `---`, and so does podstamp",
            );
            let problem = problem.help("if it is a resource, put a `---` line before it");
            processed
                .messages
                .push(entry.source.locate(Topic::IgnoredText.warning(problem)));
        }
        Ok((processed, edits))
    }

    fn stamp_resource<'d>(
        &self,
        entry: &InputDocument<'_>,
        resource: &Resource<'d>,
    ) -> Result<OfResource<'d>, Diagnostic>
    where
        'a: 'd,
    {
        let mut stamped = self.stamper.stamp(resource, entry.input).map_err(|fault| {
            fault.into_diagnostic(|problem| {
                self.diagnose(entry, resource, problem.or_at(resource.node.mark()))
            })
        })?;
        let messages = stamped.notices.drain(..).map(|mut notice| {
            notice.problem = notice.problem.or_at(resource.node.mark());
            entry.source.locate(notice).about(resource.id())
        });
        let (messages, edits) = (messages.collect(), k8s::to_edits(&stamped.changes));
        let failure = |Unmet { field, problem }| FailedRequirement {
            field,
            diagnostic: entry.source.diagnose(problem).about(resource.id()),
        };
        let failures = stamped.unmet.drain(..).map(failure).collect();
        let outcome = (self.interest > Interest::Nothing)
            .then(|| self.outcome(entry, resource, stamped).into());
        Ok(OfResource {
            edits,
            outcome,
            messages,
            failures,
        })
    }

    /// Only a workload's own text is shown. Its neighbours in a List may be Secrets.
    fn diagnose(
        &self,
        entry: &InputDocument<'_>,
        resource: &Resource<'_>,
        problem: Problem,
    ) -> Diagnostic {
        let extent = if resource.path.is_empty() {
            entry.range()
        } else {
            resource.extent()
        };
        let diagnostic = match self
            .stamper
            .config
            .kinds
            .is_workload(resource.group(), resource.kind)
        {
            true => entry.source.diagnose_with_line(problem, extent),
            false => entry.source.diagnose(problem),
        };
        diagnostic.about(resource.id())
    }

    fn outcome(
        &self,
        entry: &InputDocument<'_>,
        resource: &Resource<'_>,
        stamped: Stamped<'_>,
    ) -> ResourceOutcome {
        let is_workload = self
            .stamper
            .config
            .kinds
            .is_workload(resource.group(), resource.kind);
        ResourceOutcome {
            input: entry.input,
            offset: resource.node.mark().offset(),
            id: resource.id(),
            skip: stamped.skip,
            changes: stamped.changes.into_iter().map(KeyChange::from).collect(),
            skipped_keys: stamped.skipped_keys,
            forecast: stamped
                .forecast
                .or((is_workload && !self.stamper.is_patch(entry.input)).then(Forecast::no_effect)),
        }
    }
}
