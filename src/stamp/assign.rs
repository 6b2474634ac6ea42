//! Sets and removes the keys of `--annotate` and `--label`.

use std::slice;

use super::computed::{Computation, Computed, PodView, facts_of};
use super::context::Context;
use super::markers;
use super::subject::{SkippedKey, Subject};
use crate::config::{Assignment, Config, KeyPattern, Operation, Rule, Target};
use crate::diagnostic::{Diagnostic, Fault, Notice};
use crate::expand::{Name, Scope, Uses};
use crate::k8s::{Cause, Draft, Facts, Field, Images, Origin, Site, Template, keys};
use crate::yaml::Problem;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Workload,
    Pods,
}

pub struct Assigner<'r> {
    config: &'r Config,
    scope: Scope,
}

/// A bare Pod's own metadata is its pod's, so every target means that.
fn reaches(rule: &Rule, side: Side, is_bare_pod: bool) -> bool {
    match side {
        Side::Workload => rule.target != Target::Pods && !is_bare_pod,
        Side::Pods => rule.target != Target::Workload || is_bare_pod,
    }
}

/// Markers and deploy tools' keys go only when they are named exactly.
fn is_removed_by(pattern: &KeyPattern, key: &str) -> bool {
    pattern.matches(key) && !markers::ALL.contains(&key) && !keys::is_spared_by_wildcards(key)
}

/// Whether a pattern of `rule` would remove `key` at `site`, if the input had it there.
pub fn removes_by_pattern(rule: &Rule, site: &Site<'_>, field: Field, key: &str) -> bool {
    let removes = |assignment: &Assignment| match &assignment.operation {
        Operation::RemoveMatching(pattern) => assignment.field == field && is_removed_by(pattern, key),
        Operation::Put { .. } => false,
    };
    (site.is_own() || rule.target != Target::Workload) && rule.assignments.iter().any(removes)
}

impl<'r> Assigner<'r> {
    pub fn new(Context { config, .. }: Context<'r>) -> Result<Self, Diagnostic> {
        config.check_vars()?;
        Ok(Self { config, scope: Scope::of_run(&config.vars) })
    }

    pub fn on_workload<'d>(&self, subject: &mut Subject<'d>, rule: &'d Rule) -> Result<(), Fault> {
        self.apply(subject, rule, Side::Workload)
    }

    pub fn on_pods<'d>(&self, subject: &mut Subject<'d>, rule: &'d Rule) -> Result<(), Fault> {
        self.apply(subject, rule, Side::Pods)
    }

    /// For each pod, and at least once, whether the condition of `rule` holds.
    pub fn pods_that_meet<'d>(&self, rule: &'d Rule, subject: &mut Subject<'d>) -> Result<Vec<bool>, Fault> {
        let Some(condition) = &rule.selection.when else { return Ok(vec![true]) };
        let views = self.views(subject, condition.uses())?;
        views.iter().map(|view| condition.holds(&view.scope).map_err(|cause| Problem::new(cause).into())).collect()
    }

    fn apply<'d>(&self, subject: &mut Subject<'d>, rule: &'d Rule, side: Side) -> Result<(), Fault> {
        if !reaches(rule, side, subject.workload.is_bare_pod()) {
            return Ok(());
        }
        let views = match rule.assignments.iter().any(Assignment::has_template) {
            true => {
                self.views(subject, rule.assignments.iter().map(Assignment::uses).fold(Uses::default(), Uses::or))?
            }
            false => Vec::new(),
        };
        let Subject { workload, notices, skipped_keys, .. } = subject;
        let mut writer = Writer { rule, notices, skipped_keys };
        for assignment in &rule.assignments {
            if side == Side::Workload {
                writer.write(assignment, workload.own.draft_mut(assignment.field), &views)?;
                continue;
            }
            for (index, pod) in workload.pods_mut().iter_mut().enumerate().filter(|(_, pod)| pod.is_chosen) {
                let view = views.get(index).map(slice::from_ref).unwrap_or_default();
                writer.write(assignment, pod.draft_mut(assignment.field), view)?;
            }
            if let (Operation::Put { key, value: None }, true) = (&assignment.operation, workload.has_templates()) {
                workload.own.draft_mut(assignment.field).do_not_carry(&key.source);
            }
        }
        Ok(())
    }

    /// One for each pod, and at least one.
    fn views<'d>(&self, subject: &mut Subject<'d>, uses: Uses) -> Result<Vec<PodView<'d>>, Problem> {
        let workload = &subject.workload;
        let scope =
            self.scope.clone().with_workload(workload, self.config.namespace_of(workload.resource.namespace), uses);
        if !(uses.has(Name::Container) || uses.has(Name::Containers)) || workload.pods().is_empty() {
            return Ok((0..workload.pods().len().max(1)).map(|_| PodView::without_containers(&scope)).collect());
        }
        let images = Images::of(&workload.resource)?;
        let view = |pod| PodView::new(&scope, &images, pod, default_container(pod, &subject.rules), uses);
        let views: Vec<_> = workload.pods().iter().map(view).collect();
        subject.notices.extend(views.iter().filter(|_| uses.images).flat_map(PodView::doubts));
        Ok(views)
    }
}

/// The name that the pod will have as its default container, even if a rule has yet to set it.
fn default_container<'a>(pod: &'a Template<'_>, rules: &[(usize, &'a Rule)]) -> Option<&'a str> {
    let mut name = pod.annotations.text(keys::DEFAULT_CONTAINER);
    for (_, rule) in rules.iter().filter(|(_, rule)| reaches(rule, Side::Pods, pod.site.is_own())) {
        for assignment in rule.assignments.iter().filter(|assignment| assignment.field == Field::Annotations) {
            match &assignment.operation {
                Operation::Put { key, value } if key.source == keys::DEFAULT_CONTAINER => match value {
                    Some(_) if rule.if_absent && name.is_some() => {}
                    Some(value) => name = value.as_literal().or(name),
                    None => name = None,
                },
                _ => {}
            }
        }
    }
    name
}

struct Writer<'a, 'd> {
    rule: &'d Rule,
    notices: &'a mut Vec<Notice>,
    skipped_keys: &'a mut Vec<SkippedKey>,
}

impl<'d> Writer<'_, 'd> {
    fn write(&mut self, assignment: &Assignment, draft: &mut Draft<'d>, views: &[PodView<'_>]) -> Result<(), Problem> {
        let option = if assignment.field == Field::Labels { "label" } else { "annotate" };
        let by = self.rule.source.origin(option, assignment.line);
        let (key, value) = match &assignment.operation {
            Operation::Put { key, value } => (key, value.as_ref()),
            Operation::RemoveMatching(pattern) => {
                let matching = draft.all_keys().filter(|key| is_removed_by(pattern, key)).map(str::to_owned);
                matching.collect::<Vec<_>>().iter().for_each(|key| draft.put(key, None, Cause::Stated, by));
                return Ok(());
            }
        };
        let is_wanted = |key: &str| !(self.rule.if_absent && draft.has_value(key));
        if !assignment.has_template() {
            match value.is_none() || is_wanted(&key.source) {
                true => self.put(draft, &key.source, value.map(|value| &*value.source), Facts::default(), by),
                false => self.skip(&key.source, &Computed::NotWanted),
            }
            return Ok(());
        }
        let results = Computation { key, value, draft, notices: self.notices }.run(views, is_wanted)?;
        for (name, result) in results {
            match result {
                Computed::Put(text) => self.put(draft, &name, text.as_deref(), facts_of(key, assignment.uses()), by),
                _ => self.skip(&name, &result),
            }
        }
        Ok(())
    }

    fn put(&self, draft: &mut Draft<'d>, key: &str, text: Option<&str>, facts: Facts, by: Origin<'d>) {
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
        let reason = if matches!(result, Computed::NotWanted) { "it has a value already" } else { "a fact is missing" };
        self.skipped_keys.push(SkippedKey::new(key, reason));
    }
}
