//! Something that makes pods which podstamp cannot see.

use serde::Serialize;

use crate::diagnostic::ResourceId;

/// The report has it as it is.
#[derive(Serialize)]
pub struct Unreached {
    pub sort: UnreachedSort,
    pub input: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<ResourceId>,
    /// Such as the name of a chart, or the address of a base.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum UnreachedSort {
    HelmRelease,
    /// An Argo CD Application or ApplicationSet with a chart.
    Application,
    /// An entry of a kustomization's `helmCharts`.
    KustomizeChart,
    RemoteBase,
    /// A workload of a named kustomization that is out of date, in a file that this run may not edit.
    OutsidePaths,
    /// One in the folder.
    Chart,
    /// Of a kind whose operator then makes pods of its own design.
    NoTemplate,
    UnknownKind,
    MisspeltKind,
}
