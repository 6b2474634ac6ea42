//! Notes on assignments whose result may surprise.

use super::reach::{Side, is_spared, reaches};
use crate::config::{Assignment, AssignmentKind, AssignmentTarget, Rule, RuleSource};
use crate::diagnostic::{Notice, Topic};
use crate::k8s::{Draft, PodMetadata};
use crate::stamp::subject::Subject;
use crate::yaml::Problem;

/// It looks at what all the rules have left.
pub fn add(subject: &mut Subject<'_>) {
    let (workload, mut notes) = (&subject.workload, Vec::new());
    let own = subject
        .rules
        .iter()
        .filter(|(_, rule)| reaches(rule, Side::Workload, workload.is_bare_pod()));
    own.for_each(|(_, rule)| note_spared_keys(rule, &workload.own, &mut notes));
    for (place, pod) in workload.pods().iter().enumerate() {
        for rule in subject
            .rules_of_pod(place)
            .filter(|rule| reaches(rule, Side::Pods, workload.is_bare_pod()))
        {
            note_spared_keys(rule, pod, &mut notes);
            if rule.if_absent && rule.target == AssignmentTarget::Both {
                notes.extend(
                    rule.assignments
                        .iter()
                        .filter_map(|one| different_default(rule, one, &workload.own, pod)),
                );
            }
        }
    }
    subject.notices.append(&mut notes);
}

fn note_spared_keys(rule: &Rule, template: &PodMetadata<'_>, notes: &mut Vec<Notice>) {
    for assignment in &rule.assignments {
        let AssignmentKind::RemoveMatching(pattern) = &assignment.operation else {
            continue;
        };
        let (draft, option) = (template.draft(assignment.field), assignment.option());
        // A key that a rule has set is wanted.
        for key in draft
            .keys()
            .filter(|key| pattern.matches(key) && is_spared(key) && draft.request(key).is_none())
        {
            let message = format!(
                "the {} {key} is kept, since a pattern does not remove a marker or a deploy tool's key",
                draft.field.singular()
            );
            let help = match rule.source {
                RuleSource::Flags => format!("to remove it, add --{option} {key}-"),
                RuleSource::Config { .. } => {
                    format!("to remove it, add `{key}: null` under `{option}`")
                }
            };
            notes.push(note(Topic::SparedKey, draft, key, message, help));
        }
    }
}

fn different_default(
    rule: &Rule,
    assignment: &Assignment,
    own: &PodMetadata<'_>,
    pod: &PodMetadata<'_>,
) -> Option<Notice> {
    let AssignmentKind::Put {
        key,
        value: Some(_),
    } = &assignment.operation
    else {
        return None;
    };
    let (key, field) = (key.as_literal()?, assignment.field);
    let (outer, inner) = (own.draft(field).text(key)?, pod.draft(field).text(key)?);
    (outer != inner).then(|| {
        let message = format!(
            "the {} {key} has one value on the workload and another on its pods",
            field.singular()
        );
        let copy = rule.source.option(if assignment.option() == "label" {
            "copyLabels"
        } else {
            "copy"
        });
        note(
            Topic::DifferentDefault,
            pod.draft(field),
            key,
            message,
            format!("to give the pods the workload's value, add {copy} {key}"),
        )
    })
}

fn note(topic: Topic, draft: &Draft<'_>, key: &str, message: String, help: String) -> Notice {
    topic
        .note(Problem::at(draft.mark_of(key), message).help(help))
        .about_key(key)
}
