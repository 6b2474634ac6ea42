//! Works out what deploying a stamped workload does in the cluster.

use std::collections::BTreeSet;
use std::slice;

use super::running::RunningObjects;
use super::running_workload::{MetadataKey, RunningWorkload};
use super::tools::{Handling, WITHOUT_LIVE};
use crate::diagnostic::{Fault, Notice, Topic, listed};
use crate::k8s::update::{self, States, UpdateEffect};
use crate::k8s::{self, Field, Kinds, Workload};
use crate::yaml::Problem;

pub struct Forecast {
    pub effect: UpdateEffect,
    pub replicas: Option<u64>,
    /// The keys that cause the effect.
    pub keys: BTreeSet<MetadataKey>,
    /// The other fields that cause it.
    pub fields: Vec<String>,
    /// The deploy tool that was assumed, if the running object tells it.
    pub tool: Option<&'static str>,
}

impl Forecast {
    pub fn no_effect() -> Self {
        Self {
            effect: UpdateEffect::None,
            replicas: None,
            keys: BTreeSet::new(),
            fields: Vec::new(),
            tool: None,
        }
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
    pub running: Option<&'r RunningObjects<'r>>,
    pub refusals: Refusals,
    pub is_plan: bool,
}

/// The keys in which the pods' metadata differs from the input's.
fn edited_keys(workload: &Workload<'_>) -> BTreeSet<MetadataKey> {
    let fields = workload
        .pods()
        .iter()
        .flat_map(|pod| Field::BOTH.map(|field| (pod, field)));
    let drafts = fields
        .filter(|(pod, field)| pod.site.key(*field).is_some())
        .map(|(pod, field)| pod.draft(field));
    drafts
        .flat_map(|draft| {
            draft
                .differences()
                .map(|(key, ..)| MetadataKey::new(draft.field, key))
        })
        .collect()
}

fn doubt(names: &[String]) -> Option<Notice> {
    let message = format!(
        "nothing says what its last release declared, so the plan expects these to stay: {}",
        listed(names)
    );
    let problem = Problem::new(message).help("get the running objects with --show-managed-fields");
    (!names.is_empty()).then(|| Topic::NoRecord.note(problem))
}

/// Why a deploy fails.
enum Refusal {
    /// The API server does not let these change.
    Fixed,
    /// The tool sends the whole object, which lacks what the API server has added.
    Whole,
    /// Another manager has set these.
    Conflict,
    HookExists,
}

impl Forecast {
    fn causes(&self) -> String {
        listed(
            self.fields
                .iter()
                .map(|field| format!("`{field}`"))
                .chain(self.keys.iter().map(MetadataKey::quoted)),
        )
    }
}

impl Forecaster<'_> {
    /// `held` are the keys that were left as the running workload has them.
    pub fn forecast(
        &self,
        workload: &Workload<'_>,
        held: BTreeSet<MetadataKey>,
        notices: &mut Vec<Notice>,
    ) -> Result<Forecast, Fault> {
        let resource = &workload.resource;
        let running = self
            .running
            .filter(|_| self.kinds.is_workload(resource.group(), resource.kind));
        let live = running
            .map(|running| running.counterpart(resource))
            .transpose()?
            .flatten();
        let (mut forecast, refusal) = match (&live, running) {
            (Some(live), _) => against(live, workload)?,
            (None, Some(running)) => {
                let (tool, mut forecast) = (running.tool(), self.against_input(workload));
                let is_ignored =
                    tool.is_some_and(|tool| tool.handling(resource, resource) == Handling::Ignored);
                forecast.effect = if is_ignored {
                    UpdateEffect::None
                } else {
                    UpdateEffect::New
                };
                (
                    Forecast {
                        tool: tool.and_then(|tool| tool.name),
                        ..forecast
                    },
                    Refusal::Fixed,
                )
            }
            (None, None) => (self.against_input(workload), Refusal::Fixed),
        };
        let mut states = [
            Some(resource),
            live.as_ref().map(|live| &live.workload.resource),
        ]
        .into_iter()
        .flatten();
        match forecast.effect {
            UpdateEffect::New => {}
            UpdateEffect::None => {
                if let Some(live) = live
                    .as_ref()
                    .filter(|live| self.is_plan && live.handling == Handling::Updated)
                {
                    notices.extend(doubt(&live.in_doubt(workload)?));
                }
                forecast.effect = if held.is_empty() {
                    UpdateEffect::None
                } else {
                    UpdateEffect::Held
                };
                (forecast.keys, forecast.fields) = (held, Vec::new());
            }
            _ if states.any(|state| k8s::controller_of(state.node).is_some()) => {
                forecast.effect = UpdateEffect::Owned
            }
            UpdateEffect::Refused => notices.extend(self.notice(workload, &forecast, refusal)),
            _ => {}
        }
        Ok(forecast)
    }

    /// Takes the input for what runs.
    fn against_input(&self, workload: &Workload<'_>) -> Forecast {
        let (resource, keys) = (&workload.resource, edited_keys(workload));
        let states = States {
            before: resource.node,
            after: &|path| resource.node.find(path),
        };
        let reaction = match keys
            .iter()
            .any(|key| update::is_fixed_key(resource, key.field, &key.name))
        {
            true => UpdateEffect::Refused,
            false => self
                .kinds
                .update(resource.group(), resource.kind)
                .effect(states),
        };
        let is_generated = resource.name().is_none()
            && resource
                .node
                .find_text(&["metadata", "generateName"])
                .is_some();
        let effect = match (reaction, WITHOUT_LIVE.handling(resource, resource)) {
            _ if keys.is_empty() => UpdateEffect::None,
            _ if is_generated => UpdateEffect::Replaced,
            (_, Handling::RecreatedIfChanged)
            | (UpdateEffect::Refused, Handling::RecreatedIfRefused) => UpdateEffect::Replaced,
            _ => reaction,
        };
        Forecast {
            effect,
            replicas: states.replicas_reached(),
            keys,
            ..Forecast::no_effect()
        }
    }

    fn notice(
        &self,
        workload: &Workload<'_>,
        forecast: &Forecast,
        refusal: Refusal,
    ) -> Option<Notice> {
        let (causes, tool) = (
            forecast.causes(),
            forecast.tool.unwrap_or("its deploy tool"),
        );
        let delete = "delete it first, or give it a new name";
        let (message, help) = match refusal {
            Refusal::Fixed if self.running.is_none() => (
                format!(
                    "the API server will refuse to change {causes}, since its pod template is fixed"
                ),
                "leave it out with --except, or have --live hold it as it runs",
            ),
            Refusal::Fixed => (
                format!("the API server will refuse to change {causes} on the running object"),
                delete,
            ),
            Refusal::Whole => (
                format!(
                    "{tool} will send the whole object to change {causes}, and the API server will refuse that"
                ),
                delete,
            ),
            Refusal::Conflict => (
                format!(
                    "server-side apply will fail with a conflict, since someone else has set {causes}"
                ),
                "put the running value in the manifest, or deploy with --force-conflicts",
            ),
            Refusal::HookExists => (
                "Helm will fail to create this hook, since the last one still exists".to_owned(),
                "delete it first, or add before-hook-creation to its helm.sh/hook-delete-policy",
            ),
        };
        let problem = Problem::at(workload.resource.node.mark(), message).help(help);
        match self.refusals {
            Refusals::Silent => None,
            Refusals::Noted => Some(Topic::Refused.note(problem)),
            Refusals::Warned => Some(Topic::Refused.warning(problem)),
        }
    }
}

/// The effect of deploying `new` over `live`, and the reason if that is `Refused`.
fn against(live: &RunningWorkload<'_>, new: &Workload<'_>) -> Result<(Forecast, Refusal), Fault> {
    let running = &live.workload.resource;
    let (reaction, replicas) = live.reaction(new)?;
    let (pods, fields) = (live.key_changes(new, new.pods())?, live.field_changes(new)?);
    let mut own = live.key_changes(new, slice::from_ref(&new.own))?;
    if live.is_record_changed(new) {
        own.changed
            .insert(MetadataKey::new(Field::Annotations, k8s::keys::DECLARED));
    }
    let is_fixed = |key: &&MetadataKey| {
        reaction == UpdateEffect::Refused || update::is_fixed_key(running, key.field, &key.name)
    };
    let refused_keys: BTreeSet<_> = pods
        .changed
        .iter()
        .filter(is_fixed)
        .cloned()
        .chain(live.leaving_selector(new, &pods.changed))
        .collect();
    let refused_fields = fields.refused(live, reaction);
    let conflicts = (&pods.conflicts | &own.conflicts, fields.conflicts);

    let of_pods = (pods.changed, fields.of_pods);
    let of_all = (
        &of_pods.0 | &own.changed,
        [&of_pods.1[..], &fields.fixed, &fields.others].concat(),
    );
    let is_any = |(keys, fields): &(BTreeSet<MetadataKey>, Vec<String>)| {
        !keys.is_empty() || !fields.is_empty()
    };
    let refusals = [
        (Refusal::Conflict, conflicts),
        (Refusal::Fixed, (refused_keys, refused_fields)),
        (
            Refusal::Whole,
            if live.refuses_whole_object(new) {
                of_all.clone()
            } else {
                Default::default()
            },
        ),
    ];
    let refusal = refusals.into_iter().find(|(_, causes)| is_any(causes));
    let (effect, (keys, fields), refusal) = match (live.handling, refusal) {
        (Handling::Ignored | Handling::CreatedOnly, _) => {
            (UpdateEffect::None, of_pods, Refusal::Fixed)
        }
        (Handling::CreatedAgain, _) => (UpdateEffect::Refused, of_pods, Refusal::HookExists),
        (Handling::Recreated, _) => (UpdateEffect::Replaced, of_pods, Refusal::Fixed),
        (Handling::RecreatedIfChanged, _) if is_any(&of_all) => {
            (UpdateEffect::Replaced, of_all, Refusal::Fixed)
        }
        (Handling::RecreatedIfRefused, Some((refusal, causes))) => {
            (UpdateEffect::Replaced, causes, refusal)
        }
        (_, Some((refusal, causes))) => (UpdateEffect::Refused, causes, refusal),
        (_, None) => (
            if is_any(&of_pods) {
                reaction
            } else {
                UpdateEffect::None
            },
            of_pods,
            Refusal::Fixed,
        ),
    };
    Ok((
        Forecast {
            effect,
            replicas,
            keys,
            fields,
            tool: live.tool().name,
        },
        refusal,
    ))
}
