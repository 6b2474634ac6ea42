//! How the API server reads a pod spec: its defaults, its lists and its quantities.
//!
//! The facts are from `pkg/apis/core/v1/defaults.go` and `k8s.io/api/core/v1/types.go` in Kubernetes' source.

use std::borrow::Cow;

use crate::k8s::Reference;
use crate::yaml::{Node, ScalarType};

const CONTAINERS: &[&str] = &["containers", "initContainers"];
const PROBES: &[&str] = &["livenessProbe", "readinessProbe", "startupProbe"];
const ANYWHERE: &[&str] = &[];

/// The maps or lists that hold a field, its names, and the value that it has if it is absent.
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
    (&["spec"], &["completions"], "1"),
    // Knative's webhook adds these.
    (CONTAINERS, &["name"], "user-container"),
    (&["tcpSocket"], &["port"], "0"),
    // These are not pointers, so the API server drops a zero. For others, such as `runAsUser`, a zero counts.
    (ANYWHERE, &["hostNetwork", "hostPID", "hostIPC", "readOnly", "stdin", "stdinOnce", "tty", "paused"], "false"),
    (ANYWHERE, &["chapAuthDiscovery", "chapAuthSession", "sslEnabled"], "false"),
    (ANYWHERE, &["hostPort", "initialDelaySeconds", "partition", "divisor", "minReadySeconds"], "0"),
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

/// The defaults that only a Pod gets, and that depend on its other fields.
pub const POD_DEFAULTS: [&str; 3] = ["enableServiceLinks", "requests", "hostPort"];

/// The default of the field `name` in `map`, which is or is in `parent`.
pub fn default_of(parent: &str, name: &str, map: Option<Node<'_>>) -> Option<&'static str> {
    let pull_policy = |key| {
        let image = Reference::of(map?.find_text(&[key])?);
        let is_latest = image
            .tag
            .as_deref()
            .map_or(image.digest().is_none(), |tag| tag == "latest");
        let is_valid = image
            .repository()
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_./:[]".contains(&byte))
            && !image
                .repository()
                .rsplit('/')
                .next()?
                .contains(char::is_uppercase);
        Some(if is_latest && is_valid {
            "Always"
        } else {
            "IfNotPresent"
        })
    };
    match (parent, name) {
        (_, "imagePullPolicy") => pull_policy("image"),
        ("image", "pullPolicy") => pull_policy("reference"),
        _ => {
            let applies = |parents: &[&str]| parents.is_empty() || parents.contains(&parent);
            DEFAULTS
                .iter()
                .find(|(parents, names, _)| names.contains(&name) && applies(parents))
                .map(|row| row.2)
        }
    }
}

pub fn merge_key(list: &str) -> Option<&'static str> {
    MERGE_KEYS
        .iter()
        .find(|(lists, _)| lists.contains(&list))
        .map(|(_, key)| *key)
}

/// What names an item from one release to the next. `field` reads the item.
pub fn item_key<'a>(
    list: &str,
    index: usize,
    field: impl Fn(&str) -> Option<Cow<'a, str>>,
) -> Cow<'a, str> {
    let mut keys = merge_key(list).into_iter().chain(["name", "groupName"]);
    keys.find_map(field)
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

/// A scalar in one spelling for each value, unless it is empty.
pub fn canonical<'d>(parent: &str, name: &str, value: Node<'d>) -> Option<Cow<'d, str>> {
    let text = match value.scalar_type()? {
        ScalarType::Bool | ScalarType::Number => match value.to_json() {
            Ok(json) if json.is_f64() => json.as_f64()?.to_string().into(),
            Ok(json) => json.to_string().into(),
            Err(_) => value.text()?.into(),
        },
        _ => Cow::Borrowed(value.text()?),
    };
    if matches!(parent, "limits" | "requests" | "overhead")
        || matches!(name, "sizeLimit" | "divisor")
    {
        return Some(thousandths(&text).map_or(text, |amount| amount.to_string().into()));
    }
    let is_unset_probe_field = text == "0" && PROBES.contains(&parent);
    (!text.is_empty() && !is_unset_probe_field).then_some(text)
}

/// A quantity such as `0.5`, `500m` or `1Gi`, rounded up as the API server does.
fn thousandths(quantity: &str) -> Option<u128> {
    let quantity = quantity.trim().trim_start_matches('+');
    let (number, suffix) = quantity.split_at(
        quantity
            .find(|c: char| c.is_ascii_alphabetic())
            .unwrap_or(quantity.len()),
    );
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let position = |suffixes: &[&str]| {
        suffixes
            .iter()
            .position(|known| *known == suffix)
            .map(|at| at as i32)
    };
    let (twos, tens) = match position(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]) {
        Some(at) => (10 * (at + 1), 0),
        None => match position(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]) {
            Some(at) => (0, 3 * (at - 3)),
            None => (
                0,
                suffix.strip_prefix(['e', 'E'])?.parse::<i16>().ok()?.into(),
            ),
        },
    };
    let digits = [whole, fraction]
        .concat()
        .parse::<u128>()
        .ok()?
        .checked_mul(1 << twos)?;
    let tens = tens + 3 - i32::from(i16::try_from(fraction.len()).ok()?);
    let scale = 10_u128.checked_pow(tens.unsigned_abs())?;
    if tens < 0 {
        Some(digits.div_ceil(scale))
    } else {
        digits.checked_mul(scale)
    }
}

#[cfg(test)]
mod tests {
    use super::thousandths;

    #[test]
    fn quantities_compare_by_value() {
        for (one, other) in [
            ("0.5", "500m"),
            (".5Gi", "512Mi"),
            ("1e3", "1k"),
            ("1E", "1000P"),
            ("100u", "1m"),
            ("1.", "+1"),
        ] {
            assert_eq!(thousandths(one), Some(thousandths(other).unwrap()), "{one}");
        }
        assert_ne!(thousandths("1G"), thousandths("1Gi"));
        for text in ["", "Mi", "1mi", "1e999", "${CPU}"] {
            assert_eq!(thousandths(text), None, "{text}");
        }
    }
}
