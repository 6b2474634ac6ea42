//! Notes on assignments whose result may surprise.

use super::reach::{Side, is_spared, reaches};
use crate::config::{Assignment, AssignmentKind, AssignmentTarget, Rule, RuleSource};
use crate::diagnostic::{Notice, Topic};
use crate::k8s::{Field, PodMetadata};
use crate::stamp::subject::Subject;
use crate::yaml::Problem;

/// Call it once all rules have run, since it looks at the keys that they have left.
pub fn add(subject: &mut Subject<'_>) {
    let workload = &subject.workload;
    let mut notes = Vec::new();
    for (_, rule) in &subject.rules {
        if reaches(rule, Side::Workload, workload.is_bare_pod()) {
            note_spared_keys(rule, &workload.own, &mut notes);
        }
    }
    for (pod_index, pod) in workload.pods().iter().enumerate() {
        for rule in subject.rules_of_pod(pod_index) {
            if !reaches(rule, Side::Pods, workload.is_bare_pod()) {
                continue;
            }
            note_spared_keys(rule, pod, &mut notes);
            if rule.if_absent && rule.target == AssignmentTarget::Both {
                note_different_defaults(rule, &workload.own, pod, &mut notes);
            }
        }
    }
    subject.notices.append(&mut notes);
}

/// Notes each marker or deploy tool's key that a removal pattern matches and leaves.
fn note_spared_keys(rule: &Rule, metadata: &PodMetadata<'_>, notes: &mut Vec<Notice>) {
    for assignment in &rule.assignments {
        let AssignmentKind::RemoveMatching(pattern) = &assignment.operation else {
            continue;
        };
        let draft = metadata.draft(assignment.field);
        for key in draft.keys() {
            // A key that a rule has set is wanted, and needs no note.
            if !pattern.matches(key) || !is_spared(key) || draft.request(key).is_some() {
                continue;
            }
            let noun = draft.field.singular();
            let message = format!(
                "the {noun} {key} is kept, since a pattern does not remove a marker or a deploy tool's key"
            );
            let option = assignment.option();
            let help = match rule.source {
                RuleSource::Flags => format!("to remove it, add --{option} {key}-"),
                RuleSource::Config { .. } => {
                    format!("to remove it, add `{key}: null` under `{option}`")
                }
            };
            let problem = Problem::at(draft.mark_of(key), message).help(help);
            notes.push(Topic::SparedKey.note(problem).about_key(key));
        }
    }
}

/// Notes each key for which `--if-absent` leaves the workload and its pods with different values.
fn note_different_defaults(
    rule: &Rule,
    own: &PodMetadata<'_>,
    pod: &PodMetadata<'_>,
    notes: &mut Vec<Notice>,
) {
    for assignment in &rule.assignments {
        let Some(key) = literal_key_set_by(assignment) else {
            continue;
        };
        let field = assignment.field;
        if let Some(on_workload) = own.draft(field).text(key)
            && let Some(on_pod) = pod.draft(field).text(key)
            && on_workload != on_pod
        {
            let noun = field.singular();
            let message =
                format!("the {noun} {key} has one value on the workload and another on its pods");
            let copy_option = rule.source.option(match field {
                Field::Annotations => "copy",
                Field::Labels => "copyLabels",
            });
            let help = format!("to give the pods the workload's value, add {copy_option} {key}");
            let problem = Problem::at(pod.draft(field).mark_of(key), message).help(help);
            notes.push(Topic::DifferentDefault.note(problem).about_key(key));
        }
    }
}

fn literal_key_set_by(assignment: &Assignment) -> Option<&str> {
    match &assignment.operation {
        AssignmentKind::Put { key, value } if value.is_some() => key.as_literal(),
        _ => None,
    }
}
