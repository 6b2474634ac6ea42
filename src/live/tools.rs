//! The table of deploy tools: how to recognise each, and what it does to an object that already runs.

use super::tool::Apply::*;
use super::tool::Handling::{self, *};
use super::tool::ValueTest::*;
use super::tool::{AnnotationCondition, Cases, Tool};
use crate::k8s::keys;

const HELM_HOOK: &str = "helm.sh/hook";
const UPGRADE_HOOK: AnnotationCondition = (HELM_HOOK, AnyOf(&["pre-upgrade", "post-upgrade"]));
const HELM_KEEPS_HOOK: AnnotationCondition = (
    "helm.sh/hook-delete-policy",
    Without("before-hook-creation"),
);
const ARGO_HOOK: &str = "argocd.argoproj.io/hook";
const SYNC_HOOK: AnnotationCondition = (ARGO_HOOK, AnyOf(&["PreSync", "Sync", "PostSync"]));
const HELM_SYNC_HOOK: AnnotationCondition = (
    HELM_HOOK,
    AnyOf(&["pre-install", "post-install", "pre-upgrade", "post-upgrade"]),
);
const ARGO_KEEPS_HOOK: AnnotationCondition = (
    "argocd.argoproj.io/hook-delete-policy",
    Without("BeforeHookCreation"),
);
const ARGO_DELETES_HOOK: AnnotationCondition = (
    "argocd.argoproj.io/hook-delete-policy",
    AnyOf(&["BeforeHookCreation"]),
);
const HELM_DELETES_HOOK: AnnotationCondition = (
    "helm.sh/hook-delete-policy",
    AnyOf(&["before-hook-creation"]),
);
const ARGO_REPLACE: AnnotationCondition = (
    "argocd.argoproj.io/sync-options",
    AnyOfOnEither(&["Replace=true"]),
);
const ARGO_FORCE: AnnotationCondition = (
    "argocd.argoproj.io/sync-options",
    AnyOfOnEither(&["Force=true"]),
);
const KAPP_STRATEGY: &str = "kapp.k14s.io/update-strategy";
const KAPP_ALWAYS_REPLACES: AnnotationCondition = (KAPP_STRATEGY, AnyOf(&["always-replace"]));
const KAPP_FALLS_BACK: AnnotationCondition = (KAPP_STRATEGY, AnyOf(&["fallback-on-replace"]));
/// `kapp inspect` leaves out kapp's annotations, and shows this label.
pub const KAPP_ASSOCIATION: &str = "kapp.k14s.io/association";
pub const KAPP_VERSIONED: &str = "kapp.k14s.io/versioned";
pub const KAPP_KEEPS_ORIGINAL: &str = "kapp.k14s.io/versioned-keep-original";
const FLUX_SSA: &str = "kustomize.toolkit.fluxcd.io/ssa";
const FLUX_FORCE: AnnotationCondition = (
    "kustomize.toolkit.fluxcd.io/force",
    AnyOfOnEither(&["enabled"]),
);
const FLUX_DISABLED: AnnotationCondition = (
    "kustomize.toolkit.fluxcd.io/reconcile",
    AnyOfOnEither(&["disabled"]),
);

const HELM: Cases<Handling> = &[
    (&[UPGRADE_HOOK], Recreated),
    (&[(HELM_HOOK, Present)], Ignored),
];
const HELM_CLIENT_SIDE: &[Cases<Handling>] =
    &[&[(&[UPGRADE_HOOK, HELM_KEEPS_HOOK], CreatedAgain)], HELM];
const HELM_SERVER_SIDE: &[Cases<Handling>] =
    &[&[(&[UPGRADE_HOOK, HELM_KEEPS_HOOK], Updated)], HELM];
const KAPP: Cases<Handling> = &[
    (&[("kapp.k14s.io/noop", Present)], Ignored),
    (&[("kapp.k14s.io/exists", Present)], Ignored),
    (&[KAPP_ALWAYS_REPLACES], RecreatedIfChanged),
    (
        &[
            (KAPP_VERSIONED, Present),
            (KAPP_KEEPS_ORIGINAL, Present),
            KAPP_FALLS_BACK,
        ],
        RecreatedIfRefused,
    ),
    (
        &[(KAPP_VERSIONED, Present), (KAPP_KEEPS_ORIGINAL, Present)],
        Updated,
    ),
    (&[(KAPP_VERSIONED, Present)], RecreatedIfChanged),
    (&[KAPP_FALLS_BACK], RecreatedIfRefused),
    (&[(KAPP_STRATEGY, AnyOf(&["skip"]))], CreatedOnly),
];
/// Argo CD joins its own delete policy and Helm's, whichever annotation made the object a hook.
const ARGO: Cases<Handling> = &[
    (&[SYNC_HOOK, ARGO_DELETES_HOOK], Recreated),
    (&[SYNC_HOOK, HELM_DELETES_HOOK], Recreated),
    (&[SYNC_HOOK, ARGO_KEEPS_HOOK], Updated),
    (&[SYNC_HOOK, HELM_KEEPS_HOOK], Updated),
    (&[SYNC_HOOK], Recreated),
    (&[(ARGO_HOOK, Present)], Ignored),
    (&[HELM_SYNC_HOOK, ARGO_DELETES_HOOK], Recreated),
    (&[HELM_SYNC_HOOK, HELM_DELETES_HOOK], Recreated),
    (&[HELM_SYNC_HOOK, ARGO_KEEPS_HOOK], Updated),
    (&[HELM_SYNC_HOOK, HELM_KEEPS_HOOK], Updated),
    (&[HELM_SYNC_HOOK], Recreated),
    (&[(HELM_HOOK, Without("crd-install"))], Ignored),
    (&[ARGO_REPLACE, ARGO_FORCE], Recreated),
];
const ARGO_CLIENT_SIDE: Cases<Handling> = &[(&[ARGO_FORCE], RecreatedIfRefused)];
const FLUX: Cases<Handling> = &[
    (&[FLUX_DISABLED], Ignored),
    (&[(FLUX_SSA, AnyOfOnEither(&["Ignore"]))], Ignored),
    (&[(FLUX_SSA, AnyOf(&["IfNotPresent"]))], CreatedOnly),
    (&[FLUX_FORCE], RecreatedIfRefused),
];

const CLIENT_SIDE: Tool = Tool {
    name: None,
    managers: &[],
    is_server_side: false,
    signs: &[],
    last_manifest: None,
    label: None,
    edits_pods: false,
    apply: ClientSide,
    apply_cases: &[],
    handling: &[],
};
const SERVER_SIDE: Tool = Tool {
    is_server_side: true,
    apply: ServerSide,
    ..CLIENT_SIDE
};
const HELM_LABEL: Option<&str> = Some("app.kubernetes.io/managed-by");
const ARGO_LABEL: Option<&str> = Some("app.kubernetes.io/instance");
const ARGO_MANAGERS: &[&str] = &["argocd-controller", "argocd-application-controller"];

/// The tools other than kubectl. If an object shows two tools, the earlier row counts, and kubectl comes last.
pub const OTHER_THAN_KUBECTL: &[Tool] = &[
    Tool {
        name: Some("flux-helm-server-side"),
        managers: &["helm-controller"],
        apply: Forced,
        label: HELM_LABEL,
        handling: HELM_SERVER_SIDE,
        ..SERVER_SIDE
    },
    Tool {
        name: Some("flux-helm"),
        managers: &["helm-controller"],
        signs: &["helm.toolkit.fluxcd.io/name"],
        label: HELM_LABEL,
        handling: HELM_CLIENT_SIDE,
        ..CLIENT_SIDE
    },
    Tool {
        name: Some("flux"),
        managers: &["kustomize-controller"],
        signs: &["kustomize.toolkit.fluxcd.io/name"],
        apply: ForcedOverKubectl,
        apply_cases: &[(&[(FLUX_SSA, AnyOf(&["Merge"]))], Forced)],
        handling: &[FLUX],
        ..SERVER_SIDE
    },
    Tool {
        name: Some("argocd-server-side"),
        managers: ARGO_MANAGERS,
        apply: Forced,
        apply_cases: &[(&[ARGO_REPLACE], Whole)],
        label: ARGO_LABEL,
        handling: &[ARGO],
        ..SERVER_SIDE
    },
    Tool {
        name: Some("argocd"),
        managers: ARGO_MANAGERS,
        signs: &["argocd.argoproj.io/tracking-id"],
        last_manifest: Some(keys::LAST_APPLIED),
        apply_cases: &[(&[ARGO_REPLACE], Whole)],
        label: ARGO_LABEL,
        handling: &[ARGO, ARGO_CLIENT_SIDE],
        ..CLIENT_SIDE
    },
    Tool {
        name: Some("kapp"),
        managers: &["kapp"],
        signs: &[
            "kapp.k14s.io/identity",
            keys::KAPP_ORIGINAL,
            keys::KAPP_APP,
            KAPP_ASSOCIATION,
        ],
        last_manifest: Some(keys::KAPP_ORIGINAL),
        edits_pods: true,
        apply: Whole,
        handling: &[KAPP],
        ..CLIENT_SIDE
    },
    Tool {
        name: Some("helm-server-side"),
        managers: &["helm"],
        label: HELM_LABEL,
        handling: HELM_SERVER_SIDE,
        ..SERVER_SIDE
    },
    Tool {
        name: Some("helm"),
        managers: &["helm"],
        signs: &["meta.helm.sh/release-name"],
        label: HELM_LABEL,
        handling: HELM_CLIENT_SIDE,
        ..CLIENT_SIDE
    },
];

/// The ways to deploy with kubectl. The first row also stands for any other `--field-manager`.
pub const KUBECTL: &[Tool] = &[
    Tool {
        name: Some("kubectl-server-side"),
        managers: &["kubectl"],
        ..SERVER_SIDE
    },
    Tool {
        name: Some("kubectl-replace"),
        managers: &["kubectl-replace"],
        apply: Whole,
        ..CLIENT_SIDE
    },
    Tool {
        name: Some("kubectl"),
        managers: &["kubectl-client-side-apply"],
        signs: &[keys::LAST_APPLIED],
        last_manifest: Some(keys::LAST_APPLIED),
        ..CLIENT_SIDE
    },
];

/// The managers, by their prefixes, of tools that have no row. Their fields come from manifests too.
pub const MANAGERS_WITHOUT_ROW: [&str; 8] = [
    "kpt",
    "kubectl-create",
    "kubectl-last-applied",
    "configsync.gke.io",
    "fleetagent",
    "Terraform",
    "terraform-provider-",
    "pulumi-",
];

/// Nothing tells the tool, so every tool's annotations are trusted.
pub const UNKNOWN: Tool = Tool {
    handling: &[HELM, KAPP, ARGO, ARGO_CLIENT_SIDE, FLUX],
    ..CLIENT_SIDE
};

/// With no running object, it is not even known whether this is the first release.
pub const WITHOUT_LIVE: Tool = Tool {
    handling: &[&[
        (&[(HELM_HOOK, Present)], RecreatedIfChanged),
        (&[(ARGO_HOOK, Present)], RecreatedIfChanged),
        (&[(KAPP_VERSIONED, Present)], RecreatedIfChanged),
        (&[ARGO_REPLACE, ARGO_FORCE], RecreatedIfChanged),
        (&[KAPP_ALWAYS_REPLACES], RecreatedIfChanged),
        (&[KAPP_FALLS_BACK], RecreatedIfRefused),
        (&[FLUX_FORCE], RecreatedIfRefused),
    ]],
    ..CLIENT_SIDE
};

/// The webhook sees the whole object after the tool has done its part, so no record or annotation matters.
pub const ADMISSION: Tool = Tool {
    apply: Whole,
    ..CLIENT_SIDE
};

/// `NAME` and `N` of kapp's `NAME-ver-N`.
pub fn split_kapp_version(name: &str) -> Option<(&str, u64)> {
    let (base_name, number) = name.rsplit_once("-ver-")?;
    Some((base_name, number.parse().ok()?))
}
