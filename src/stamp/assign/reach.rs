//! Which maps and keys an assignment reaches.

use crate::config::{AssignmentTarget, Rule};
use crate::k8s::keys;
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

/// Markers and deploy tools' keys are removed only when they are named exactly.
pub fn is_spared(key: &str) -> bool {
    markers::ALL.contains(&key) || keys::is_spared_by_wildcards(key)
}
