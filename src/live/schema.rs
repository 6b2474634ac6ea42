//! How the API server reads a pod spec: its defaults, its lists and its scalars.
//!
//! The facts are from `pkg/apis/core/v1/defaults.go` and `k8s.io/api/core/v1/types.go` in Kubernetes' source.

use std::borrow::Cow;

use super::quantity;
use crate::k8s::ImageReference;
use crate::yaml::{Node, ScalarType};

const CONTAINERS: &[&str] = &["containers", "initContainers"];
const PROBES: &[&str] = &["livenessProbe", "readinessProbe", "startupProbe"];
const ANYWHERE: &[&str] = &[];

/// Each row has the names of some maps or lists, fields within those, and the fields' default.
#[rustfmt::skip]
const DEFAULTS: &[(&[&str], &[&str], &str)] = &[
    (&["spec"], &["dnsPolicy"], "ClusterFirst"),
    (&["spec"], &["restartPolicy"], "Always"),
    (&["spec"], &["schedulerName"], "default-scheduler"),
    (&["spec"], &["terminationGracePeriodSeconds"], "30"),
    (CONTAINERS, &["terminationMessagePath"], "/dev/termination-log"),
    (CONTAINERS, &["terminationMessagePolicy"], "File"),
    (&["ports"], &["protocol"], "TCP"),
    (PROBES, &["timeoutSeconds", "successThreshold"], "1"),
    (PROBES, &["periodSeconds"], "10"),
    (PROBES, &["failureThreshold"], "3"),
    (&["httpGet"], &["path"], "/"),
    (&["httpGet"], &["scheme"], "HTTP"),
    (&["fieldRef"], &["apiVersion"], "v1"),
    (&["secret", "configMap", "downwardAPI", "projected"], &["defaultMode"], "420"),
    (&["serviceAccountToken"], &["expirationSeconds"], "3600"),
    (&["iscsi"], &["iscsiInterface"], "default"),
    (&["rbd"], &["pool"], "rbd"),
    (&["rbd"], &["user"], "admin"),
    (&["rbd"], &["keyring"], "/etc/ceph/keyring"),
    (&["azureDisk"], &["cachingMode"], "ReadWrite"),
    (&["azureDisk"], &["fsType"], "ext4"),
    (&["azureDisk"], &["kind"], "Shared"),
    (&["scaleIO"], &["storageMode"], "ThinProvisioned"),
    (&["scaleIO"], &["fsType"], "xfs"),
    (&["volumeClaimTemplates"], &["apiVersion"], "v1"),
    (&["volumeClaimTemplates"], &["kind"], "PersistentVolumeClaim"),
    (&["status"], &["phase"], "Pending"),
    (&["spec"], &["volumeMode"], "Filesystem"),
    (&["spec"], &["podManagementPolicy"], "OrderedReady"),
    (&["spec"], &["completionMode"], "NonIndexed"),
    (&["onPodConditions"], &["status"], "True"),
    (&["fileKeyRef"], &["optional"], "false"),
    // Knative's webhook adds these.
    (CONTAINERS, &["name"], "user-container"),
    (&["tcpSocket"], &["port"], "0"),
    // These are not pointers, so the API server drops a zero. For others, such as `runAsUser`, a zero counts.
    (ANYWHERE, &["hostNetwork", "hostPID", "hostIPC", "readOnly", "stdin", "stdinOnce", "tty", "paused"], "false"),
    (&["sleep"], &["seconds"], "0"),
    (&["iscsi"], &["lun"], "0"),
    (&["metadata"], &["generation"], "0"),
    (ANYWHERE, &["chapAuthDiscovery", "chapAuthSession", "sslEnabled"], "false"),
    (ANYWHERE, &["hostPort", "initialDelaySeconds", "partition", "divisor", "minReadySeconds"], "0"),
];

/// The optional structs that may be empty, each with its parents. The API server stores `affinity: {}`, and so
/// that is a change. The pod's own `securityContext: {}` and a volume's `emptyDir: {}` are defaults.
#[rustfmt::skip]
const STORED_IF_EMPTY: &[(&[&str], &[&str])] = &[
    (&["spec"], &["affinity", "dnsConfig", "resources", "selector", "podFailurePolicy"]),
    (&["affinity"], &["nodeAffinity", "podAffinity", "podAntiAffinity"]),
    (CONTAINERS, &["securityContext", "lifecycle"]),
    (&["securityContext"], &["capabilities", "seLinuxOptions", "windowsOptions"]),
    (&["postStart", "preStop"], &["sleep"]),
    (&["volumes", "sources"], &["downwardAPI", "projected"]),
    (&["cephfs", "flexVolume", "iscsi", "rbd"], &["secretRef"]),
    (ANYWHERE, &["labelSelector", "namespaceSelector"]),
];

/// The optional texts, each with its parents, for which the API server tells `""` from no value.
#[rustfmt::skip]
const STORED_IF_BLANK: &[(&[&str], &[&str])] = &[
    (&["spec"], &["storageClassName", "volumeAttributesClassName"]),
    (&["dataSource", "dataSourceRef"], &["apiGroup"]),
    (&["csi", "azureDisk"], &["fsType"]),
];

/// The maps whose keys the user chooses. Their entries have no defaults, and may be blank.
/// The same holds for the fields in a `dnsConfig`'s list of `options`.
#[rustfmt::skip]
const TEXT_MAPS: &[&str] = &[
    "annotations", "labels", "matchLabels", "nodeSelector", "options", "userAnnotations", "volumeAttributes",
];

/// The lists that are merged item by item, and the key of their items.
#[rustfmt::skip]
const MERGE_KEYS: &[(&[&str], &str)] = &[
    (&["containers", "initContainers", "env", "volumes", "imagePullSecrets", "schedulingGates", "resourceClaims", "claims"], "name"),
    (&["ports"], "containerPort"),
    (&["volumeMounts"], "mountPath"),
    (&["volumeDevices"], "devicePath"),
    (&["hostAliases"], "ip"),
    (&["topologySpreadConstraints"], "topologyKey"),
];

/// Whether the field `name` of a running Pod's `map` has a value that only a Pod gets by default.
pub fn is_pod_default(name: &str, map: Node<'_>) -> bool {
    let value_of = |name| map.find(&[name])?.to_json().ok();
    match name {
        "enableServiceLinks" => map.find_text(&[name]) == Some("true"),
        "serviceAccountName" => map.find_text(&[name]) == Some("default"),
        "hostPort" => value_of(name) == value_of("containerPort"),
        _ => false,
    }
}

/// The default of the field `name` in `map`. `parent` is the name of `map`, or of the list that holds it.
pub fn default_of(parent: &str, name: &str, map: Option<Node<'_>>) -> Option<&'static str> {
    match (parent, name) {
        (_, "imagePullPolicy") => return default_pull_policy(map?.find_text(&["image"])?),
        ("image", "pullPolicy") => return default_pull_policy(map?.find_text(&["reference"])?),
        ("csi", "readOnly") => return None,
        _ if TEXT_MAPS.contains(&parent) => return None,
        _ => {}
    }
    for (parents, names, default) in DEFAULTS {
        if is_in_row(parents, names, parent, name) {
            return Some(default);
        }
    }
    None
}

/// Whether it is a change when this map appears or goes, even with nothing in it.
pub fn is_stored_if_empty(parent: &str, name: &str) -> bool {
    let mut rows = STORED_IF_EMPTY.iter();
    rows.any(|(parents, names)| is_in_row(parents, names, parent, name))
}

/// Whether `""` is a value of this field, and not the same as leaving it out.
pub fn is_stored_if_blank(parent: &str, name: &str) -> bool {
    let mut rows = STORED_IF_BLANK.iter();
    TEXT_MAPS.contains(&parent)
        || rows.any(|(parents, names)| is_in_row(parents, names, parent, name))
}

fn is_in_row(parents: &[&str], names: &[&str], parent: &str, name: &str) -> bool {
    names.contains(&name) && (parents.is_empty() || parents.contains(&parent))
}

fn default_pull_policy(image: &str) -> Option<&'static str> {
    let image = ImageReference::of(image);
    let is_latest = match image.tag.as_deref() {
        Some(tag) => tag == "latest",
        None => image.digest().is_none(),
    };
    if is_latest && is_valid_repository(image.repository()) {
        Some("Always")
    } else {
        Some("IfNotPresent")
    }
}

/// The API server finds no tag in an image that it cannot parse, not even the implied `latest`.
fn is_valid_repository(repository: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./:[]".contains(&byte);
    let last_part = repository.rsplit('/').next().unwrap_or_default();
    repository.bytes().all(is_allowed) && !last_part.contains(char::is_uppercase)
}

pub fn merge_key(list: &str) -> Option<&'static str> {
    MERGE_KEYS
        .iter()
        .find(|(lists, _)| lists.contains(&list))
        .map(|(_, key)| *key)
}

/// What names a list's item from one release to the next: its merge key, its name, or else its index.
pub fn item_key<'a>(
    list: &str,
    index: usize,
    read_field: impl Fn(&str) -> Option<Cow<'a, str>>,
) -> Cow<'a, str> {
    merge_key(list)
        .and_then(&read_field)
        .or_else(|| read_field("name"))
        .or_else(|| read_field("groupName"))
        .unwrap_or_else(|| index.to_string().into())
}

pub fn key_of_item<'d>(list: &str, index: usize, item: Node<'d>) -> Cow<'d, str> {
    item_key(list, index, |key| item.find_text(&[key]).map(Cow::Borrowed))
}

/// A manager may own these maps while they are empty, and still not own what others put in them.
pub fn is_never_atomic(name: &str) -> bool {
    matches!(
        name,
        "" | "metadata" | "annotations" | "labels" | "resources" | "securityContext" | "affinity"
    )
}

/// A scalar in one spelling for each value, so that `0.5` equals `500m`. `None` if it counts as unset.
pub fn canonical<'d>(parent: &str, name: &str, value: Node<'d>) -> Option<Cow<'d, str>> {
    let text = match value.scalar_type()? {
        ScalarType::Bool | ScalarType::Number => match value.to_json() {
            Ok(json) if json.is_f64() => json.as_f64()?.to_string().into(),
            Ok(json) => json.to_string().into(),
            Err(_) => value.text()?.into(),
        },
        _ => Cow::Borrowed(value.text()?),
    };
    if is_quantity(parent, name) {
        return match quantity::thousandths(&text) {
            Some(amount) => Some(amount.to_string().into()),
            None => Some(text),
        };
    }
    if text == "0" && PROBES.contains(&parent) {
        return None;
    }
    Some(text)
}

pub fn is_quantity(parent: &str, name: &str) -> bool {
    matches!(parent, "limits" | "requests" | "overhead") || matches!(name, "sizeLimit" | "divisor")
}
