//! Works out what applying a stamped workload does in the cluster.

use std::collections::BTreeSet;

use super::counterpart::Key;
use super::running::Running;
use crate::diagnostic::{Fault, Notice, Topic};
use crate::k8s::update::{self, Effect, Recreation};
use crate::k8s::{self, Field, Kinds, Workload};
use crate::yaml::Problem;

pub struct Forecast {
    pub effect: Effect,
    pub replicas: Option<u64>,
    /// The keys that cause the effect.
    pub keys: BTreeSet<Key>,
    /// The first few other fields that cause it.
    pub fields: Vec<String>,
    /// The deploy tool that was assumed, if the running object tells it.
    pub tool: Option<&'static str>,
}

impl Forecast {
    pub fn no_effect() -> Self {
        Self { effect: Effect::None, replicas: None, keys: BTreeSet::new(), fields: Vec::new(), tool: None }
    }
}

/// How to tell the user that the API server will refuse an update.
#[derive(Clone, Copy)]
pub enum Refusals {
    Silent,
    Noted,
    Warned,
}

pub struct Forecaster<'r> {
    pub kinds: &'r Kinds,
    /// With none, the input is taken to be what runs.
    pub running: Option<&'r Running<'r>>,
    pub refusals: Refusals,
    pub is_plan: bool,
}

/// The keys in which the pods' metadata differs from the input's.
fn edited_keys(workload: &Workload<'_>) -> BTreeSet<Key> {
    let fields = workload.pods().iter().flat_map(|pod| Field::BOTH.map(|field| (pod, field)));
    let drafts = fields.filter(|(pod, field)| pod.site.key(*field).is_some()).map(|(pod, field)| pod.draft(field));
    drafts.flat_map(|draft| draft.differences().map(|(key, ..)| Key::new(draft.field, key))).collect()
}

fn doubt(keys: &BTreeSet<Key>) -> Option<Notice> {
    let message =
        format!("nothing says what its last release declared, so the plan expects these to stay: {}", Key::list(keys));
    let problem = Problem::new(message).help("get the running objects with --show-managed-fields");
    (!keys.is_empty()).then(|| Topic::NoRecord.note(problem))
}

impl Forecaster<'_> {
    /// `held` are the keys that were left as the running workload has them.
    pub fn forecast(
        &self,
        workload: &Workload<'_>,
        held: BTreeSet<Key>,
        notices: &mut Vec<Notice>,
    ) -> Result<Forecast, Fault> {
        let resource = &workload.resource;
        let known = self.running.filter(|_| self.kinds.is_workload(resource.group(), resource.kind));
        let counterpart = known.map(|running| running.counterpart(resource)).transpose()?;
        let (keys, running, has_other_images) = match &counterpart {
            None | Some(None) => (edited_keys(workload), resource.node, false),
            Some(Some(live)) => {
                (live.differences(workload.pods())?, live.workload.resource.node, live.has_other_images(workload))
            }
        };
        let reaction = self.kinds.update(resource.group(), resource.kind).effect(resource.node, running);
        let is_changed = !keys.is_empty() || has_other_images && reaction == Effect::Refused;
        let is_owned = k8s::controller_of(resource.node).or(k8s::controller_of(running)).is_some();
        let effect = match (reaction, Recreation::of(resource)) {
            _ if matches!(counterpart, Some(None)) => Effect::New,
            _ if !is_changed => {
                if held.is_empty() {
                    Effect::None
                } else {
                    Effect::Held
                }
            }
            _ if is_owned => Effect::Owned,
            (_, Recreation::Always) | (Effect::Refused, Recreation::IfRefused) => Effect::Replaced,
            _ => reaction,
        };
        if effect == Effect::Refused {
            notices.extend(self.refusal(workload, &keys, has_other_images));
        }
        if let (Effect::None | Effect::Held, Some(Some(live)), true) = (effect, &counterpart, self.is_plan) {
            notices.extend(doubt(&live.keys_in_doubt(workload)?));
        }
        let keys = if effect == Effect::Held { held } else { keys };
        Ok(Forecast {
            effect,
            replicas: update::replicas_reached(resource.node, running),
            keys,
            ..Forecast::no_effect()
        })
    }

    fn refusal(&self, workload: &Workload<'_>, keys: &BTreeSet<Key>, has_other_images: bool) -> Option<Notice> {
        let cause = if has_other_images { "its images".to_owned() } else { Key::list(keys) };
        let message = format!("the API server will refuse to change {cause}, since its pod template is fixed");
        let problem = Problem::at(workload.resource.node.mark(), message).help(match self.running {
            Some(_) => "delete it first, or give it a new name",
            None => "leave it out with --except, or have --live hold it as it runs",
        });
        match self.refusals {
            Refusals::Silent => None,
            Refusals::Noted => Some(Topic::Refused.note(problem)),
            Refusals::Warned => Some(Topic::Refused.warning(problem)),
        }
    }
}
