//! The fields of a pod spec that a Pod, or a suspended Job or JobSet, lets change.
//!
//! The facts are from `ValidatePodUpdate` and `validatePodTemplateUpdate` in Kubernetes' source.

use super::provenance::TrackedField;
use super::running_workload::RunningWorkload;
use super::schema;
use crate::k8s::Workload;
use crate::k8s::update::Update;
use crate::yaml::Node;

const SCHEDULING_FIELDS: [&str; 3] = ["nodeSelector", "tolerations", "schedulingGates"];

/// Whether `live`, which takes changes to its pods' metadata, refuses the change that `new` makes
/// to `field`, such as `containers[app].image`. `tracked` is the running object's `spec`.
pub fn refuses_change(
    live: &RunningWorkload<'_>,
    new: &Workload<'_>,
    tracked: TrackedField<'_>,
    field: &str,
) -> bool {
    let top_field = field.split(['.', '[']).next().unwrap_or_default();
    let specs = PodSpecs {
        running: first_pod_spec(&live.workload),
        new: first_pod_spec(new),
    };
    if live.workload.resource.is("", "Pod") {
        return !specs.pod_accepts(top_field, field, tracked);
    }
    match live.update {
        Update::RefusedOnceStarted if top_field == "affinity" => {
            !specs.is_only_node_affinity(field)
        }
        Update::RefusedOnceStarted | Update::RefusedUnlessSuspended => {
            !SCHEDULING_FIELDS.contains(&top_field)
        }
        _ => false,
    }
}

fn first_pod_spec<'d>(workload: &Workload<'d>) -> Option<Node<'d>> {
    workload.pods().first()?.location.pod_spec()
}

struct PodSpecs<'d> {
    running: Option<Node<'d>>,
    new: Option<Node<'d>>,
}

impl PodSpecs<'_> {
    fn pod_accepts(&self, top_field: &str, field: &str, tracked: TrackedField<'_>) -> bool {
        let is_gated = !items(self.running, &["schedulingGates"]).is_empty();
        match top_field {
            "containers" | "initContainers" => field.ends_with("].image"),
            "tolerations" => self.keeps_tolerations(tracked.child("tolerations")),
            "activeDeadlineSeconds" => self.shortens_deadline(),
            "schedulingGates" => self.adds_no_gate(),
            "nodeSelector" => is_gated && self.keeps_node_selector(field),
            "affinity" => {
                is_gated && self.is_only_node_affinity(field) && self.narrows_required_nodes()
            }
            _ => false,
        }
    }

    /// A Pod may gain tolerations, and each may get another `tolerationSeconds`.
    fn keeps_tolerations(&self, tracked: TrackedField<'_>) -> bool {
        fn identity(toleration: Node<'_>) -> [Option<&str>; 4] {
            ["key", "operator", "value", "effect"].map(|name| toleration.find_text(&[name]))
        }
        let new = items(self.new, &["tolerations"]);
        for (index, running) in items(self.running, &["tolerations"])
            .into_iter()
            .enumerate()
        {
            let tracked = tracked.child(&schema::key_of_item("tolerations", index, running));
            let is_kept = new.iter().any(|new| identity(*new) == identity(running));
            if !is_kept && !is_added_by_admission(running, tracked) {
                return false;
            }
        }
        true
    }

    fn shortens_deadline(&self) -> bool {
        let deadline = |spec| json(spec, &["activeDeadlineSeconds"])?.as_u64();
        match (deadline(self.running), deadline(self.new)) {
            (Some(running), Some(new)) => new <= running,
            (Some(_), None) => false,
            (None, _) => true,
        }
    }

    fn adds_no_gate(&self) -> bool {
        let running = items(self.running, &["schedulingGates"]);
        let is_running = |new: &Node<'_>| {
            let name = new.find_text(&["name"]);
            running.iter().any(|gate| gate.find_text(&["name"]) == name)
        };
        items(self.new, &["schedulingGates"]).iter().all(is_running)
    }

    /// `field` is the whole `nodeSelector`, or one key of it.
    fn keeps_node_selector(&self, field: &str) -> bool {
        let Some(running) = find(self.running, &["nodeSelector"]) else {
            return true;
        };
        match field.strip_prefix("nodeSelector.") {
            Some(key) => running.get(key).is_none(),
            None => running.entries().is_empty(),
        }
    }

    /// `field` is the whole `affinity`, or something within it.
    fn is_only_node_affinity(&self, field: &str) -> bool {
        if field != "affinity" {
            return field.starts_with("affinity.nodeAffinity");
        }
        let has_pod_affinity = |spec| {
            find(spec, &["affinity", "podAffinity"]).is_some()
                || find(spec, &["affinity", "podAntiAffinity"]).is_some()
        };
        !has_pod_affinity(self.running) && !has_pod_affinity(self.new)
    }

    /// Once a Pod requires some nodes, each of its terms may only gain conditions at its end.
    fn narrows_required_nodes(&self) -> bool {
        const TERMS: &[&str] = &[
            "affinity",
            "nodeAffinity",
            "requiredDuringSchedulingIgnoredDuringExecution",
            "nodeSelectorTerms",
        ];
        let running = items(self.running, TERMS);
        let new = items(self.new, TERMS);
        if running.is_empty() {
            return true;
        }
        let conditions = |term: Node<'_>, name| -> Vec<_> {
            term.find_items(&[name])
                .map(|item| item.to_json().ok())
                .collect()
        };
        let is_narrowed = |(running, new): (&Node<'_>, &Node<'_>)| {
            ["matchExpressions", "matchFields"]
                .into_iter()
                .all(|name| conditions(*new, name).starts_with(&conditions(*running, name)))
        };
        running.len() == new.len() && running.iter().zip(&new).all(is_narrowed)
    }
}

/// Admission appends tolerations to a Pod's own, and the Pod's manager seems to own those too.
pub fn is_added_by_admission(toleration: Node<'_>, tracked: TrackedField<'_>) -> bool {
    if tracked.is_in_last_manifest() {
        return false;
    }
    let key = toleration.find_text(&["key"]).unwrap_or_default();
    key.starts_with("node.kubernetes.io/") || !tracked.is_declared()
}

fn find<'d>(spec: Option<Node<'d>>, path: &[&str]) -> Option<Node<'d>> {
    spec?.find(path)
}

fn items<'d>(spec: Option<Node<'d>>, path: &[&str]) -> Vec<Node<'d>> {
    match spec {
        Some(spec) => spec.find_items(path).collect(),
        None => Vec::new(),
    }
}

fn json(spec: Option<Node<'_>>, path: &[&str]) -> Option<serde_json::Value> {
    find(spec, path)?.to_json().ok()
}
