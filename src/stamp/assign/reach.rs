//! Which maps and keys an assignment reaches.

use crate::config::{AssignmentKind, AssignmentTarget, KeyPattern, Rule};
use crate::k8s::{Field, MetadataPath, keys};
use crate::stamp::markers;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Workload,
    Pods,
}

/// Whether the assignments of `rule` go to `side`. A bare Pod has only one metadata, which counts
/// as `Side::Pods` whatever the rule's target.
pub fn reaches(rule: &Rule, side: Side, is_bare_pod: bool) -> bool {
    match side {
        Side::Workload => rule.target != AssignmentTarget::Pods && !is_bare_pod,
        Side::Pods => rule.target != AssignmentTarget::Workload || is_bare_pod,
    }
}

/// Whether a pattern of `rule` would remove `key` from `metadata`, if the input had it there.
pub fn removes_by_pattern(
    rule: &Rule,
    metadata: &MetadataPath<'_>,
    field: Field,
    key: &str,
) -> bool {
    if rule.target == AssignmentTarget::Workload && !metadata.is_own() {
        return false;
    }
    for assignment in &rule.assignments {
        if let AssignmentKind::RemoveMatching(pattern) = &assignment.operation
            && assignment.field == field
            && is_removed_by(pattern, key)
        {
            return true;
        }
    }
    false
}

pub fn is_removed_by(pattern: &KeyPattern, key: &str) -> bool {
    pattern.matches(key) && !is_spared(key)
}

/// Markers and deploy tools' keys are removed only when they are named exactly.
pub fn is_spared(key: &str) -> bool {
    markers::ALL.contains(&key) || keys::is_spared_by_wildcards(key)
}
