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

/// How a kind takes a change. Some look at the state of the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    Rolls,
    /// Also not with the strategy `OnDelete`, or a partition that spares every pod.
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

/// The groups, the kinds, and the fields of their `spec` that can never change.
#[rustfmt::skip]
const FIXED: &[(&str, &[&str], &[&str])] = &[
    ("apps", &["Deployment", "DaemonSet", "ReplicaSet"], &["selector"]),
    ("apps", &["StatefulSet"], &["selector", "volumeClaimTemplates", "serviceName", "podManagementPolicy"]),
    ("batch", &["Job"], &["selector", "completionMode", "completions", "podFailurePolicy", "successPolicy", "backoffLimitPerIndex", "managedBy"]),
];

/// Whether the API server refuses a change to this field of `running`'s `spec`.
pub fn is_fixed(running: &Resource<'_>, field: &str) -> bool {
    let is_elastic = || {
        field == "completions"
            && running.node.find_text(&["spec", "completionMode"]) == Some("Indexed")
    };
    let lists = |(group, kinds, fields): &(&str, &[&str], &[&str])| {
        fields.contains(&field) && kinds.contains(&running.kind) && *group == running.group()
    };
    FIXED.iter().any(lists) && !is_elastic()
}

/// Whether `running` refuses a change to this key, though it takes others.
pub fn is_fixed_key(running: &Resource<'_>, field: Field, key: &str) -> bool {
    running.is("", "Pod") && field == Field::Annotations && key.starts_with(keys::APP_ARMOR_PREFIX)
}

/// An object before an update and after it.
#[derive(Clone, Copy)]
pub struct States<'a, 'd> {
    pub before: Node<'d>,
    /// The value at a path.
    pub after: &'a dyn Fn(&[&str]) -> Option<Node<'d>>,
}

fn is_true(value: Option<Node<'_>>) -> bool {
    value
        .and_then(|value| value.to_json().ok())
        .is_some_and(|value| value == true)
}

fn number(value: Option<Node<'_>>) -> Option<u64> {
    value?.to_json().ok()?.as_u64()
}

const SUSPEND: &[&str] = &["spec", "suspend"];

impl States<'_, '_> {
    fn replicas(self) -> Option<u64> {
        let stated = ["spec", "replicas"];
        let default = number(self.before.find(&stated))
            .map(|_| 1)
            .filter(|_| (self.after)(&stated).is_none());
        number((self.after)(&stated))
            .or(default)
            .or_else(|| number(self.before.find(&["status", "desiredNumberScheduled"])))
    }

    fn partition(self) -> u64 {
        number((self.after)(&[
            "spec",
            "updateStrategy",
            "rollingUpdate",
            "partition",
        ]))
        .unwrap_or(0)
    }

    /// How many pods a change reaches, if the manifests say.
    pub fn replicas_reached(self) -> Option<u64> {
        self.replicas()
            .map(|replicas| replicas.saturating_sub(self.partition()))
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
    pub fn effect(self, states @ States { before, after }: States<'_, '_>) -> UpdateEffect {
        let was_suspended = is_true(before.find(SUSPEND));
        match self {
            Self::Rolls => UpdateEffect::Rollout,
            Self::RollsUnlessPaused => {
                let waits = is_true(after(&["spec", "paused"]))
                    || after(&["spec", "updateStrategy", "type"]).and_then(Node::text)
                        == Some("OnDelete")
                    || states.partition() >= states.replicas().unwrap_or(1).max(1);
                if waits {
                    UpdateEffect::Deferred
                } else {
                    UpdateEffect::Rollout
                }
            }
            Self::Deferred => UpdateEffect::Deferred,
            Self::InPlace => UpdateEffect::InPlace,
            Self::RefusedOnceStarted
                if was_suspended && before.find(&["status", "startTime"]).is_none() =>
            {
                UpdateEffect::Deferred
            }
            Self::RefusedUnlessSuspended if was_suspended || is_true(after(SUSPEND)) => {
                UpdateEffect::Deferred
            }
            Self::RefusedIfNamed => {
                let name = ["spec", "template", "metadata", "name"];
                let is_fixed = before
                    .find_text(&name)
                    .is_some_and(|own| after(&name).and_then(Node::text) == Some(own));
                if is_fixed {
                    UpdateEffect::Refused
                } else {
                    UpdateEffect::Operator
                }
            }
            Self::Refused | Self::RefusedOnceStarted | Self::RefusedUnlessSuspended => {
                UpdateEffect::Refused
            }
            Self::Operator => UpdateEffect::Operator,
        }
    }

    /// Whether `running`, which takes changes to its pods' metadata, refuses one to this field of their spec.
    pub fn refuses_field(self, running: &Resource<'_>, field: &str) -> bool {
        let is_within = |fields: &[&str]| fields.iter().any(|known| field.starts_with(known));
        match self {
            _ if running.is("", "Pod") => {
                !field.ends_with("].image")
                    && !is_within(&["tolerations", "activeDeadlineSeconds", "schedulingGates"])
            }
            Self::RefusedOnceStarted => {
                !is_within(&[
                    "nodeSelector",
                    "tolerations",
                    "schedulingGates",
                    "affinity.nodeAffinity",
                ]) && field != "affinity"
            }
            Self::RefusedUnlessSuspended => {
                !is_within(&["nodeSelector", "tolerations", "schedulingGates"])
            }
            _ => false,
        }
    }
}
