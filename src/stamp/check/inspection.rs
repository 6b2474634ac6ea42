//! How far the requirements got with one workload.

use crate::k8s::{Kinds, Resource};

/// The variants are in the order in which they outweigh each other, if a workload has several pods or builds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Inspection {
    /// No rule with a requirement selects it, or the user has skipped it.
    NotRequired,
    MakesNoPods,
    /// Each of its pods was held against each requirement, and may have failed.
    Checked,
    TemplateMissing(MissingTemplate),
    /// Its pods were not checked. The text completes "since ...".
    Blocked(String),
}

/// Pods for whose metadata the manifest has no place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MissingTemplate {
    pub cause: &'static str,
    pub remedy: String,
}

/// Code that forgets to say what became of a workload must not let it through a gate.
impl Default for Inspection {
    fn default() -> Self {
        Self::Blocked(String::new())
    }
}

impl Inspection {
    pub fn blocked(cause: impl Into<String>) -> Self {
        Self::Blocked(cause.into())
    }

    /// For a workload in which no pod template was found.
    pub fn without_template(kinds: &Kinds, workload: &Resource<'_>) -> Self {
        if Kinds::has_operator(workload.group()) {
            return match MissingTemplate::of_operator(kinds, workload) {
                Some(missing) => Self::TemplateMissing(missing),
                None => Self::MakesNoPods,
            };
        }
        let paths = kinds
            .paths(workload.group(), workload.kind)
            .unwrap_or_default();
        let metadata_path = paths.first().copied().unwrap_or_default();
        let template_path = metadata_path
            .strip_suffix(".metadata")
            .unwrap_or(metadata_path);
        Self::TemplateMissing(MissingTemplate {
            cause: "it has no pod template",
            remedy: format!("add {template_path} to its manifest"),
        })
    }
}

impl MissingTemplate {
    /// An operator may make such pods beside those that have a template.
    pub fn of_operator(kinds: &Kinds, workload: &Resource<'_>) -> Option<Self> {
        let pods = kinds.unstamped_pods(workload)?;
        Some(Self {
            cause: pods.cause,
            remedy: pods.remedy,
        })
    }
}
