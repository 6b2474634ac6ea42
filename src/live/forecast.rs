//! Works out what deploying a stamped workload does in the cluster.

use std::collections::BTreeSet;
use std::path::Path;
use std::slice;

use super::comparison::Evidence;
use super::metadata_key::MetadataKey;
use super::refusal::RefusalReason;
use super::running::RunningObjects;
use super::running_workload::RunningWorkload;
use super::tool::Handling;
use super::tools::WITHOUT_LIVE;
use crate::diagnostic::{Fault, Notice, ResourceId, Topic, listed};
use crate::input::InputId;
use crate::k8s::update::{self, Transition, UpdateEffect};
use crate::k8s::{self, Field, Kinds, Resource, Workload};
use crate::yaml::Problem;

pub struct Forecaster<'r> {
    pub kinds: &'r Kinds,
    /// With none, the input is taken to be what runs.
    pub running: Option<&'r RunningObjects<'r>>,
    pub refusals: Refusals,
    pub is_plan: bool,
}

/// How to tell the user that the API server will refuse an update.
#[derive(Clone, Copy)]
pub enum Refusals {
    Silent,
    Noted,
    Warned,
}

pub struct Forecast {
    pub effect: UpdateEffect,
    pub replicas: Option<u64>,
    /// The keys that cause the effect.
    pub keys: BTreeSet<MetadataKey>,
    /// The other fields that cause it.
    pub fields: Vec<String>,
    /// The deploy tool that was assumed, if the running object tells it.
    pub tool: Option<&'static str>,
    /// It is there if a build, which may have renamed or moved the workload, was compared with the running objects.
    pub deployed_as: Option<BuiltObject>,
    /// For the other objects that builds make of the same workload, such as one in each environment.
    pub of_other_builds: Vec<Self>,
    /// Why the update fails, if the effect is `Refused`.
    refusal: Option<RefusalReason>,
}

pub struct BuiltObject {
    pub id: ResourceId,
    /// The kustomization, or the file of Flux or Argo CD.
    pub build: InputId,
}

impl Forecast {
    pub fn no_effect() -> Self {
        Self {
            effect: UpdateEffect::None,
            replicas: None,
            keys: BTreeSet::new(),
            fields: Vec::new(),
            tool: None,
            deployed_as: None,
            of_other_builds: Vec::new(),
            refusal: None,
        }
    }

    pub fn unknown() -> Self {
        Self {
            effect: UpdateEffect::Unknown,
            ..Self::no_effect()
        }
    }

    fn caused_by(effect: UpdateEffect, causes: Causes) -> Self {
        Self {
            effect,
            keys: causes.keys,
            fields: causes.fields,
            ..Self::no_effect()
        }
    }

    fn refused(reason: RefusalReason, causes: Causes) -> Self {
        Self {
            refusal: Some(reason),
            ..Self::caused_by(UpdateEffect::Refused, causes)
        }
    }
}

impl Forecaster<'_> {
    /// `file` is where the workload is written. `held` are the keys that were left as the running workload has them.
    pub fn forecast(
        &self,
        workload: &Workload<'_>,
        file: Option<&Path>,
        held: BTreeSet<MetadataKey>,
        notices: &mut Vec<Notice>,
    ) -> Result<Forecast, Fault> {
        let resource = &workload.resource;
        let mut live = None;
        let mut forecast = match self.running {
            Some(running) if self.kinds.is_workload(resource.group(), resource.kind) => {
                live = running.workload_for(resource, file)?;
                match &live {
                    Some(live) => against_running(live, workload)?,
                    None => self.of_new_workload(workload, running),
                }
            }
            _ => self.against_input(workload),
        };

        match forecast.effect {
            UpdateEffect::New => {}
            UpdateEffect::None => {
                if let Some(live) = &live {
                    self.note_doubts(live, workload, notices)?;
                }
                if !held.is_empty() {
                    forecast.effect = UpdateEffect::Held;
                }
                forecast.keys = held;
                forecast.fields.clear();
            }
            _ if has_controller(resource, live.as_ref()) => forecast.effect = UpdateEffect::Owned,
            UpdateEffect::Refused => self.report_refusal(resource, &forecast, notices),
            _ => {}
        }
        Ok(forecast)
    }

    fn of_new_workload(&self, workload: &Workload<'_>, running: &RunningObjects<'_>) -> Forecast {
        let resource = &workload.resource;
        let mut forecast = self.against_input(workload);
        forecast.effect = UpdateEffect::New;
        if let Some(tool) = running.common_tool() {
            forecast.tool = tool.name;
            if tool.handling(resource, resource) == Handling::Ignored {
                forecast.effect = UpdateEffect::None;
            }
        }
        forecast
    }

    /// Takes the input for what runs.
    fn against_input(&self, workload: &Workload<'_>) -> Forecast {
        let resource = &workload.resource;
        let keys = edited_keys(workload);
        let transition = Transition {
            before: resource.node,
            after: &|path| resource.node.find(path),
        };
        let is_fixed = |key: &MetadataKey| update::is_fixed_key(resource, key.field, &key.name);
        let reaction = if keys.iter().any(is_fixed) {
            UpdateEffect::Refused
        } else {
            let update = self.kinds.update(resource.group(), resource.kind);
            update.effect(transition)
        };
        let effect = if keys.is_empty() {
            UpdateEffect::None
        } else if is_recreated(resource, reaction) {
            UpdateEffect::Replaced
        } else {
            reaction
        };
        let refusal = match self.running {
            Some(_) => RefusalReason::FixedFields,
            None => RefusalReason::FixedTemplate,
        };
        Forecast {
            effect,
            replicas: transition.replicas_reached(),
            keys,
            refusal: Some(refusal),
            ..Forecast::no_effect()
        }
    }

    /// Says which fields and keys a plan of "no effect" expects to stay, with nothing to go by.
    fn note_doubts(
        &self,
        live: &RunningWorkload<'_>,
        workload: &Workload<'_>,
        notices: &mut Vec<Notice>,
    ) -> Result<(), Fault> {
        if !self.is_plan || live.handling != Handling::Updated {
            return Ok(());
        }
        let doubtful = live.in_doubt(workload)?;
        if doubtful.is_empty() {
            return Ok(());
        }
        let message = format!(
            "nothing says what its last release declared, so the plan expects these to stay: {}",
            listed(&doubtful)
        );
        let problem =
            Problem::new(message).help("get the running objects with --show-managed-fields");
        notices.push(Topic::NoRecord.note(problem));
        Ok(())
    }

    fn report_refusal(
        &self,
        resource: &Resource<'_>,
        forecast: &Forecast,
        notices: &mut Vec<Notice>,
    ) {
        let Some(reason) = forecast.refusal else {
            return;
        };
        let fields = forecast.fields.iter().map(|field| format!("`{field}`"));
        let keys = forecast.keys.iter().map(MetadataKey::quoted);
        let causes = listed(fields.chain(keys));
        let problem = reason.problem(resource.node.mark(), &causes, forecast.tool);
        match self.refusals {
            Refusals::Silent => {}
            Refusals::Noted => notices.push(Topic::Refused.note(problem)),
            Refusals::Warned => notices.push(Topic::Refused.warning(problem)),
        }
    }
}

fn has_controller(new: &Resource<'_>, live: Option<&RunningWorkload<'_>>) -> bool {
    k8s::controller_of(new.node).is_some()
        || live.is_some_and(|live| k8s::controller_of(live.workload.resource.node).is_some())
}

/// The keys in which the pods' metadata differs from the input's.
fn edited_keys(workload: &Workload<'_>) -> BTreeSet<MetadataKey> {
    let mut keys = BTreeSet::new();
    for pod in workload.pods() {
        for field in Field::BOTH {
            if pod.location.key(field).is_none() {
                continue;
            }
            for key in pod.draft(field).changed_keys() {
                keys.insert(MetadataKey::new(field, key));
            }
        }
    }
    for draft in workload.own.drafts() {
        for key in draft.changed_keys() {
            if k8s::own_key_reaches_pods(workload, draft.field, key) {
                keys.insert(MetadataKey::new(draft.field, key));
            }
        }
    }
    keys
}

/// Whether the manifest alone shows that a change makes a new object.
fn is_recreated(resource: &Resource<'_>, reaction: UpdateEffect) -> bool {
    let name_prefix = resource.node.find_text(&["metadata", "generateName"]);
    if resource.name().is_none() && name_prefix.is_some() {
        return true;
    }
    match WITHOUT_LIVE.handling(resource, resource) {
        Handling::RecreatedIfChanged => true,
        Handling::RecreatedIfRefused => reaction == UpdateEffect::Refused,
        _ => false,
    }
}

/// The changed keys and fields that lead to an effect.
struct Causes {
    keys: BTreeSet<MetadataKey>,
    fields: Vec<String>,
}

impl Causes {
    fn is_empty(&self) -> bool {
        self.keys.is_empty() && self.fields.is_empty()
    }
}

/// All that a deploy changes in a running workload, by where it is and what becomes of it.
struct DeployChanges {
    of_pods: Causes,
    /// In the pods, and in the rest of the workload.
    anywhere: Causes,
    /// Those that the API server refuses.
    refused: Causes,
    /// Those on which server-side apply fails.
    conflicts: Causes,
}

impl DeployChanges {
    /// `reaction` is what a change to the pods' metadata does.
    fn of(
        live: &RunningWorkload<'_>,
        new: &Workload<'_>,
        reaction: UpdateEffect,
    ) -> Result<Self, Fault> {
        let mut pod_keys = live.key_changes(new, new.pods())?;
        // With no history to go by, what only a fixed template has is taken for the cluster's own.
        let evidence = if live.update.may_refuse() && !live.provenance()?.is_known() {
            Evidence::Certain
        } else {
            Evidence::Likely
        };
        let fields = live.field_changes(new, evidence)?;
        let mut own_keys = live.key_changes(new, slice::from_ref(&new.own))?;
        if live.is_record_changed(new) {
            let record = MetadataKey::new(Field::Annotations, k8s::keys::DECLARED);
            own_keys.changed.insert(record);
        }
        for key in &own_keys.changed {
            if k8s::own_key_reaches_pods(new, key.field, &key.name) {
                pod_keys.changed.insert(key.clone());
            }
        }

        let mut refused_keys = BTreeSet::from_iter(live.leaving_selector(new, &pod_keys.changed));
        for key in &pod_keys.changed {
            if reaction == UpdateEffect::Refused
                || update::is_fixed_key(&live.workload.resource, key.field, &key.name)
            {
                refused_keys.insert(key.clone());
            }
        }
        Ok(Self {
            refused: Causes {
                keys: refused_keys,
                fields: live.refused_fields(new, &fields, reaction)?,
            },
            anywhere: Causes {
                keys: &pod_keys.changed | &own_keys.changed,
                fields: [fields.of_pods.as_slice(), &fields.fixed, &fields.others].concat(),
            },
            conflicts: Causes {
                keys: &pod_keys.conflicts | &own_keys.conflicts,
                fields: fields.conflicts,
            },
            of_pods: Causes {
                keys: pod_keys.changed,
                fields: fields.of_pods,
            },
        })
    }
}

/// The effect of deploying `new` over `live`.
fn against_running(live: &RunningWorkload<'_>, new: &Workload<'_>) -> Result<Forecast, Fault> {
    let reaction = live.reaction_to(new)?;
    let changes = DeployChanges::of(live, new, reaction.effect)?;
    let mut forecast = match live.handling {
        Handling::Ignored | Handling::CreatedOnly => Forecast::no_effect(),
        Handling::CreatedAgain => Forecast::refused(RefusalReason::HookExists, changes.of_pods),
        Handling::Recreated => Forecast::caused_by(UpdateEffect::Replaced, changes.of_pods),
        Handling::RecreatedIfChanged if !changes.anywhere.is_empty() => {
            Forecast::caused_by(UpdateEffect::Replaced, changes.anywhere)
        }
        _ => of_update(live, new, changes, reaction.effect),
    };
    if live.handling == Handling::RecreatedIfRefused && forecast.effect == UpdateEffect::Refused {
        forecast.effect = UpdateEffect::Replaced;
    }
    forecast.replicas = reaction.replicas;
    forecast.tool = live.tool().name;
    Ok(forecast)
}

/// The effect if the tool updates the running object.
fn of_update(
    live: &RunningWorkload<'_>,
    new: &Workload<'_>,
    changes: DeployChanges,
    reaction: UpdateEffect,
) -> Forecast {
    if !changes.conflicts.is_empty() {
        Forecast::refused(RefusalReason::Conflict, changes.conflicts)
    } else if !changes.refused.is_empty() {
        Forecast::refused(RefusalReason::FixedFields, changes.refused)
    } else if live.refuses_whole_object(new) && !changes.anywhere.is_empty() {
        Forecast::refused(RefusalReason::WholeObject, changes.anywhere)
    } else if !changes.of_pods.is_empty() {
        Forecast::caused_by(reaction, changes.of_pods)
    } else {
        Forecast::no_effect()
    }
}
