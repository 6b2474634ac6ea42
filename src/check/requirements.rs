//! `--require-label` and `--require-annotation`.

use crate::stamp::{Subject, Unmet};
use crate::yaml::Problem;

/// Judges the pods as they will be.
pub fn check(subject: &mut Subject<'_>) {
    for (place, pod) in subject.workload.pods().iter().enumerate() {
        let requirements: Vec<_> = subject.rules_of_pod(place).flat_map(|rule| &rule.requirements).collect();
        for requirement in requirements {
            let (draft, key) = (pod.draft(requirement.field), &requirement.key);
            let value = draft.result().find(|(held, _)| held == key).filter(|_| pod.site.key(draft.field).is_some());
            if let Some(message) = requirement.complaint(value.map(|(_, value)| value)) {
                subject.unmet.push(Unmet { field: draft.field, problem: Problem::at(draft.mark_of(key), message) });
            }
        }
    }
}
