//! Decides whether a resource goes through the steps, and gathers what comes of it.

use super::beyond_paths;
use super::in_builds::InBuilds;
use super::result::Skip;
use super::steps::Steps;
use crate::check::unreached;
use crate::config::{self, Config, Reach};
use crate::diagnostic::{Collector, Diagnostic, Fault, Notice, Topic};
use crate::guard::encrypted;
use crate::k8s::{Change, Draft, Field, MetadataPath, Resource, Workload};
use crate::live::{Forecast, Forecaster};
use crate::repository::charts;
use crate::stamp::{
    Context, Files, Findings, Markers, SkippedKey, Standpoint, Subject, Unmet, markers,
};
use crate::stream::{FileRole, InputDocument};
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
    /// A patch answers to the markers of its base.
    reads_patches: bool,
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
    if items.len() < 2 {
        items
    } else {
        indexmap::IndexSet::<T>::from_iter(items)
            .into_iter()
            .collect()
    }
}

impl<'r> Stamper<'r> {
    pub fn start(
        context: Context<'r>,
        forecaster: Option<Forecaster<'r>>,
        files: &mut dyn Files,
        messages: &mut Collector,
    ) -> Result<Self, Diagnostic> {
        let (config, steps) = (context.config, Steps::start(context, files, messages)?);
        let opens_all = config
            .rules
            .iter()
            .flat_map(config::needs)
            .any(|(.., reach)| reach == Reach::AllWorkloads);
        let selects = config
            .rules
            .iter()
            .any(|rule| !rule.selection.is_everything());
        let may_bring_marker =
            |input: usize| markers::may_be_in(&context.release.sources[input].bytes, false);
        let reads_all = opens_all
            || steps.selector.any_acts
            || selects
            || context
                .kustomizations
                .inputs_with_steps()
                .any(may_bring_marker);
        let reads_patches = context.kustomizations.used_inputs().any(may_bring_marker);
        Ok(Self {
            config,
            context,
            steps,
            forecaster,
            opens_all,
            reads_all,
            reads_patches,
        })
    }

    /// Whether a document that plainly is one resource of this type has to be parsed.
    pub(super) fn must_read(&self, group: &str, kind: &str, entry: &InputDocument<'_>) -> bool {
        let is_workload = self.config.kinds.is_workload(group, kind);
        self.config.strict
            || self.matters_unmarked(is_workload, entry.input)
            || markers::may_be_in(entry.bytes(), is_workload)
    }

    fn matters_unmarked(&self, is_workload: bool, input: usize) -> bool {
        self.reads_all && is_workload || self.reads_patches && self.is_patch(input)
    }

    pub(super) fn is_patch(&self, input: usize) -> bool {
        self.context.release.role(input) == FileRole::Patch
    }

    /// `None` in the webhook, which has no inputs.
    fn text_of(&self, resource: &Resource<'_>, input: usize) -> Option<&[u8]> {
        Some(&self.context.release.sources.get(input)?.bytes[resource.extent()])
    }

    pub(super) fn extra_work(&self) -> usize {
        self.steps.checksums.extra_work()
    }

    pub(super) fn looks_up(&self, group: &str, kind: &str) -> bool {
        self.steps.looks_up(group, kind)
    }

    /// Applies the markers and the rules to `resource`, a part of the input numbered `input`.
    pub fn stamp<'d>(
        &'d self,
        resource: &Resource<'d>,
        input: usize,
    ) -> Result<Stamped<'d>, Fault> {
        let stamped = self.stamp_with(None, resource, input);
        let is_unrendered = || {
            self.text_of(resource, input)
                .is_some_and(charts::is_template)
        };
        let (skip, notice) = match stamped {
            // A marker or a label that is encrypted only looks wrong.
            Err(Fault::Here(_)) if resource.is_encrypted => {
                (Skip::Encrypted, encrypted::warning(resource))
            }
            Ok(stamped) if resource.is_encrypted && !stamped.changes.is_empty() => {
                (Skip::Encrypted, encrypted::warning(resource))
            }
            Err(Fault::Here(problem))
                if matches!(
                    self.context.release.role(input),
                    FileRole::ChartTemplate { .. }
                ) && is_unrendered() =>
            {
                (Skip::Unrendered, charts::note_on_fault(problem))
            }
            _ => return stamped,
        };
        let left = self
            .stamp_with(Some(Markers::skipping()), resource, input)
            .unwrap_or_default();
        Ok(Stamped {
            skip: Some(skip),
            notices: vec![notice],
            unmet: left.unmet,
            ..Stamped::default()
        })
    }

    /// `markers` take the place of the resource's own.
    fn stamp_with<'d>(
        &'d self,
        markers: Option<Markers>,
        resource: &Resource<'d>,
        input: usize,
    ) -> Result<Stamped<'d>, Fault> {
        let (kinds, selector, address) = (
            &self.config.kinds,
            &self.steps.selector,
            crate::stream::Address {
                input,
                mark: resource.node.mark(),
            },
        );
        let (is_workload, mut notices) = (
            kinds.is_workload(resource.group(), resource.kind),
            Vec::new(),
        );
        let is_skipped = selector.skips(resource);
        let markers = match markers.or(is_skipped.then(Markers::skipping)) {
            Some(markers) => markers,
            None => self.read_markers(resource, input, &mut notices)?,
        };
        let rules = if is_workload {
            selector.rules_for(resource)
        } else {
            Vec::new()
        };
        let reach = if self.opens_all && is_workload {
            Some(Reach::AllWorkloads)
        } else {
            selector.reach(&rules)
        };
        let skipped = |skip, notices| {
            Ok(Stamped {
                skip: Some(skip),
                notices,
                ..Stamped::default()
            })
        };
        let left_alone = markers.skip.then_some(if is_skipped {
            Skip::Named
        } else {
            Skip::Marked
        });

        // In a build, it may have another namespace, other labels and other markers.
        let may_be_stamped = markers.first.is_some() || self.matters_unmarked(is_workload, input);
        let appearances = if may_be_stamped {
            self.steps.overlays.appearances(address)
        } else {
            Vec::new()
        };
        let is_idle = markers.first.is_none()
            && reach.is_none()
            && rules.iter().all(|(_, rule)| rule.selection.when.is_none());
        if appearances.is_empty() && (is_idle || self.is_patch(input)) {
            let skip = if self.is_patch(input) {
                Skip::IdlePatch
            } else if is_workload {
                Skip::NotSelected
            } else {
                Skip::NotAWorkload
            };
            return skipped(left_alone.unwrap_or(skip), notices);
        }
        let is_required =
            !is_skipped && rules.iter().any(|(_, rule)| !rule.requirements.is_empty());
        let workload = match (Workload::of(resource, kinds), left_alone) {
            (Err(_), Some(skip)) if !is_required => return skipped(skip, notices),
            (opened, _) => opened?,
        };
        let lacks_pods = workload.pods().is_empty() && !self.is_patch(input);
        if lacks_pods {
            notices.extend(markers.without_template(resource));
            if reach <= Some(Reach::SelectedPods) && appearances.is_empty() {
                return skipped(left_alone.unwrap_or(Skip::NoTemplate), notices);
            }
        }

        let mut subject = Subject::new(workload, address, markers, Vec::new());
        subject.standpoint = if appearances.is_empty() {
            Standpoint::File
        } else {
            Standpoint::FileOfBuilds
        };
        self.steps.run(&mut subject)?;
        let is_passed_over = subject.rules.is_empty()
            && subject.markers.first.is_none()
            && !self.opens_all
            && appearances.is_empty();
        let Subject {
            workload,
            notices: of_steps,
            mut unmet,
            skipped_keys,
            app,
            held,
            ..
        } = subject;
        notices.extend(of_steps);
        let changes = workload.changes(&mut notices)?;
        let forecast = if appearances.is_empty() {
            self.forecaster
                .as_ref()
                .map(|one| one.forecast(&workload, held, &mut notices))
                .transpose()?
        } else {
            let in_builds = InBuilds::of(
                &appearances,
                address,
                &self.steps,
                self.config,
                self.context.release,
                self.forecaster.as_ref(),
            )?;
            unmet.extend(in_builds.unmet);
            notices.extend(in_builds.notices);
            in_builds.forecast
        };
        match app {
            Some(_) if resource.is_encrypted => notices.push(encrypted::warning(resource)),
            Some(app) => self.steps.requests.add(address, app, appearances),
            None => {}
        }
        let skip = left_alone
            .or(is_passed_over.then_some(Skip::NotSelected))
            .or(lacks_pods
                .then_some(Skip::NoTemplate)
                .filter(|_| reach <= Some(Reach::SelectedPods)));
        let (skipped_keys, notices, unmet) =
            (distinct(skipped_keys), distinct(notices), distinct(unmet));
        Ok(Stamped {
            skip: skip.filter(|_| changes.is_empty()),
            forecast,
            changes,
            skipped_keys,
            notices,
            unmet,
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
            Draft::node(&MetadataPath::own(resource.node)?, Field::Annotations)?;
        } else if resource.api_version.is_empty()
            && self.steps.selector.any_acts
            && kinds.all().any(|(_, kind)| kind == resource.kind)
            && !self.is_patch(input)
        {
            let problem = Problem::at(
                resource.node.mark(),
                "it has no apiVersion, so flags and rules skip it",
            );
            notices.push(Topic::NoApiVersion.warning(problem));
        }
        let markers = Markers::read(resource, notices)?;
        // In a List, an alias may bring a marker from another item.
        let may_hold_one =
            |text: &[u8]| memchr::memchr(b'*', text).is_some() || markers::may_be_in(text, true);
        if is_workload
            && !markers.skip
            && !self.is_patch(input)
            && self.text_of(resource, input).is_none_or(may_hold_one)
        {
            notices.extend(markers::astray(resource, kinds));
        }
        Ok(markers)
    }

    /// Whether flags or rules act, and found nothing to act on.
    pub(super) fn found_no_workload(&self) -> bool {
        self.steps.selector.any_acts && !self.steps.selector.has_seen_workload()
    }

    pub(super) fn finish(&self) -> Result<Findings, Diagnostic> {
        let mut findings = self.steps.finish()?;
        if self.steps.selector.any_acts {
            findings
                .unreached
                .extend(beyond_paths::find(self.context, &self.steps));
            unreached::report(self.context, &mut findings);
        } else {
            findings.messages.extend(self.context.release.chart_notes());
        }
        Ok(findings)
    }
}
