//! Decides whether a resource goes through the steps, and gathers what comes of it.

use super::result::Skip;
use super::steps::Steps;
use crate::config::{self, Config, Reach};
use crate::diagnostic::{Collector, Diagnostic, Fault, Notice, Topic};
use crate::guard::encrypted;
use crate::k8s::{Change, Draft, Field, Resource, Site, Workload};
use crate::live::{Forecast, Forecaster};
use crate::stamp::{Context, Files, Findings, Markers, SkippedKey, Subject, Unmet, markers};
use crate::yaml::Problem;

pub struct Stamper<'r> {
    pub config: &'r Config,
    context: Context<'r>,
    steps: Steps<'r>,
    forecaster: Option<Forecaster<'r>>,
    /// An option concerns every workload, whatever the rules select.
    opens_all: bool,
    /// Workloads matter even if they have no marker.
    reads_all: bool,
}

/// What came of one resource.
#[derive(Default)]
pub struct Stamped<'d> {
    pub skip: Option<Skip>,
    pub changes: Vec<Change<'d>>,
    pub skipped_keys: Vec<SkippedKey>,
    pub notices: Vec<Notice>,
    pub unmet: Vec<Unmet>,
    pub forecast: Option<Forecast>,
}

/// A marker and a flag that pick one key both remark on it.
fn distinct<T: Eq + std::hash::Hash>(items: Vec<T>) -> Vec<T> {
    if items.len() < 2 { items } else { indexmap::IndexSet::<T>::from_iter(items).into_iter().collect() }
}

impl<'r> Stamper<'r> {
    pub fn start(
        context: Context<'r>,
        forecaster: Option<Forecaster<'r>>,
        files: &mut dyn Files,
        messages: &mut Collector,
    ) -> Result<Self, Diagnostic> {
        let (config, steps) = (context.config, Steps::start(context, files, messages)?);
        let opens_all = config.rules.iter().flat_map(config::needs).any(|(.., reach)| reach == Reach::AllWorkloads);
        let selects = config.rules.iter().any(|rule| !rule.selection.is_everything());
        let reads_all = opens_all || steps.selector.any_acts || selects;
        Ok(Self { config, context, steps, forecaster, opens_all, reads_all })
    }

    /// Whether a document that plainly is one resource of this type has to be parsed.
    pub(super) fn must_read(&self, group: &str, kind: &str, document: &[u8]) -> bool {
        let is_workload = self.config.kinds.is_workload(group, kind);
        self.config.strict || self.reads_all && is_workload || markers::may_be_in(document, is_workload)
    }

    pub(super) fn looks_up(&self, group: &str, kind: &str) -> bool {
        self.steps.looks_up(group, kind)
    }

    /// Applies the markers and the rules to `resource`, a part of the input numbered `input`.
    pub fn stamp<'d>(&'d self, resource: &Resource<'d>, input: usize) -> Result<Stamped<'d>, Fault> {
        let stamped = self.stamp_as_plain_text(resource, input, None);
        if !resource.is_encrypted {
            return stamped;
        }
        match stamped {
            Ok(stamped) if stamped.changes.is_empty() => Ok(stamped),
            // A marker or a label that is encrypted only looks wrong.
            Ok(_) | Err(Fault::Here(_)) => {
                let left = self.stamp_as_plain_text(resource, input, Some(Markers::skipping())).unwrap_or_default();
                let notices = vec![encrypted::warning(resource)];
                Ok(Stamped { skip: Some(Skip::Encrypted), notices, unmet: left.unmet, ..Stamped::default() })
            }
            Err(fault) => Err(fault),
        }
    }

    /// `markers` take the place of the resource's own.
    fn stamp_as_plain_text<'d>(
        &'d self,
        resource: &Resource<'d>,
        input: usize,
        markers: Option<Markers>,
    ) -> Result<Stamped<'d>, Fault> {
        let (kinds, selector) = (&self.config.kinds, &self.steps.selector);
        let (is_workload, mut notices) = (kinds.is_workload(resource.group(), resource.kind), Vec::new());
        let is_skipped = selector.skips(resource, &[resource.name().unwrap_or_default()]);
        let markers = match markers.or(is_skipped.then(Markers::skipping)) {
            Some(markers) => markers,
            None => self.read_markers(resource, input, &mut notices)?,
        };
        let rules = if is_workload { selector.rules_for(resource) } else { Vec::new() };
        let reach = if self.opens_all && is_workload { Some(Reach::AllWorkloads) } else { selector.reach(&rules) };
        let skipped = |skip, notices| Ok(Stamped { skip: Some(skip), notices, ..Stamped::default() });
        let left_alone = markers.skip.then_some(if is_skipped { Skip::Named } else { Skip::Marked });
        if markers.first.is_none() && reach.is_none() && rules.iter().all(|(_, rule)| rule.selection.when.is_none()) {
            return skipped(
                left_alone.unwrap_or(if is_workload { Skip::NotSelected } else { Skip::NotAWorkload }),
                notices,
            );
        }
        let is_required = !is_skipped && rules.iter().any(|(_, rule)| !rule.requirements.is_empty());
        let workload = match (Workload::of(resource, kinds), left_alone) {
            (Err(_), Some(skip)) if !is_required => return skipped(skip, notices),
            (opened, _) => opened?,
        };
        if workload.pods().is_empty() {
            notices.extend(markers.without_template(resource));
            if reach <= Some(Reach::SelectedPods) {
                return skipped(left_alone.unwrap_or(Skip::NoTemplate), notices);
            }
        }

        let mut subject = Subject::new(workload, (input, resource.node.mark()), markers, notices);
        self.steps.run(&mut subject)?;
        let is_passed_over = subject.rules.is_empty() && subject.markers.first.is_none() && !self.opens_all;
        let Subject { workload, mut notices, unmet, skipped_keys, adds_resource, held, .. } = subject;
        notices.extend(adds_resource.then(|| encrypted::warning(resource)));
        let changes = workload.changes(&mut notices)?;
        Ok(Stamped {
            skip: left_alone.or(is_passed_over.then_some(Skip::NotSelected)).filter(|_| changes.is_empty()),
            forecast: self.forecaster.as_ref().map(|one| one.forecast(&workload, held, &mut notices)).transpose()?,
            changes,
            skipped_keys: distinct(skipped_keys),
            notices: distinct(notices),
            unmet: distinct(unmet),
        })
    }

    /// Also says why a marker, or the whole resource, would go unseen.
    fn read_markers(
        &self,
        resource: &Resource<'_>,
        input: usize,
        notices: &mut Vec<Notice>,
    ) -> Result<Markers, Problem> {
        let kinds = &self.config.kinds;
        let is_workload = kinds.is_workload(resource.group(), resource.kind);
        if is_workload {
            Draft::node(&Site::own(resource.node)?, Field::Annotations)?;
        } else if resource.api_version.is_empty()
            && self.steps.selector.any_acts
            && kinds.all().any(|(_, kind)| kind == resource.kind)
            && !self.context.kustomizations.is_patch(input)
        {
            let problem = Problem::at(resource.node.mark(), "it has no apiVersion, so flags and rules skip it");
            notices.push(Topic::NoApiVersion.warning(problem));
        }
        let markers = Markers::read(resource, notices)?;
        if is_workload && !markers.skip {
            notices.extend(markers::astray(resource, kinds));
        }
        Ok(markers)
    }

    /// Whether flags or rules act, and found nothing to act on.
    pub(super) fn found_no_workload(&self) -> bool {
        self.steps.selector.any_acts && !self.steps.selector.has_seen_workload()
    }

    pub(super) fn finish(&self) -> Result<Findings, Diagnostic> {
        self.steps.finish()
    }
}
