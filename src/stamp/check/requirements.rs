//! `--require-label` and `--require-annotation`.

use crate::config::Requirement;
use crate::diagnostic::{Notice, Topic};
use crate::k8s::{Field, Kinds, Mirror, PodMetadata, Workload};
use crate::stamp::subject::Subject;
use crate::yaml::Problem;

/// A requirement that a pod fails.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct UnmetRequirement {
    pub field: Field,
    pub problem: Problem,
}

/// Judges the pods as they will be.
pub fn check(kinds: &Kinds, subject: &mut Subject<'_>) -> Vec<UnmetRequirement> {
    let workload = &subject.workload;
    let mut unmet = Vec::new();
    let mut warnings = Vec::new();
    for (pod_index, pod) in workload.pods().iter().enumerate() {
        for rule in subject.rules_of_pod(pod_index) {
            for requirement in &rule.requirements {
                if kinds.is_reserved(&workload.resource, requirement.field, &requirement.key) {
                    warnings.push(reserved_key_warning(requirement));
                    continue;
                }
                check_metadata(requirement, pod, &mut unmet);
                check_workflow_steps(kinds, workload, requirement, &mut unmet);
            }
        }
    }
    subject.notices.append(&mut warnings);
    unmet
}

/// A step that has the key overrides the value of the Workflow's `podMetadata`.
fn check_workflow_steps(
    kinds: &Kinds,
    workload: &Workload<'_>,
    requirement: &Requirement,
    unmet: &mut Vec<UnmetRequirement>,
) {
    let Some((Mirror::OfPods, _)) = kinds.mirrors(&workload.resource) else {
        return;
    };
    for step in &workload.mirrors {
        if step.draft(requirement.field).will_hold(&requirement.key) {
            check_metadata(requirement, step, unmet);
        }
    }
}

fn check_metadata(
    requirement: &Requirement,
    metadata: &PodMetadata<'_>,
    unmet: &mut Vec<UnmetRequirement>,
) {
    let field = requirement.field;
    let draft = metadata.draft(field);
    let mut value = None;
    if metadata.site.key(field).is_some() {
        let entry = draft.result().find(|(key, _)| *key == requirement.key);
        value = entry.map(|(_, value)| value);
    }
    if let Some(message) = requirement.complaint(value) {
        let problem = Problem::at(draft.mark_of(&requirement.key), message);
        unmet.push(UnmetRequirement { field, problem });
    }
}

fn reserved_key_warning(requirement: &Requirement) -> Notice {
    let noun = requirement.field.singular();
    let key = &requirement.key;
    let message =
        format!("its operator decides on the pod {noun} {key}, so the requirement is not checked");
    Topic::ReservedKey.warning(Problem::new(message))
}
