//! Lists what makes pods that podstamp cannot see.

use crate::stamp::{Context, Findings, Unreached, UnreachedSort};

/// It runs at the end of a run in which flags or rules act. `findings` already has what the kustomizations bring.
pub fn report(context: Context<'_>, findings: &mut Findings) {
    let is_helm_release = |group: &str, kind: &str| (group, kind) == ("helm.toolkit.fluxcd.io", "HelmRelease");
    findings.unreached.extend(context.release.readable_resources(is_helm_release).into_iter().map(|found| Unreached {
        sort: UnreachedSort::HelmRelease,
        input: found.source.name.clone(),
        line: Some(found.source.line(found.resource.node.mark().offset())),
        resource: Some(found.resource.id()),
        detail: None,
    }));
}
