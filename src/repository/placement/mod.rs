//! Makes editing and then building give what building and then stamping would, or says cause it does not.

mod config_in_build;
mod decision;
mod judgement;
mod rendered;
mod withheld_keys;

use std::collections::BTreeSet;
use std::sync::Arc;

use self::decision::{Decider, Obstacle};
use self::judgement::{Judgement, KeyLocation, Want};
use self::rendered::{Rendered, RuleInDoubt};
use self::withheld_keys::{Reason, WithheldKeys};
use super::files::FileRole;
use super::index::RepositoryIndex;
use crate::diagnostic::{Fault, Topic};
use crate::k8s::{Cause, Field, Requester, Selector, Workload, group_of};
use crate::repository::kustomize::{DoubtCause, EffectAt, FieldEffect, Rendering, WorkloadInBuild};
use crate::stamp::Subject;
use crate::stamp::app::App;
use crate::stream::Address;
use crate::yaml::Problem;

pub struct Overlays<'r> {
    context: &'r RepositoryIndex<'r>,
    decider: Decider<'r>,
}

impl<'r> Overlays<'r> {
    pub fn new(context: &'r RepositoryIndex<'r>) -> Self {
        Self {
            context,
            decider: Decider::new(context),
        }
    }

    pub fn appearances(&self, address: Address) -> Vec<WorkloadInBuild> {
        self.decider.builds.workloads_at(address)
    }

    /// Replaces what the file asked for by itself with what its builds need of it.
    /// `fault` is what stamping the file by itself ran into, which counts only if a build does too.
    /// Returns the Keptn app whose request belongs in this file.
    pub fn guard<'d>(
        &'d self,
        subject: &mut Subject<'d>,
        layer: Address,
        fault: Option<Fault>,
    ) -> Result<Option<App>, Fault> {
        let release = self.context.files;
        let appearances = self.appearances(layer);
        let judgements: Vec<_> = appearances
            .iter()
            .map(|one| self.decider.judgement(one))
            .collect();
        let deployed = || {
            appearances
                .iter()
                .zip(&judgements)
                .filter(|(one, _)| one.build.superseded_by.is_none())
        };
        let slots: BTreeSet<_> = judgements
            .iter()
            .flat_map(|judgement| judgement.wants.keys())
            .collect();
        let (of_file, mut shortfalls) = (
            std::mem::take(&mut subject.notices),
            WithheldKeys::default(),
        );
        if let Some((one, cause)) =
            deployed().find_map(|(one, judgement)| Some((one, judgement.failure.as_ref()?)))
        {
            let fault =
                fault.or_else(|| self.context.config_objects.syntax_error().map(Fault::from));
            let message = format!(
                "it is left alone, since its build by {} cannot be stamped: {cause}",
                release.sources[one.build.input].name
            );
            subject.notices.extend(
                fault.map_or(Ok(Some(Topic::Overlay.warning(Problem::new(message)))), Err)?,
            );
        }
        self.write(&mut subject.workload, layer, &slots);
        keep_maps_that_patches_need(&mut subject.workload, &appearances, &judgements);

        // A workload is reported with its base, unless that is only context.
        let is_reported = |one: &WorkloadInBuild| {
            one.resource()
                .address()
                .is_some_and(|base| base == layer || !release.is_target(base.input))
        };
        let mut by_standing: Vec<_> = appearances
            .iter()
            .zip(&judgements)
            .filter(|(one, _)| is_reported(one))
            .collect();
        by_standing.sort_by_key(|(one, _)| one.build.superseded_by.is_some());
        for (appearance, _) in &by_standing {
            slots
                .iter()
                .for_each(|slot| self.explain(appearance, slot, layer, &mut shortfalls));
        }
        subject.skipped_keys = shortfalls.skipped_keys().collect();
        for (_, judgement) in deployed().filter(|(one, _)| one.resource().address() == Some(layer))
        {
            for notice in judgement
                .notices
                .iter()
                .filter(|notice| notice.key.as_ref().is_none_or(|key| !shortfalls.has(key)))
            {
                let placed = of_file
                    .iter()
                    .find(|own| own.problem.message == notice.problem.message);
                subject.notices.push(placed.unwrap_or(notice).clone());
            }
            subject.skipped_keys.extend(
                judgement
                    .skipped_keys
                    .iter()
                    .filter(|skipped| !shortfalls.has(&skipped.key))
                    .cloned(),
            );
        }
        subject.notices.extend(shortfalls.notices(release));

        // A Keptn request goes into the base's file, and so into all its builds.
        let mut apps = deployed()
            .filter(|(one, _)| one.resource().address() == Some(layer))
            .map(|(one, it)| (one.build.input, &it.app));
        let first = apps.next();
        let name = |app: &Option<App>| app.as_ref().map(|app| app.name.clone());
        let rival = first.and_then(|(_, own)| apps.find(|(_, other)| name(other) != name(own)));
        let namespace = subject.workload.resource.namespace.map(str::to_owned);
        let is_wanted = rival.is_none() && release.role(layer.input) != FileRole::Patch;
        let app = first
            .and_then(|(_, app)| app.clone())
            .filter(|_| is_wanted)
            .map(|app| App { namespace, ..app });
        if let Some(((one, _), (other, _))) = first.zip(rival) {
            let mut shortfalls = WithheldKeys::default();
            shortfalls.add(
                Reason::Disagreement,
                true,
                [one, other],
                "the Keptn request",
            );
            subject.notices.extend(shortfalls.notices(release));
        }
        Ok(app)
    }

    fn write<'d>(
        &'d self,
        workload: &mut Workload<'d>,
        layer: Address,
        slots: &BTreeSet<&KeyLocation>,
    ) {
        let is_patch = self.context.files.role(layer.input) == FileRole::Patch;
        for (site, draft) in workload.with_mirrors_mut().flat_map(|one| {
            [
                (&one.site, &mut one.annotations),
                (&one.site, &mut one.labels),
            ]
        }) {
            let (asked, field) = (draft.clone(), draft.field);
            let selector = site.selector().map(Selector::from_node).unwrap_or_default();
            draft.withdraw(|_| true);
            for slot in slots.iter().filter(|slot| {
                (&slot.site, slot.field) == (&site.identity, field)
                    && self.decider.has_place(layer, slot)
            }) {
                let (decision, key) = (self.decider.decide(layer, slot), &*slot.key);
                let own = asked
                    .request(key)
                    .map(|own| Want::of_file(own, asked.text(key)));
                let is_harmless = |own: &Want<'_>| {
                    decision.is_free
                        && !is_patch
                        && self.decider.obstacle_to(own, layer, slot).is_none()
                };
                // If the file's own selector needs the label too, that is an error, as it is in any file.
                let is_refused = matches!(decision.obstacle, Some(Obstacle::Selector(_)))
                    && selector.keys().any(|it| it == key);
                let Some(want) = decision
                    .write
                    .clone()
                    .or(own.filter(|own| is_refused || is_harmless(own)))
                else {
                    continue;
                };
                let old = draft
                    .written()
                    .get(key)
                    .filter(|old| !(is_patch && old.is_null()));
                match asked
                    .request(key)
                    .filter(|_| asked.text(key) == want.value.as_deref())
                {
                    // In a patch, `null` removes the key.
                    _ if want.value.is_none() && old.is_none() => {}
                    // A copy keeps its spelling.
                    Some(own) => draft.put(key, own.value.clone(), want.cause, want.by),
                    None => draft.put_text(key, want.value.as_deref(), want.cause, want.by),
                }
                draft.explain(key, want.covered);
            }
        }
    }

    fn explain(
        &self,
        appearance: &WorkloadInBuild,
        slot: &KeyLocation,
        layer: Address,
        shortfalls: &mut WithheldKeys,
    ) {
        let judgement = self.decider.judgement(appearance);
        let Some(outcome) = self.decider.outcome(appearance, slot) else {
            return;
        };
        let (want, member, key) = (judgement.wants.get(slot), appearance.resource(), &*slot.key);
        let built = judgement
            .built(member, slot)
            .map(|value| value.as_before().scalar().unwrap_or_default());
        let partial = appearance.doubt_if_partial(member).map(|blame| blame.by);
        let doubts = want
            .map(|want| &want.doubts)
            .filter(|doubts| !doubts.is_empty());
        let is_unknown = want.is_some()
            && outcome
                .value
                .as_ref()
                .is_some_and(|value| value.doubt().is_some());
        let is_right = outcome.text() == want.map_or(built, |want| want.value.as_deref())
            && doubts.is_none()
            && !is_unknown;
        let is_warning =
            !want.is_some_and(|want| want.is_only_lacking && doubts.is_some() && built.is_none());
        // Context is not reported on, but for what the patch at hand had to do with it.
        if member.address() != Some(layer) && self.decider.decide(layer, slot).obstacle.is_none() {
            return;
        }
        match (
            appearance.build.superseded_by,
            doubts
                .cloned()
                .map(Obstacle::Doubt)
                .or(outcome.obstacle.clone()),
        ) {
            (Some(by), _) if !is_right && !shortfalls.has(key) => {
                shortfalls.add(Reason::Superseded, false, [by], key)
            }
            (Some(_), _) => {}
            (None, Some(obstacle @ Obstacle::Reliance(_))) if is_right && !shortfalls.has(key) => {
                shortfalls.add_obstacle(&obstacle, false, key)
            }
            _ if is_right && outcome.text() != built && !member.opaque_steps.is_empty() => {
                shortfalls.add(
                    Reason::UnreadStep,
                    false,
                    member.opaque_steps.iter().map(|blame| blame.by),
                    key,
                )
            }
            _ if is_right => {}
            (None, Some(obstacle)) => shortfalls.add_obstacle(&obstacle, is_warning, key),
            (None, None) if outcome.by == layer.input && partial.is_some() => {
                shortfalls.add(Reason::Doubt(DoubtCause::Unseen), false, partial, key)
            }
            (None, None) => {
                let reason = match (
                    want.is_some_and(|want| want.value.is_none()),
                    outcome.text(),
                ) {
                    (true, _) => Reason::Kept,
                    (false, None) => Reason::Dropped,
                    (false, Some(_)) => Reason::Overridden,
                };
                let by = if outcome.by == layer.input {
                    appearance.build.input
                } else {
                    outcome.by
                };
                shortfalls.add(reason, false, [by], key);
            }
        }
    }

    /// The workloads that the named kustomizations build from files which this run may not edit.
    pub fn out_of_reach(&self) -> Vec<WorkloadInBuild> {
        let RepositoryIndex {
            files: release,
            config,
            ..
        } = *self.context;
        let is_closed = |input| !(release.is_target(input) && release.role(input).is_stamped());
        let mut all = self.decider.builds.of_targets_from(is_closed);
        all.retain(|one| {
            config.kinds.is_workload(
                group_of(one.resource().api_version()),
                one.resource().kind(),
            )
        });
        all
    }

    /// Whether the build will lack something that stamping it would surely give.
    pub fn falls_short(&self, appearance: &WorkloadInBuild) -> bool {
        let judgement = self.decider.judgement(appearance);
        let mut wants = judgement.wants.iter();
        wants.any(|(slot, want)| {
            let wanted = want
                .value
                .as_deref()
                .filter(|_| want.doubts.is_empty() || !want.is_derived());
            self.decider
                .outcome(appearance, slot)
                .is_some_and(|outcome| outcome.text() != wanted)
        })
    }

    /// The workload at `address` in each build that is deployed, as JSON, with the keys that the edits will change.
    pub fn results<'a>(
        &self,
        appearances: &'a [WorkloadInBuild],
        address: Address,
    ) -> Vec<Edited<'a>> {
        let own = appearances.iter().filter(|one| {
            one.build.superseded_by.is_none() && one.resource().address() == Some(address)
        });
        let slots: BTreeSet<_> = own
            .clone()
            .flat_map(|one| {
                self.decider
                    .judgement(one)
                    .wants
                    .keys()
                    .cloned()
                    .collect::<Vec<_>>()
            })
            .collect();
        let result = |appearance| {
            let text = |slot: &KeyLocation| {
                Some((
                    slot.clone(),
                    self.decider
                        .outcome(appearance, slot)?
                        .text()
                        .map(str::to_owned),
                ))
            };
            let rendered = Rendered::new(
                appearance,
                &appearance.resource().body,
                Rendering::AsBefore,
                RuleInDoubt::Applies,
            );
            Edited {
                appearance,
                rendered,
                keys: slots.iter().filter_map(text).collect(),
            }
        };
        own.map(result).collect()
    }
}

/// One workload of one build, once the files are edited.
pub struct Edited<'a> {
    pub appearance: &'a WorkloadInBuild,
    pub rendered: Rendered<'a>,
    keys: Vec<(KeyLocation, Option<String>)>,
}

impl Edited<'_> {
    /// Makes the changes to `workload`, which was opened from `rendered`.
    pub fn apply(&self, workload: &mut Workload<'_>) {
        for template in workload.with_mirrors_mut() {
            for (slot, text) in self
                .keys
                .iter()
                .filter(|(slot, _)| slot.site == template.site.identity)
                .collect::<Vec<_>>()
            {
                template.draft_mut(slot.field).put_text(
                    &slot.key,
                    text.as_deref(),
                    Cause::Stated,
                    Requester::Flag("inPlace"),
                );
            }
        }
    }
}

/// A JSON patch or a replacement fails if the map that it adds to has gone.
fn keep_maps_that_patches_need(
    workload: &mut Workload<'_>,
    appearances: &[WorkloadInBuild],
    judgements: &[Arc<Judgement<'_>>],
) {
    for template in workload.with_mirrors_mut() {
        let removes = |field| {
            template
                .draft(field)
                .differences()
                .any(|(.., request)| request.value.is_none())
        };
        let is_needed = |field: Field| {
            appearances
                .iter()
                .zip(judgements)
                .any(|(appearance, judgement)| {
                    let Some(map) = judgement.maps.get(&(template.site.identity.clone(), field))
                    else {
                        return false;
                    };
                    // A template's emptied `metadata` would go too.
                    let needed = &map[..map.len() - usize::from(!template.site.is_own())];
                    let mut effects = appearance
                        .resource()
                        .history
                        .iter()
                        .flat_map(|change| &change.effects);
                    effects.any(|EffectAt { path, effect }| {
                        matches!(effect, FieldEffect::Relies | FieldEffect::Reads)
                            && path.starts_with(needed)
                    })
                })
        };
        template.keeps_empty_maps = Field::BOTH
            .into_iter()
            .any(|field| removes(field) && is_needed(field));
    }
}
