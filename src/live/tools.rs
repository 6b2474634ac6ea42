//! What each deploy tool does to an object that already runs.

use Apply::*;
use Handling::*;
use Test::*;

use crate::k8s::{Resource, keys};
use crate::yaml::Node;

/// How a tool updates an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Apply {
    /// It sends a patch, which resets what the manifest states and removes what the last one did.
    ClientSide,
    /// It fails on a field that another manager has set to another value.
    ServerSide,
    /// Server-side, and it takes such a field over.
    Forced,
    /// Forced, and it also removes what was added with kubectl.
    ForcedOverKubectl,
    /// It sends the whole object, so all that the manifest lacks is removed.
    Whole,
}

/// What a tool does with one object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handling {
    Updated,
    RecreatedIfRefused,
    RecreatedIfChanged,
    Recreated,
    /// It is a hook that the tool creates without deleting the last one, which fails.
    CreatedAgain,
    CreatedOnly,
    Ignored,
}

/// A test of a value, which is a list with commas. Case does not matter.
enum Test {
    Present,
    AnyOf(&'static [&'static str]),
    Without(&'static str),
    /// Like `AnyOf`, on the manifest or on the running object.
    EverAnyOf(&'static [&'static str]),
}

/// What holds for an object whose annotations pass all the tests. The first such row counts.
type Marks<T> = &'static [(&'static [(&'static str, Test)], T)];

pub struct Tool {
    /// As the plan and the report give it.
    pub name: Option<&'static str>,
    /// Its names in `managedFields`, and whether its operation there is `Apply`.
    pub managers: &'static [&'static str],
    pub is_server_side: bool,
    /// The annotations or labels that it leaves on an object.
    pub signs: &'static [&'static str],
    /// The annotation in which it keeps the last manifest.
    pub record: Option<&'static str>,
    /// A label that it adds to each object.
    pub label: Option<&'static str>,
    /// It adds labels to the pods and the selector, and versions to the names of ConfigMaps and Secrets.
    pub edits_pods: bool,
    apply: Apply,
    other_apply: Marks<Apply>,
    handling: &'static [Marks<Handling>],
}

const HELM_HOOK: &str = "helm.sh/hook";
const UPGRADE_HOOK: (&str, Test) = (HELM_HOOK, AnyOf(&["pre-upgrade", "post-upgrade"]));
const HELM_KEEPS_HOOK: (&str, Test) = (
    "helm.sh/hook-delete-policy",
    Without("before-hook-creation"),
);
const ARGO_HOOK: &str = "argocd.argoproj.io/hook";
const SYNC_HOOK: (&str, Test) = (ARGO_HOOK, AnyOf(&["PreSync", "Sync", "PostSync"]));
const HELM_SYNC_HOOK: (&str, Test) = (
    HELM_HOOK,
    AnyOf(&["pre-install", "post-install", "pre-upgrade", "post-upgrade"]),
);
const ARGO_KEEPS_HOOK: (&str, Test) = (
    "argocd.argoproj.io/hook-delete-policy",
    Without("BeforeHookCreation"),
);
const ARGO_REPLACE: (&str, Test) = (
    "argocd.argoproj.io/sync-options",
    EverAnyOf(&["Replace=true"]),
);
const ARGO_FORCE: (&str, Test) = (
    "argocd.argoproj.io/sync-options",
    EverAnyOf(&["Force=true"]),
);
const KAPP_STRATEGY: &str = "kapp.k14s.io/update-strategy";
/// `kapp inspect` leaves out kapp's annotations, and shows this label.
pub const KAPP_ASSOCIATION: &str = "kapp.k14s.io/association";
pub const KAPP_VERSIONED: &str = "kapp.k14s.io/versioned";
pub const KAPP_KEEPS_ORIGINAL: &str = "kapp.k14s.io/versioned-keep-original";
const FLUX_PREFIX: &str = "kustomize.toolkit.fluxcd.io/";
const FLUX_SSA: &str = "kustomize.toolkit.fluxcd.io/ssa";
const FLUX_FORCE: (&str, Test) = ("kustomize.toolkit.fluxcd.io/force", EverAnyOf(&["enabled"]));

const HELM: Marks<Handling> = &[
    (&[UPGRADE_HOOK], Recreated),
    (&[(HELM_HOOK, Present)], Ignored),
];
const HELM_CLIENT_SIDE: &[Marks<Handling>] =
    &[&[(&[UPGRADE_HOOK, HELM_KEEPS_HOOK], CreatedAgain)], HELM];
const HELM_SERVER_SIDE: &[Marks<Handling>] =
    &[&[(&[UPGRADE_HOOK, HELM_KEEPS_HOOK], Updated)], HELM];
const KAPP: Marks<Handling> = &[
    (&[("kapp.k14s.io/noop", Present)], Ignored),
    (&[("kapp.k14s.io/exists", Present)], Ignored),
    (
        &[(KAPP_STRATEGY, AnyOf(&["always-replace"]))],
        RecreatedIfChanged,
    ),
    (
        &[
            (KAPP_VERSIONED, Present),
            (KAPP_KEEPS_ORIGINAL, Present),
            (KAPP_STRATEGY, AnyOf(&["fallback-on-replace"])),
        ],
        RecreatedIfRefused,
    ),
    (
        &[(KAPP_VERSIONED, Present), (KAPP_KEEPS_ORIGINAL, Present)],
        Updated,
    ),
    (&[(KAPP_VERSIONED, Present)], RecreatedIfChanged),
    (
        &[(KAPP_STRATEGY, AnyOf(&["fallback-on-replace"]))],
        RecreatedIfRefused,
    ),
    (&[(KAPP_STRATEGY, AnyOf(&["skip"]))], CreatedOnly),
];
const ARGO: Marks<Handling> = &[
    (&[SYNC_HOOK, ARGO_KEEPS_HOOK], Updated),
    (&[SYNC_HOOK], Recreated),
    (&[(ARGO_HOOK, Present)], Ignored),
    (&[HELM_SYNC_HOOK, HELM_KEEPS_HOOK], Updated),
    (&[HELM_SYNC_HOOK], Recreated),
    (&[(HELM_HOOK, Without("crd-install"))], Ignored),
    (&[ARGO_REPLACE, ARGO_FORCE], Recreated),
];
const ARGO_CLIENT_SIDE: Marks<Handling> = &[(&[ARGO_FORCE], RecreatedIfRefused)];
const FLUX: Marks<Handling> = &[
    (
        &[(
            "kustomize.toolkit.fluxcd.io/reconcile",
            EverAnyOf(&["disabled"]),
        )],
        Ignored,
    ),
    (&[(FLUX_SSA, EverAnyOf(&["Ignore"]))], Ignored),
    (&[(FLUX_SSA, AnyOf(&["IfNotPresent"]))], CreatedOnly),
    (&[FLUX_FORCE], RecreatedIfRefused),
];

const CLIENT: Tool = Tool {
    name: None,
    managers: &[],
    is_server_side: false,
    signs: &[],
    record: None,
    label: None,
    edits_pods: false,
    apply: ClientSide,
    other_apply: &[],
    handling: &[],
};
const SERVER: Tool = Tool {
    is_server_side: true,
    apply: ServerSide,
    ..CLIENT
};
const HELM_LABEL: Option<&str> = Some("app.kubernetes.io/managed-by");
const ARGO_LABEL: Option<&str> = Some("app.kubernetes.io/instance");
const ARGO_MANAGERS: &[&str] = &["argocd-controller", "argocd-application-controller"];

/// Of two that an object shows, the earlier counts. Any of them counts before kubectl.
#[rustfmt::skip]
pub const SPECIFIC: &[Tool] = &[
    Tool { name: Some("flux-helm-server-side"), managers: &["helm-controller"], apply: Forced, label: HELM_LABEL, handling: HELM_SERVER_SIDE, ..SERVER },
    Tool { name: Some("flux-helm"), managers: &["helm-controller"], signs: &["helm.toolkit.fluxcd.io/name"], label: HELM_LABEL, handling: HELM_CLIENT_SIDE, ..CLIENT },
    Tool { name: Some("flux"), managers: &["kustomize-controller"], signs: &["kustomize.toolkit.fluxcd.io/name"], apply: ForcedOverKubectl,
        other_apply: &[(&[(FLUX_SSA, AnyOf(&["Merge"]))], Forced)], handling: &[FLUX], ..SERVER },
    Tool { name: Some("argocd-server-side"), managers: ARGO_MANAGERS, apply: Forced, other_apply: &[(&[ARGO_REPLACE], Whole)], label: ARGO_LABEL, handling: &[ARGO], ..SERVER },
    Tool { name: Some("argocd"), managers: ARGO_MANAGERS, signs: &["argocd.argoproj.io/tracking-id"], record: Some(keys::LAST_APPLIED),
        other_apply: &[(&[ARGO_REPLACE], Whole)], label: ARGO_LABEL, handling: &[ARGO, ARGO_CLIENT_SIDE], ..CLIENT },
    Tool { name: Some("kapp"), managers: &["kapp"], signs: &["kapp.k14s.io/identity", keys::KAPP_ORIGINAL, keys::KAPP_APP, KAPP_ASSOCIATION],
        record: Some(keys::KAPP_ORIGINAL), edits_pods: true, apply: Whole, handling: &[KAPP], ..CLIENT },
    Tool { name: Some("helm-server-side"), managers: &["helm"], label: HELM_LABEL, handling: HELM_SERVER_SIDE, ..SERVER },
    Tool { name: Some("helm"), managers: &["helm"], signs: &["meta.helm.sh/release-name"], label: HELM_LABEL, handling: HELM_CLIENT_SIDE, ..CLIENT },
];

/// The first also stands for any other `--field-manager`.
#[rustfmt::skip]
pub const KUBECTL: &[Tool] = &[
    Tool { name: Some("kubectl-server-side"), managers: &["kubectl"], ..SERVER },
    Tool { name: Some("kubectl-replace"), managers: &["kubectl-replace"], apply: Whole, ..CLIENT },
    Tool { name: Some("kubectl"), managers: &["kubectl-client-side-apply"], signs: &[keys::LAST_APPLIED], record: Some(keys::LAST_APPLIED), ..CLIENT },
];

/// The managers, by their prefixes, of tools that have no row. Their fields come from manifests too.
pub const OTHER_MANAGERS: [&str; 8] = [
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
    ..CLIENT
};

/// With no running object, it is not even known whether this is the first release.
pub const WITHOUT_LIVE: Tool = Tool {
    handling: &[&[
        (&[(HELM_HOOK, Present)], RecreatedIfChanged),
        (&[(ARGO_HOOK, Present)], RecreatedIfChanged),
        (&[(KAPP_VERSIONED, Present)], RecreatedIfChanged),
        (&[ARGO_REPLACE, ARGO_FORCE], RecreatedIfChanged),
        (
            &[(KAPP_STRATEGY, AnyOf(&["always-replace"]))],
            RecreatedIfChanged,
        ),
        (
            &[(KAPP_STRATEGY, AnyOf(&["fallback-on-replace"]))],
            RecreatedIfRefused,
        ),
        (&[FLUX_FORCE], RecreatedIfRefused),
    ]],
    ..CLIENT
};

/// The webhook sees the whole object after the tool has done its part, so no record or annotation matters.
pub const ADMISSION: Tool = Tool {
    apply: Whole,
    ..CLIENT
};

impl Test {
    fn passes(&self, key: &str, new: &Resource<'_>, running: &Resource<'_>) -> bool {
        let values = |resource: &Resource<'_>| {
            let label = resource.label(key).filter(|_| key.starts_with(FLUX_PREFIX));
            [resource.annotation(key).and_then(Node::text), label]
                .into_iter()
                .flatten()
                .map(str::to_owned)
                .collect()
        };
        let lists = |values: Vec<String>, any: &[&str]| {
            let mut words = values.iter().flat_map(|value| value.split(','));
            words.any(|word| any.iter().any(|one| word.trim().eq_ignore_ascii_case(one)))
        };
        match self {
            Present => new.annotation(key).is_some(),
            AnyOf(any) => lists(values(new), any),
            Without(word) => new.annotation(key).is_some() && !lists(values(new), &[word]),
            EverAnyOf(any) => lists(values(new), any) || lists(values(running), any),
        }
    }
}

fn first<T: Copy>(marks: Marks<T>, new: &Resource<'_>, running: &Resource<'_>) -> Option<T> {
    let row = marks.iter().find(|(tests, _)| {
        tests
            .iter()
            .all(|(key, test)| test.passes(key, new, running))
    });
    row.map(|(_, result)| *result)
}

impl Tool {
    pub fn apply(&self, new: &Resource<'_>, running: &Resource<'_>) -> Apply {
        first(self.other_apply, new, running).unwrap_or(self.apply)
    }

    pub fn handling(&self, new: &Resource<'_>, running: &Resource<'_>) -> Handling {
        self.handling
            .iter()
            .find_map(|marks| first(marks, new, running))
            .unwrap_or(Updated)
    }
}
