//! Repeats changes in the other metadata that some kinds have: that of a CronJob's Jobs, and of a Workflow's steps.

use super::assign::removes_by_pattern;
use super::copy::on_conflict_of;
use super::subject::Subject;
use crate::config::{AssignmentKind, AssignmentTarget, Config, OnConflict, Rule};
use crate::diagnostic::Fault;
use crate::k8s::{Cause, Draft, Field, Mirror, PodMetadata, Requester, keys};
use crate::yaml::Problem;

pub fn follow(config: &Config, subject: &mut Subject<'_>) -> Result<(), Fault> {
    let Some((mirror, _)) = config.kinds.mirrors(&subject.workload.resource) else {
        return Ok(());
    };
    let on_conflict = on_conflict_of(config, subject);
    let rules = subject.rules.iter().map(|(_, rule)| *rule);
    let Some((source, copies)) = subject.workload.source_and_mirrors(mirror) else {
        return Ok(());
    };
    for copy in copies {
        for field in Field::BOTH {
            if Draft::node(&copy.location, field)?.is_none() {
                continue;
            }
            let draft = copy.draft_mut(field);
            for rule in rules.clone().filter(|rule| reaches_source(rule, mirror)) {
                remove_by_patterns(rule, source, draft);
                if rule.if_absent && mirror == Mirror::OfWorkload {
                    add_defaults(rule, source.draft(field), draft);
                }
            }
            repeat_requests(mirror, on_conflict, source.draft(field), draft)?;
        }
    }
    Ok(())
}

fn reaches_source(rule: &Rule, mirror: Mirror) -> bool {
    match mirror {
        Mirror::OfWorkload => rule.target != AssignmentTarget::Pods,
        Mirror::OfPods => rule.target != AssignmentTarget::Workload,
    }
}

/// A pattern such as `old/*-` may match keys that the mirror has and its source lacks.
fn remove_by_patterns<'d>(rule: &'d Rule, source: &PodMetadata<'d>, draft: &mut Draft<'d>) {
    let field = draft.field;
    let is_removed = |key: &str| removes_by_pattern(rule, &source.location, field, key);
    draft.remove_matching(is_removed, Cause::Stated, requester(rule, field));
}

/// The mirror may lack a key for which `--if-absent` left the source's own value.
fn add_defaults<'d>(rule: &'d Rule, source: &Draft<'d>, draft: &mut Draft<'d>) {
    for assignment in &rule.assignments {
        if assignment.field != draft.field || assignment.has_template() {
            continue;
        }
        let AssignmentKind::Put {
            key,
            value: Some(value),
        } = &assignment.operation
        else {
            continue;
        };
        let key = &key.source;
        if source.has_value(key) && !draft.has_value(key) && !keys::never_travels(key) {
            let by = requester(rule, draft.field);
            draft.put_text(key, Some(&value.source), Cause::Stated, by);
        }
    }
}

fn requester(rule: &Rule, field: Field) -> Requester<'_> {
    let option = match field {
        Field::Annotations => "annotate",
        Field::Labels => "label",
    };
    rule.source.origin(option, None)
}

fn repeat_requests<'d>(
    mirror: Mirror,
    on_conflict: OnConflict,
    source: &Draft<'d>,
    draft: &mut Draft<'d>,
) -> Result<(), Problem> {
    for (key, request) in source.requests() {
        // A step that lacks the key gets it from `podMetadata` anyway.
        let is_inherited = mirror == Mirror::OfPods && !draft.written().contains_key(key);
        if is_inherited || keys::never_travels(key) {
            continue;
        }
        let is_repeated = match request.cause {
            Cause::Stated => true,
            // A default of `--if-absent` gives way to the mirror's own value.
            Cause::Derived(_) => source.is_stated(key) || !draft.has_value(key),
            Cause::Copied if mirror == Mirror::OfPods => {
                if on_conflict == OnConflict::Error && draft.text(key) != source.text(key) {
                    return Err(conflict_with_step(draft, key));
                }
                on_conflict == OnConflict::Overwrite
            }
            Cause::Copied | Cause::Live | Cause::Record => false,
        };
        if is_repeated {
            draft.put(key, request.value.clone(), request.cause, request.by);
        }
    }
    Ok(())
}

fn conflict_with_step(step: &Draft<'_>, key: &str) -> Problem {
    let noun = step.field.singular();
    let message = format!("the step's {noun} {key} differs from the workload's");
    let help = "make them equal, or choose --on-conflict overwrite or keep";
    Problem::at(step.mark_of(key), message).help(help)
}
