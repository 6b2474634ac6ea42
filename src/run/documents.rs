//! Takes one document through a driver: parses it if it may change, stamps its resources, and makes the splices.

use super::account::{Account, AccountItem, resources};
use super::driver::{Driver, Interest};
use super::result::{FailureKind, GateFailure, KeyChange, ResourceOutcome};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Topic};
use crate::input::{Address, InputDocument, InputId, parallel};
use crate::k8s::{self, FoundResource, Resource};
use crate::live::Forecast;
use crate::stamp::app::KeptnApp;
use crate::stamp::{Location, Skip, Stamped, markers};
use crate::yaml::{Document, Edits, Mark, Problem, Splice};

pub struct DocumentStamper<'a> {
    pub driver: &'a dyn Driver,
    pub config: &'a Config,
    pub interest: Interest,
    /// Flags or rules act, so it matters which pods they do not reach.
    pub keeps_account: bool,
}

/// What came of one document.
#[derive(Default)]
pub struct DocumentResult {
    pub input: InputId,
    pub splices: Vec<Splice>,
    pub outcomes: Vec<ResourceOutcome>,
    pub messages: Vec<Diagnostic>,
    pub failures: Vec<GateFailure>,
    pub account: Account,
    pub apps: Vec<(Address, KeptnApp)>,
    /// It, or an item of it, has no `kind`.
    pub is_kindless: bool,
}

impl DocumentResult {
    fn new(input: InputId) -> Self {
        Self {
            input,
            ..Self::default()
        }
    }
}

/// What came of one resource. It is small, since a List has one for each item.
struct ResourceResult<'d> {
    edits: Edits<'d>,
    outcome: Option<Box<ResourceOutcome>>,
    app: Option<Box<KeptnApp>>,
    account: Account,
    messages: Vec<Diagnostic>,
    failures: Vec<GateFailure>,
}

impl<'a> DocumentStamper<'a> {
    /// `None` for a document that plainly cannot change, and that nobody asked about.
    pub fn visit(
        &self,
        document: &InputDocument<'_>,
    ) -> Option<Result<DocumentResult, Diagnostic>> {
        if let Some((group, kind)) = document.plain_type()
            && !self.may_change(document, group, kind)
        {
            return self.describe_unchanged(document, group, kind);
        }
        Some(self.with_tree(document, |tree| match tree {
            Ok(tree) => self.edit(document, tree),
            Err(problem) => Err(document.syntax_error(problem, &self.config.kinds)),
        }))
    }

    /// Judges a document that plainly is one resource of this type, without parsing it.
    fn may_change(&self, document: &InputDocument<'_>, group: &str, kind: &str) -> bool {
        if self.config.strict || self.driver.needs_unmarked(document.input, group, kind) {
            return true;
        }
        if self.config.kinds.is_workload(group, kind) {
            markers::may_be_in_workload(document.bytes())
        } else {
            markers::may_be_in(document.bytes())
        }
    }

    fn with_tree<T>(
        &self,
        document: &InputDocument<'_>,
        read: impl FnOnce(Result<&Document<'_>, &Problem>) -> T,
    ) -> T {
        let plain_type = document.plain_type();
        if plain_type.is_none_or(|(group, kind)| self.driver.keeps_tree(group, kind)) {
            read(document.document())
        } else {
            document.with_document(read)
        }
    }

    fn edit(
        &self,
        document: &InputDocument<'_>,
        tree: &Document<'_>,
    ) -> Result<DocumentResult, Diagnostic> {
        let (mut result, edits) = self.stamp(document, tree)?;
        if !edits.is_empty() {
            result.splices = tree.edit(&edits).map_err(|problem| {
                let id = root_resource(tree).map(|resource| resource.id());
                document.source.diagnose(problem).about(id)
            })?;
        }
        Ok(result)
    }

    /// Stamps each resource of a document, which may be a List.
    pub fn stamp<'d>(
        &self,
        document: &InputDocument<'_>,
        tree: &'d Document<'d>,
    ) -> Result<(DocumentResult, Edits<'d>), Diagnostic>
    where
        'a: 'd,
    {
        let mut result = DocumentResult::new(document.input);
        let resources = self.resources_in(document, tree, &mut result);
        let of_resources = parallel::map(&resources, document.bytes().len(), |resource| {
            self.stamp_resource(document, resource)
        });

        let mut edits = Edits::default();
        for (resource, of_resource) in resources.iter().zip(of_resources) {
            let of_resource = of_resource?;
            if !of_resource.edits.is_empty() {
                *edits.at(&resource.path) = of_resource.edits;
            }
            if let Some(outcome) = of_resource.outcome {
                result.outcomes.push(*outcome);
            }
            if let Some(app) = of_resource.app {
                result.apps.push((address_of(document, resource), *app));
            }
            result.account.append(of_resource.account);
            result.messages.extend(of_resource.messages);
            result.failures.extend(of_resource.failures);
        }
        if let Some(mark) = tree.ignored_text() {
            self.report_ignored_text(document, mark, &mut result);
        }
        Ok((result, edits))
    }

    /// The text from `start` to the end of the document is no part of its tree.
    fn report_ignored_text(
        &self,
        document: &InputDocument<'_>,
        start: Mark,
        result: &mut DocumentResult,
    ) {
        let source = document.source;
        let message = "kubectl ignores the text from here to the next `---`, and so does podstamp";
        let problem =
            Problem::at(start, message).help("if it is a resource, put a `---` line before it");
        result
            .messages
            .push(source.locate(Topic::IgnoredText.warning(problem)));

        // Without a requirement, that warning says enough.
        if self.config.has_requirement {
            let text = &source.bytes[start.offset()..document.range().end];
            let item = AccountItem {
                source,
                mark: Some(start),
                resource: None,
            };
            result
                .account
                .record(item, resources::of_ignored_text(text));
        }
    }

    /// Adds a warning to `result` for whatever is no resource.
    fn resources_in<'d>(
        &self,
        document: &InputDocument<'_>,
        tree: &'d Document<'d>,
        result: &mut DocumentResult,
    ) -> Vec<Resource<'d>> {
        let mut resources = Vec::new();
        let Some(root) = tree.root() else {
            return resources;
        };
        for found in k8s::find_resources(root) {
            match found {
                FoundResource::Resource(resource) => resources.push(resource),
                FoundResource::Kindless(_) if self.driver.holds_fragments(document.input) => {}
                FoundResource::Kindless(node) => {
                    let mark = node.mark();
                    if self.keeps_account {
                        let item = AccountItem {
                            source: document.source,
                            mark: Some(mark),
                            resource: None,
                        };
                        result.account.record(item, resources::of_kindless(node));
                    }
                    result.is_kindless = true;
                    let problem =
                        Problem::at(mark, "this document has no `kind`, so it is not a resource");
                    result
                        .messages
                        .push(document.source.locate(Topic::NoKind.warning(problem)));
                }
            }
        }
        resources
    }

    fn stamp_resource<'d>(
        &self,
        document: &InputDocument<'_>,
        resource: &Resource<'d>,
    ) -> Result<ResourceResult<'d>, Diagnostic>
    where
        'a: 'd,
    {
        let source = document.source;
        let location = Location {
            source,
            address: address_of(document, resource),
        };
        let mut stamped = match self.driver.stamp(resource, location) {
            Ok(stamped) => stamped,
            Err(fault) => {
                return Err(
                    fault.into_diagnostic(|problem| self.diagnose(document, resource, problem))
                );
            }
        };

        let mut result = ResourceResult {
            edits: k8s::to_edits(&stamped.changes),
            outcome: None,
            app: stamped.app.take().map(Box::new),
            account: Account::default(),
            messages: Vec::new(),
            failures: Vec::new(),
        };
        self.record(document, resource, &stamped, &mut result.account);
        for mut notice in stamped.notices.drain(..) {
            notice.problem = notice.problem.or_at(resource.node.mark());
            result
                .messages
                .push(source.locate(notice).about(resource.id()));
        }
        for unmet in stamped.unmet.drain(..) {
            let diagnostic = source.diagnose(unmet.problem).about(resource.id());
            result.failures.push(GateFailure {
                kind: FailureKind::Requirement(unmet.field),
                diagnostic,
            });
        }
        if self.interest > Interest::Nothing {
            result.outcome = Some(Box::new(self.outcome(document, resource, stamped)));
        }
        Ok(result)
    }

    /// Gives `resource` its standing. A fragment only changes another resource, so it has none,
    /// unless it gives pods to one that is no known workload.
    fn record(
        &self,
        document: &InputDocument<'_>,
        resource: &Resource<'_>,
        stamped: &Stamped<'_>,
        account: &mut Account,
    ) {
        if !self.keeps_account {
            return;
        }
        if self.driver.holds_fragments(document.input)
            && (self.is_workload(resource) || !resources::describes_pods(resource.node))
        {
            return;
        }
        let standing = if self.is_workload(resource) {
            resources::of_workload(self.config, resource, stamped)
        } else {
            let unbuilt = || self.driver.unbuilt_source(address_of(document, resource));
            resources::of_other(self.config, resource, unbuilt)
        };
        account.record(AccountItem::resource(document.source, resource), standing);
    }

    /// Only a workload's own text is shown. Its neighbours in a List may be Secrets.
    fn diagnose(
        &self,
        document: &InputDocument<'_>,
        resource: &Resource<'_>,
        problem: Problem,
    ) -> Diagnostic {
        let problem = problem.or_at(resource.node.mark());
        if !self.is_workload(resource) {
            return document.source.diagnose(problem).about(resource.id());
        }
        let extent = if resource.path.is_empty() {
            document.range()
        } else {
            resource.extent()
        };
        document
            .source
            .diagnose_with_line(problem, extent)
            .about(resource.id())
    }

    /// Parses a document that cannot change only if the caller wants its outcome, or if it may make pods.
    fn describe_unchanged(
        &self,
        document: &InputDocument<'_>,
        group: &str,
        kind: &str,
    ) -> Option<Result<DocumentResult, Diagnostic>> {
        let kinds = &self.config.kinds;
        let may_make_pods =
            self.keeps_account && resources::may_make_pods(kinds, group, kind, document.bytes());
        let wants_outcome = match self.interest {
            Interest::Nothing | Interest::Changes => false,
            Interest::Workloads => kinds.is_workload(group, kind),
            Interest::Everything => true,
        };
        if !may_make_pods && !wants_outcome {
            return None;
        }
        Some(self.with_tree(document, |tree| {
            let mut result = DocumentResult::new(document.input);
            let resource = match tree {
                Ok(tree) => root_resource(tree),
                Err(problem) if may_make_pods && self.config.has_requirement => {
                    return Err(document.syntax_error(problem, kinds));
                }
                // Asking for outcomes or notes must not make a run fail.
                Err(_) => None,
            };
            let Some(resource) = resource else {
                return Ok(result);
            };
            let skip = if self.is_workload(&resource) {
                Skip::NotSelected
            } else {
                Skip::NotAWorkload
            };
            let stamped = Stamped::skipped(skip, Vec::new());
            self.record(document, &resource, &stamped, &mut result.account);
            if wants_outcome {
                result
                    .outcomes
                    .push(self.outcome(document, &resource, stamped));
            }
            Ok(result)
        }))
    }

    fn outcome(
        &self,
        document: &InputDocument<'_>,
        resource: &Resource<'_>,
        stamped: Stamped<'_>,
    ) -> ResourceOutcome {
        let mut forecast = stamped.forecast;
        if forecast.is_none()
            && self.is_workload(resource)
            && !self.driver.holds_fragments(document.input)
        {
            forecast = Some(Forecast::no_effect());
        }
        ResourceOutcome {
            input: document.input,
            offset: resource.node.mark().offset(),
            id: resource.id(),
            skip: stamped.skip,
            changes: stamped.changes.into_iter().map(KeyChange::from).collect(),
            kept_keys: stamped.kept_keys,
            skipped_keys: stamped.skipped_keys,
            forecast,
        }
    }

    fn is_workload(&self, resource: &Resource<'_>) -> bool {
        self.config
            .kinds
            .is_workload(resource.group(), resource.kind)
    }
}

fn root_resource<'d>(tree: &'d Document<'d>) -> Option<Resource<'d>> {
    Resource::new(tree.root()?, Vec::new(), None)
}

fn address_of(document: &InputDocument<'_>, resource: &Resource<'_>) -> Address {
    Address {
        input: document.input,
        mark: resource.node.mark(),
    }
}
