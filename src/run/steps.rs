//! What happens to one workload, in order.

use super::selector::RuleSelector;
use crate::check::selectors::Selectors;
use crate::check::{placeholders, pod_keys, requirements};
use crate::diagnostic::{Collector, Diagnostic, Fault};
use crate::guard::hold;
use crate::k8s::Workload;
use crate::repository::charts;
use crate::repository::placement::{Judge, Overlays};
use crate::stamp::assign::{Assigner, NAMING_LABELS};
use crate::stamp::checksum::Checksums;
use crate::stamp::copy::Copier;
use crate::stamp::keptn_requests::{self, KeptnRequests};
use crate::stamp::values::Values;
use crate::stamp::{
    Context, Files, Findings, Standpoint, Subject, image_tags, keptn, mirror, preserve,
};
use crate::stream::FileRole;
use crate::yaml::Problem;

/// Rules that change what selects them get this many rounds to come to rest.
const MOST_ROUNDS: usize = 8;

/// The steps that keep state for a run. Workloads pass through in parallel.
pub struct Steps<'r> {
    context: Context<'r>,
    pub selector: RuleSelector<'r>,
    assigner: Assigner<'r>,
    copier: Copier<'r>,
    values: Values,
    pub checksums: Checksums<'r>,
    pub requests: KeptnRequests<'r>,
    pub overlays: Overlays<'r>,
    selectors: Selectors<'r>,
}

impl<'r> Steps<'r> {
    pub fn start(
        context: Context<'r>,
        files: &mut dyn Files,
        messages: &mut Collector,
    ) -> Result<Self, Diagnostic> {
        Ok(Self {
            context,
            selector: RuleSelector::new(context.config),
            assigner: Assigner::new(context)?,
            copier: Copier::new(context.config),
            values: Values::read(context, files, messages)?,
            checksums: Checksums::new(context),
            requests: KeptnRequests::new(context),
            overlays: Overlays::new(context),
            selectors: Selectors::new(context),
        })
    }

    pub fn run<'d>(&'d self, subject: &mut Subject<'d>) -> Result<(), Fault> {
        let is_patch = self.context.release.role(subject.input()) == FileRole::Patch;

        // Stamp. A patch is no workload, and gets only what the builds need of it.
        let stamped = if is_patch {
            Ok(())
        } else {
            Judge::stamp(self, subject)
        };

        // Guard.
        match subject.standpoint {
            Standpoint::FileOfBuilds => self.overlays.guard(subject, stamped.err(), self)?,
            _ => stamped?,
        }
        charts::guard(self.context, subject);
        if !is_patch && !subject.is_left_alone() {
            preserve::carry_over_and_record(self.context, subject)?;
            hold::hold(self.context, subject)?;
        }

        // Check.
        self.selectors.check(subject)?;
        pod_keys::check(self.context, subject)?;
        placeholders::check(self.context, subject)?;
        self.selector.note_if_excepted(subject);
        if matches!(subject.standpoint, Standpoint::File) {
            requirements::check(&self.context.config.kinds, subject);
        }
        Ok(())
    }

    pub fn select<'d>(&'d self, subject: &mut Subject<'d>) -> Result<(), Fault> {
        self.selector.select(subject, |rule, subject| {
            self.assigner.pods_that_meet(rule, subject)
        })
    }

    fn stamp_once<'d>(&'d self, subject: &mut Subject<'d>) -> Result<(), Fault> {
        self.select(subject)?;
        if subject.is_left_alone() {
            return Ok(());
        }
        // The workload's own metadata comes first, since markers and copies read it.
        subject.for_each_rule(|subject, _, rule| self.assigner.on_workload(subject, rule))?;
        subject.read_new_markers()?;
        if subject.is_left_alone() {
            return Ok(());
        }

        self.copier.by_markers(subject)?;
        image_tags::by_marker(subject)?;
        subject.for_each_rule(|subject, index, rule| {
            self.copier.by_rule(subject, index, rule)?;
            image_tags::by_rule(subject, rule)?;
            self.values.by_rule(subject, index, rule);
            self.assigner.on_pods(subject, rule)
        })?;
        self.copier.refuse_conflicts(subject)?;

        // These derive from the combined result.
        self.checksums.stamp(subject)?;
        keptn::stamp(self.context, subject)?;
        mirror::follow(self.context.config, subject)
    }

    /// Stamps the result again until nothing changes, so that a second run will change nothing either.
    fn stamp_until_at_rest<'d>(&'d self, subject: &mut Subject<'d>) -> Result<(), Fault> {
        self.stamp_once(subject)?;
        if !may_read_its_own_result(subject) {
            return Ok(());
        }
        for _ in 1..MOST_ROUNDS {
            let mut next = subject.for_next_round();
            self.stamp_once(&mut next)?;
            if !subject.take_round(next) {
                return Ok(());
            }
        }
        let message = "the rules keep changing the labels or markers by which they select it";
        Err(Problem::new(message)
            .help("do not let two rules undo each other with `target: workload`")
            .into())
    }

    /// Whether a step may look for resources of this type later on, so that their trees are worth keeping.
    pub fn looks_up(&self, group: &str, kind: &str) -> bool {
        Checksums::looks_up(group, kind)
            || keptn_requests::is_request(group, kind)
            || Selectors::looks_up(group, kind)
            || !self.context.kustomizations.is_empty()
    }

    /// What only the whole run shows.
    pub fn finish(&self) -> Result<Findings, Diagnostic> {
        let mut findings = Findings::default();
        findings.messages.extend(
            self.selector
                .complaints(self.context.release)
                .into_iter()
                .map(Diagnostic::from),
        );
        self.copier.finish(&mut findings);
        self.checksums.finish(&mut findings);
        self.requests.finish(&mut findings)?;
        Ok(findings)
    }
}

impl Judge for Steps<'_> {
    fn stamp<'d>(&'d self, subject: &mut Subject<'d>) -> Result<(), Fault> {
        preserve::hide_carried(subject)?;
        self.stamp_until_at_rest(subject)
    }
}

/// Selections, markers and copies read the workload's own metadata. Moves, Keptn and the choice of the main
/// container also depend on what the pods hold.
fn may_read_its_own_result(subject: &Subject<'_>) -> bool {
    let Workload { own, .. } = &subject.workload;
    [&own.annotations, &own.labels]
        .iter()
        .any(|draft| draft.differences().next().is_some())
        || subject.workload.pods().iter().any(|pod| {
            pod.labels
                .differences()
                .any(|(key, ..)| NAMING_LABELS.contains(&key))
        })
        || subject.markers.moves_anything()
        || subject
            .rules
            .iter()
            .any(|(_, rule)| rule.keptn || !rule.moves.is_empty())
}
