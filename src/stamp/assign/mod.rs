//! Sets and removes the keys of `--annotate` and `--label`.

mod notes;
mod reach;
mod views;

pub use self::views::NAMING_LABELS;
use super::computed::{Computation, Computed, PodView, facts_of};
use super::stamped::SkippedKey;
use super::subject::Subject;
use super::surroundings::Surroundings;
use crate::config::{Assignment, AssignmentKind, AssignmentTarget, Config, KeyPattern, Rule};
use crate::diagnostic::{Fault, Notice};
use crate::expand::FactsRead;
use crate::k8s::{Cause, Draft, Facts, Field, MetadataPath, Requester};
use crate::yaml::Problem;
use reach::{Side, is_spared, reaches};
use views::Viewer;

pub struct Assigner<'r> {
    viewer: Viewer<'r>,
}

fn is_removed_by(pattern: &KeyPattern, key: &str) -> bool {
    pattern.matches(key) && !is_spared(key)
}

/// Whether a pattern of `rule` would remove `key` at `site`, if the input had it there.
pub fn removes_by_pattern(rule: &Rule, site: &MetadataPath<'_>, field: Field, key: &str) -> bool {
    let removes = |assignment: &Assignment| match &assignment.operation {
        AssignmentKind::RemoveMatching(pattern) => {
            assignment.field == field && is_removed_by(pattern, key)
        }
        AssignmentKind::Put { .. } => false,
    };
    (site.is_own() || rule.target != AssignmentTarget::Workload)
        && rule.assignments.iter().any(removes)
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
        if subject
            .rules
            .last()
            .is_some_and(|(_, last)| std::ptr::eq(*last, rule))
        {
            notes::add(subject);
        }
        Ok(())
    }

    /// For each pod, and at least once, whether the condition of `rule` holds.
    pub fn pods_that_meet<'d>(
        &self,
        rule: &'d Rule,
        subject: &mut Subject<'d>,
        surroundings: &Surroundings<'_>,
    ) -> Result<Vec<bool>, Fault> {
        let Some(condition) = &rule.selection.when else {
            return Ok(vec![true]);
        };
        let views = self
            .viewer
            .views(subject, surroundings, condition.uses(), |rule| {
                rule.selection.when.is_none()
            })?;
        let mark = subject.workload.resource.node.mark();
        views
            .iter()
            .map(|view| Ok(view.meets(condition, mark, &mut subject.notices)?))
            .collect()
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
        let uses = || {
            rule.assignments
                .iter()
                .map(Assignment::uses)
                .fold(FactsRead::default(), FactsRead::or)
        };
        let has_templates = rule.assignments.iter().any(Assignment::has_template);
        let mut views = if has_templates {
            self.viewer.views(subject, surroundings, uses(), |_| true)?
        } else {
            Vec::new()
        };
        let mut pods = subject.workload.pods().iter();
        views.retain(|_| pods.next().is_none_or(|pod| pod.is_chosen));
        let Subject {
            workload,
            notices,
            skipped_keys,
            ..
        } = subject;
        let mut writer = Writer {
            rule,
            notices,
            skipped_keys,
        };
        for assignment in &rule.assignments {
            if side == Side::Workload {
                writer.write(assignment, workload.own.draft_mut(assignment.field), &views)?;
                continue;
            }
            for (index, pod) in workload.chosen_pods_mut().enumerate() {
                let view = views.get(index..=index).unwrap_or_default();
                writer.write(assignment, pod.draft_mut(assignment.field), view)?;
            }
            if let (AssignmentKind::Put { key, value: None }, true) =
                (&assignment.operation, workload.has_templates())
            {
                workload
                    .own
                    .draft_mut(assignment.field)
                    .do_not_carry(&key.source);
            }
        }
        Ok(())
    }
}

struct Writer<'a, 'd> {
    rule: &'d Rule,
    notices: &'a mut Vec<Notice>,
    skipped_keys: &'a mut Vec<SkippedKey>,
}

impl<'d> Writer<'_, 'd> {
    fn write(
        &mut self,
        assignment: &Assignment,
        draft: &mut Draft<'d>,
        views: &[PodView<'_>],
    ) -> Result<(), Problem> {
        let by = self
            .rule
            .source
            .origin(assignment.option(), assignment.line);
        let (key, value) = match &assignment.operation {
            AssignmentKind::Put { key, value } => (key, value.as_ref()),
            AssignmentKind::RemoveMatching(pattern) => {
                let matching = draft
                    .all_keys()
                    .filter(|key| is_removed_by(pattern, key))
                    .map(str::to_owned);
                matching
                    .collect::<Vec<_>>()
                    .iter()
                    .for_each(|key| draft.put(key, None, Cause::Stated, by));
                return Ok(());
            }
        };
        let is_wanted = |key: &str| !(self.rule.if_absent && draft.has_value(key));
        if !assignment.has_template() {
            match value.is_none() || is_wanted(&key.source) {
                true => self.put(
                    draft,
                    &key.source,
                    value.map(|value| &*value.source),
                    Facts::default(),
                    by,
                ),
                false => self.skip(&key.source, &Computed::NotWanted),
            }
            return Ok(());
        }
        let results = Computation {
            key,
            value,
            draft,
            notices: self.notices,
        }
        .run(views, is_wanted)?;
        for (name, result) in results {
            match result {
                Computed::Put(text) => self.put(
                    draft,
                    &name,
                    text.as_deref(),
                    facts_of(key, assignment.uses()),
                    by,
                ),
                _ => self.skip(&name, &result),
            }
        }
        Ok(())
    }

    fn put(
        &self,
        draft: &mut Draft<'d>,
        key: &str,
        text: Option<&str>,
        facts: Facts,
        by: Requester<'d>,
    ) {
        // A default depends on what else sets the key, and gives way to it.
        if self.rule.if_absent && text.is_some() {
            return draft.put_text(key, text, Cause::Derived(facts), by);
        }
        draft.put_text(key, text, Cause::Stated, by);
        if facts != Facts::default() {
            draft.put_text(key, text, Cause::Derived(facts), by);
        }
    }

    fn skip(&mut self, key: &str, result: &Computed) {
        let reason = if matches!(result, Computed::NotWanted) {
            "it has a value already"
        } else {
            "a fact is missing"
        };
        self.skipped_keys.push(SkippedKey::new(key, reason));
    }
}
