//! Sets and removes the keys of `--annotate` and `--label`.

mod notes;
mod reach;
mod views;
mod writer;

pub use self::reach::removes_by_pattern;
use self::reach::{Side, reaches};
pub use self::views::NAMING_LABELS;
use self::views::Viewer;
use self::writer::Writer;
use super::computed::PodView;
use super::subject::Subject;
use super::surroundings::Surroundings;
use crate::config::{Assignment, AssignmentKind, Config, Rule};
use crate::diagnostic::Fault;
use crate::expand::FactsRead;
use crate::k8s::{Field, InheritedMaps, PodMetadata, Workload};
use crate::yaml::Problem;

pub struct Assigner<'r> {
    viewer: Viewer<'r>,
}

impl<'r> Assigner<'r> {
    pub fn new(config: &'r Config) -> Self {
        Self {
            viewer: Viewer::new(config),
        }
    }

    pub fn on_workload<'d>(
        &self,
        subject: &mut Subject<'d>,
        rule: &'d Rule,
        surroundings: &Surroundings<'_>,
    ) -> Result<(), Fault> {
        self.apply(subject, rule, Side::Workload, surroundings)
    }

    pub fn on_pods<'d>(
        &self,
        subject: &mut Subject<'d>,
        rule: &'d Rule,
        surroundings: &Surroundings<'_>,
    ) -> Result<(), Fault> {
        self.apply(subject, rule, Side::Pods, surroundings)?;
        if let Some((_, last_rule)) = subject.rules.last()
            && std::ptr::eq(*last_rule, rule)
        {
            notes::add(subject);
        }
        Ok(())
    }

    /// Whether the condition of `rule` holds, for each pod. A workload with no pods gets one answer.
    pub fn pods_that_meet<'d>(
        &self,
        rule: &'d Rule,
        subject: &mut Subject<'d>,
        surroundings: &Surroundings<'_>,
    ) -> Result<Vec<bool>, Fault> {
        let Some(condition) = &rule.selection.when else {
            return Ok(vec![true]);
        };
        // Whether another rule with a condition applies is not known yet.
        let surely_applies = |rule: &Rule| rule.selection.when.is_none();
        let uses = condition.uses();
        let views = self
            .viewer
            .views(subject, surroundings, uses, surely_applies)?;
        let mark = subject.workload.resource.node.mark();
        let mut verdicts = Vec::with_capacity(views.len());
        for view in &views {
            verdicts.push(view.meets(condition, mark, &mut subject.notices)?);
        }
        Ok(verdicts)
    }

    fn apply<'d>(
        &self,
        subject: &mut Subject<'d>,
        rule: &'d Rule,
        side: Side,
        surroundings: &Surroundings<'_>,
    ) -> Result<(), Fault> {
        if !reaches(rule, side, subject.workload.is_bare_pod()) {
            return Ok(());
        }
        let views = self.views_of_chosen_pods(subject, rule, surroundings)?;
        let workload = &mut subject.workload;
        let mut writer = Writer {
            rule,
            notices: &mut subject.notices,
            skipped_keys: &mut subject.skipped_keys,
        };
        for assignment in &rule.assignments {
            let field = assignment.field;
            if side == Side::Workload {
                writer.write(assignment, workload.own.draft_mut(field), &views, &[])?;
                continue;
            }
            let mut views_of_pods = views.chunks(1);
            for pod_index in 0..workload.pods().len() {
                let pod = &workload.pods()[pod_index];
                if !pod.is_chosen {
                    continue;
                }
                let mut inherited = Vec::new();
                if rule.if_absent {
                    inherited = inherited_keys(workload, pod, field);
                }
                let draft = workload.pods_mut()[pod_index].draft_mut(field);
                let view = views_of_pods.next().unwrap_or_default();
                writer.write(assignment, draft, view, &inherited)?;
            }
            // If the workload got the key back from an earlier release, a copy would undo the removal.
            if let AssignmentKind::Put { key, value: None } = &assignment.operation
                && workload.has_templates()
            {
                workload.own.draft_mut(field).do_not_carry(&key.source);
            }
        }
        Ok(())
    }

    /// A rule with no template needs no views, and gets none.
    fn views_of_chosen_pods<'d>(
        &self,
        subject: &mut Subject<'d>,
        rule: &Rule,
        surroundings: &Surroundings<'_>,
    ) -> Result<Vec<PodView<'d>>, Problem> {
        if !rule.assignments.iter().any(Assignment::has_template) {
            return Ok(Vec::new());
        }
        let mut uses = FactsRead::default();
        for assignment in &rule.assignments {
            uses = uses.or(assignment.uses());
        }
        let mut views = self.viewer.views(subject, surroundings, uses, |_| true)?;
        // The views are in the order of the pods. A workload with no pods has one view, which stays.
        let mut pods = subject.workload.pods().iter();
        views.retain(|_| pods.next().is_none_or(|pod| pod.is_chosen));
        Ok(views)
    }
}

/// The keys for which `pod` needs no default. A default that this run has just put into an
/// inherited map does not count, so that `--target both` still writes to both places.
fn inherited_keys<'d>(workload: &Workload<'d>, pod: &PodMetadata<'d>, field: Field) -> Vec<String> {
    let mut keys = Vec::new();
    for map in InheritedMaps::of(workload, pod, field).iter() {
        for key in map.keys() {
            if !map.draft.is_default(key) {
                keys.push(key.to_owned());
            }
        }
    }
    keys
}
