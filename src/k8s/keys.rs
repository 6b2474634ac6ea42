//! The annotation keys that podstamp and the tools around it give a meaning to.

pub const KBLD_PREFIX: &str = "kbld.k14s.io/";
pub const KBLD_MARKER: &str = "kbld.k14s.io/add-pod-annotations";
pub const KBLD_IMAGES: &str = "kbld.k14s.io/images";

pub const OWN_PREFIX: &str = "podstamp/";
pub const DECLARED: &str = "podstamp/declared";
pub const CONFIG_CHECKSUM: &str = "podstamp/config-checksum";
pub const IMAGE_PREFIX: &str = "image.podstamp/";
pub const TAG_PREFIX: &str = "tag.podstamp/";

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
pub const KAPP_PREFIX: &str = "kapp.k14s.io/";
pub const KAPP_APP: &str = "kapp.k14s.io/app";
pub const KAPP_ORIGINAL: &str = "kapp.k14s.io/original";
pub const DEFAULT_CONTAINER: &str = "kubectl.kubernetes.io/default-container";
/// The name of a container completes this key.
pub const APP_ARMOR_PREFIX: &str = "container.apparmor.security.beta.kubernetes.io/";
pub const HELM_FILE_NAME: &str = "postrenderer.helm.sh/postrender-filename";

/// These keys and the next two lists of domains belong to the outer object or to a deploy tool.
const OFF_POD_KEYS: [&str; 7] = [
    LAST_APPLIED,
    "deprecated.daemonset.template.generation",
    "kubernetes.io/change-cause",
    "serving.knative.dev/creator",
    "serving.knative.dev/lastModifier",
    "serving.knative.dev/rollout-duration",
    "reloader.stakater.com/auto",
];

const OFF_POD_DOMAINS: [&str; 11] = [
    "deployment.kubernetes.io",
    "rollout.argoproj.io",
    "batch.kubernetes.io",
    "helm.sh",
    "meta.helm.sh",
    "postrenderer.helm.sh",
    "argocd.argoproj.io",
    "kapp.k14s.io",
    "kustomize.toolkit.fluxcd.io",
    "helm.toolkit.fluxcd.io",
    "applyset.kubernetes.io",
];

const OFF_POD_DOMAINS_WITH_SUBDOMAINS: [&str; 3] =
    ["config.kubernetes.io", "config.k8s.io", "kpt.dev"];

/// Controllers write these on the workload. Unlike the keys above, they are carried over and recorded.
const CONTROLLER_KEYS: [&str; 2] = ["notified.notifications.argoproj.io", "skaffold.dev/run-id"];
const CONTROLLER_DOMAINS: [&str; 4] = [
    "field.cattle.io",
    "objectset.rio.cattle.io",
    "configmanagement.gke.io",
    "autopilot.gke.io",
];

/// kubectl and the Job controller write these on a running pod template.
const KEYS_ADDED_TO_TEMPLATES: [&str; 3] = [
    "kubectl.kubernetes.io/restartedAt",
    "controller-uid",
    "job-name",
];

/// Whether `key` belongs to the outer object or to a deploy tool, and would only restart pods.
pub fn stays_off_pods(key: &str) -> bool {
    OFF_POD_KEYS.contains(&key)
        || OFF_POD_DOMAINS.contains(&domain(key))
        || OFF_POD_DOMAINS_WITH_SUBDOMAINS
            .iter()
            .any(|parent| is_in_domain_or_below(key, parent))
        || key.ends_with(".reloader.stakater.com/reload")
}

/// Whether a pattern such as `*` passes over `key`, so that only its exact name picks it.
pub fn is_spared_by_wildcards(key: &str) -> bool {
    stays_off_pods(key)
        || CONTROLLER_KEYS.contains(&key)
        || CONTROLLER_DOMAINS.contains(&domain(key))
        || is_in_domain_or_below(key, "reloader.stakater.com")
}

/// Whether a running pod template may have `key` though no manifest did.
pub fn is_added_by_cluster(key: &str) -> bool {
    is_spared_by_wildcards(key) || KEYS_ADDED_TO_TEMPLATES.contains(&key)
}

/// Whether `key` is a marker or another key of podstamp's. No pattern copies or moves those.
pub fn never_travels(key: &str) -> bool {
    key == KBLD_MARKER || key.starts_with(OWN_PREFIX)
}

/// Whether `key` describes a container's image.
pub fn is_image_key(key: &str) -> bool {
    key.starts_with(IMAGE_PREFIX) || key.starts_with(TAG_PREFIX)
}

/// Whether `key` may outlive the release that held it. A derived key, such as a checksum, would be stale.
pub fn can_be_carried(key: &str) -> bool {
    !(stays_off_pods(key)
        || never_travels(key)
        || is_image_key(key)
        || key.starts_with(KBLD_PREFIX)
        || key.starts_with("checksum/"))
}

/// `helm.sh` for `helm.sh/hook`.
fn domain(key: &str) -> &str {
    match key.split_once('/') {
        Some((domain, _)) => domain,
        None => "",
    }
}

fn is_in_domain_or_below(key: &str, parent: &str) -> bool {
    match domain(key).strip_suffix(parent) {
        Some(subdomain) => subdomain.is_empty() || subdomain.ends_with('.'),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deploy_tools_keep_their_keys() {
        for key in [
            "helm.sh/hook",
            "helm.toolkit.fluxcd.io/name",
            "internal.config.kubernetes.io/path",
            "kpt.dev/x",
            "secret.reloader.stakater.com/reload",
        ] {
            assert!(stays_off_pods(key), "{key}");
        }
        for key in [
            "kubectl.kubernetes.io/restartedAt",
            "myhelm.sh/x",
            "notkpt.dev/x",
            "helm.sh",
            "serving.knative.dev/visibility",
        ] {
            assert!(!stays_off_pods(key), "{key}");
        }
    }
}
