//! `--require-label` and `--require-annotation`.

use crate::diagnostic::Topic;
use crate::k8s::{Field, Kinds, Mirror};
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
    let (workload, mut unmet, mut doubts) = (&subject.workload, Vec::new(), Vec::new());
    for (place, pod) in workload.pods().iter().enumerate() {
        for requirement in subject
            .rules_of_pod(place)
            .flat_map(|rule| &rule.requirements)
        {
            let (field, key) = (requirement.field, &requirement.key);
            if kinds.is_reserved(&workload.resource, field, key) {
                let message = format!(
                    "its operator decides on the pod {} {key}, so the requirement is not checked",
                    field.singular()
                );
                doubts.push(Topic::ReservedKey.warning(Problem::new(message)));
                continue;
            }
            // The step of a workflow that has the key overrides it.
            let overrides = matches!(kinds.mirrors(&workload.resource), Some((Mirror::OfPods, _)));
            let steps = workload
                .mirrors
                .iter()
                .filter(|step| overrides && step.draft(field).will_hold(key));
            for (site, draft) in [pod]
                .into_iter()
                .chain(steps)
                .map(|one| (&one.site, one.draft(field)))
            {
                let value = draft
                    .result()
                    .find(|(held, _)| held == key)
                    .filter(|_| site.key(field).is_some());
                let complaint = requirement.complaint(value.map(|(_, value)| value));
                unmet.extend(complaint.map(|message| UnmetRequirement {
                    field,
                    problem: Problem::at(draft.mark_of(key), message),
                }));
            }
        }
    }

    subject.notices.extend(doubts);
    unmet
}
