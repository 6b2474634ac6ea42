//! What a running workload does when its pod template changes.

use std::str::FromStr;

use serde::{Serialize, Serializer};

use super::field::Field;
use super::keys;
use super::resource::Resource;
use crate::yaml::Node;

/// What a run's result does to one workload in the cluster. A plan's total lists them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UpdateEffect {
    /// podstamp does not see the workload as it is deployed.
    Unknown,
    Refused,
    Replaced,
    Rollout,
    Operator,
    InPlace,
    Deferred,
    Held,
    New,
    Owned,
    None,
}

impl UpdateEffect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Refused => "refused",
            Self::Replaced => "replaced",
            Self::Rollout => "rollout",
            Self::Operator => "operator",
            Self::InPlace => "in-place",
            Self::Deferred => "deferred",
            Self::Held => "held",
            Self::New => "new",
            Self::Owned => "owned",
            Self::None => "none",
        }
    }
}

impl Serialize for UpdateEffect {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// How a kind takes a change to its pods' metadata. For some, that depends on the object's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    Rolls,
    /// The strategy `OnDelete`, or a partition that spares every pod, counts as a pause.
    RollsUnlessPaused,
    Deferred,
    InPlace,
    Refused,
    /// Only one that is suspended and has never started takes it.
    RefusedOnceStarted,
    /// It must be suspended before the update or after it.
    RefusedUnlessSuspended,
    /// A template with a name of its own cannot change under that name.
    RefusedIfNamed,
    Operator,
}

/// The `effect` of a custom kind in a config.
impl FromStr for Update {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "rollout" => Ok(Self::Rolls),
            "deferred" => Ok(Self::Deferred),
            "in-place" => Ok(Self::InPlace),
            "refused" => Ok(Self::Refused),
            "operator" => Ok(Self::Operator),
            _ => Err(format!(
                "{text:?} is not one of rollout, deferred, in-place, refused, operator"
            )),
        }
    }
}

impl Update {
    /// Whether an object of this kind refuses some changes to its pods' metadata.
    pub fn may_refuse(self) -> bool {
        !matches!(
            self,
            Self::Rolls | Self::RollsUnlessPaused | Self::Deferred | Self::Operator
        )
    }

    /// The effect of a change to the pods' metadata.
    pub fn effect(self, transition: Transition<'_, '_>) -> UpdateEffect {
        match self {
            Self::Rolls => UpdateEffect::Rollout,
            Self::RollsUnlessPaused if transition.is_paused() => UpdateEffect::Deferred,
            Self::RollsUnlessPaused => UpdateEffect::Rollout,
            Self::Deferred => UpdateEffect::Deferred,
            Self::InPlace => UpdateEffect::InPlace,
            Self::Refused => UpdateEffect::Refused,
            Self::RefusedOnceStarted if transition.has_never_started() => UpdateEffect::Deferred,
            Self::RefusedOnceStarted => UpdateEffect::Refused,
            Self::RefusedUnlessSuspended if transition.is_ever_suspended() => {
                UpdateEffect::Deferred
            }
            Self::RefusedUnlessSuspended => UpdateEffect::Refused,
            Self::RefusedIfNamed if transition.keeps_template_name() => UpdateEffect::Refused,
            Self::RefusedIfNamed | Self::Operator => UpdateEffect::Operator,
        }
    }
}

/// Whether the API server refuses any change to this field of `running`'s `spec`.
pub fn is_fixed(running: &Resource<'_>, field: &str) -> bool {
    match (running.group(), running.kind) {
        ("apps", "Deployment" | "DaemonSet" | "ReplicaSet") => field == "selector",
        ("apps", "StatefulSet") => matches!(
            field,
            "selector" | "volumeClaimTemplates" | "serviceName" | "podManagementPolicy"
        ),

        ("batch", "Job") => matches!(
            field,
            "selector"
                | "completionMode"
                | "podFailurePolicy"
                | "successPolicy"
                | "backoffLimitPerIndex"
                | "managedBy"
        ),
        _ => false,
    }
}

/// Whether `running` refuses a change to this key, though it takes others.
pub fn is_fixed_key(running: &Resource<'_>, field: Field, key: &str) -> bool {
    running.is("", "Pod") && field == Field::Annotations && key.starts_with(keys::APP_ARMOR_PREFIX)
}

/// An object before an update and after it.
#[derive(Clone, Copy)]
pub struct Transition<'a, 'd> {
    pub before: Node<'d>,
    /// Gives the value at a path, such as `["spec", "paused"]`.
    pub after: &'a dyn Fn(&[&str]) -> Option<Node<'d>>,
}

const SUSPEND: &[&str] = &["spec", "suspend"];

impl Transition<'_, '_> {
    /// How many pods a change reaches, if the manifests say.
    pub fn replicas_reached(self) -> Option<u64> {
        Some(self.replicas()?.saturating_sub(self.partition()))
    }

    fn replicas(self) -> Option<u64> {
        let path = ["spec", "replicas"];
        let stated = (self.after)(&path);
        // A count that the update removes goes back to its default.
        if stated.is_none() && number(self.before.find(&path)).is_some() {
            return Some(1);
        }
        number(stated).or_else(|| number(self.before.find(&["status", "desiredNumberScheduled"])))
    }

    fn partition(self) -> u64 {
        let path = ["spec", "updateStrategy", "rollingUpdate", "partition"];
        number((self.after)(&path)).unwrap_or(0)
    }

    fn is_paused(self) -> bool {
        let strategy = (self.after)(&["spec", "updateStrategy", "type"]);
        let spares_every_pod = self.partition() >= self.replicas().unwrap_or(1).max(1);
        is_true((self.after)(&["spec", "paused"]))
            || strategy.and_then(Node::text) == Some("OnDelete")
            || spares_every_pod
    }

    fn has_never_started(self) -> bool {
        is_true(self.before.find(SUSPEND)) && self.before.find(&["status", "startTime"]).is_none()
    }

    fn is_ever_suspended(self) -> bool {
        is_true(self.before.find(SUSPEND)) || is_true((self.after)(SUSPEND))
    }

    fn keeps_template_name(self) -> bool {
        let path = ["spec", "template", "metadata", "name"];
        let name = self.before.find_text(&path);
        name.is_some() && (self.after)(&path).and_then(Node::text) == name
    }
}

fn is_true(value: Option<Node<'_>>) -> bool {
    value
        .and_then(|value| value.to_json().ok())
        .is_some_and(|value| value == true)
}

fn number(value: Option<Node<'_>>) -> Option<u64> {
    value?.to_json().ok()?.as_u64()
}
