//! Decides what one file gets, given what each of its builds wants.
//!
//! A workload in a build is made of layers: its base, and the patches that have files of their own.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::judgement::{Judgement, KeyLocation, Want};
use crate::k8s::{Cause, Field, MetadataPath, Requester, Selector, Workload};
use crate::repository::files::FileRole;
use crate::repository::index::RepositoryIndex;
use crate::repository::kustomize::{
    Builds, BuiltValue, Doubt, EffectAt, FieldEffect, PathSegment, WorkloadInBuild,
    WorkloadInBuildId,
};
use crate::stream::{Address, Memo};

/// Why a layer does not get what a build wants.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    Doubt(BTreeSet<Doubt>),
    /// The inputs of two builds.
    Disagreement(usize, usize),
    /// The input of a patch that sets the key for several workloads, which want different values.
    SharedPatch(usize),
    /// The input that relies on the key.
    Reliance(usize),
    /// The input of a build whose selector needs the label as it is.
    Selector(usize),
    /// Stamping a build would fail.
    Failure,
    /// The key is moved, and does not reach all the pods.
    NoArrival,
}

#[derive(Clone, Default)]
pub struct KeyDecision<'r> {
    pub write: Option<Want<'r>>,
    pub obstacle: Option<Obstacle>,
    /// Every build takes the key from a later layer or step.
    pub is_free: bool,
}

/// One layer or step, and what it does to one key.
struct Touch {
    layer: Option<Address>,
    by: usize,
    /// `None` if it leaves the key alone.
    value: Option<Option<BuiltValue>>,
    /// It replaces the whole map.
    is_whole: bool,
}

/// How one build comes by one key.
#[derive(Default)]
pub struct Trail {
    touches: Vec<Touch>,
    /// The last place of each layer.
    places: HashMap<Address, usize>,
    /// The place of the touch that has to hold the value.
    owner: usize,
    /// The first input that would break if the key changed, and the first that would if it were added.
    relied_on_by: Option<usize>,
    read_by: Option<usize>,
    selectors: Vec<(Arc<Selector>, usize)>,
}

/// By the resource, the identity of the site, and the field.
type OpenMaps = HashSet<(Address, String, Field)>;

pub struct Decider<'r> {
    context: &'r RepositoryIndex<'r>,
    pub builds: Builds<'r>,
    judgements: Memo<WorkloadInBuildId, Arc<Judgement<'r>>>,
    trails: Memo<(WorkloadInBuildId, KeyLocation), Option<Arc<Trail>>>,
    decisions: Memo<(Address, KeyLocation), KeyDecision<'r>>,
    /// The maps that each layer can take keys in.
    open_maps: Memo<usize, Arc<OpenMaps>>,
}

fn text_of(value: Option<&BuiltValue>) -> Option<&str> {
    value.map(|value| value.as_before().scalar().unwrap_or_default())
}

impl<'r> Decider<'r> {
    pub fn new(context: &'r RepositoryIndex<'r>) -> Self {
        let (judgements, trails, decisions, open_maps) = Default::default();
        let builds = Builds::new(context.kustomizations, context.files, &context.config.kinds);
        Self {
            context,
            builds,
            judgements,
            trails,
            decisions,
            open_maps,
        }
    }

    pub fn judgement(&self, appearance: &WorkloadInBuild) -> Arc<Judgement<'r>> {
        self.judgements.get(appearance.id(), || {
            Judgement::of(appearance, self.context).into()
        })
    }

    /// Whether the file of `layer` has a place for `slot`. That does not depend on whether this run may edit it.
    pub fn has_place(&self, layer: Address, slot: &KeyLocation) -> bool {
        let RepositoryIndex {
            files: release,
            config,
            ..
        } = *self.context;
        let maps = self.open_maps.get(layer.input, || {
            let (is_patch, mut maps) =
                (release.role(layer.input) == FileRole::Patch, HashSet::new());
            for found in release
                .resources_of(layer.input, |_, _| true)
                .into_iter()
                .filter(|found| !found.resource.is_encrypted)
            {
                let Ok(workload) = Workload::of(&found.resource, &config.kinds) else {
                    continue;
                };
                for (site, field) in workload
                    .with_mirrors()
                    .flat_map(|one| Field::BOTH.map(|field| (&one.site, field)))
                {
                    maps.extend(
                        (!is_patch || merges_into(site, field))
                            .then(|| (found.address(), site.identity.clone(), field)),
                    );
                }
            }
            maps.into()
        });
        maps.contains(&(layer, slot.site.clone(), slot.field))
    }

    fn may_edit(&self, layer: Address, slot: &KeyLocation) -> bool {
        let release = self.context.files;
        release.is_target(layer.input)
            && release.role(layer.input).is_stamped()
            && self.has_place(layer, slot)
    }

    /// `None` if the build lacks the site.
    fn trail(&self, appearance: &WorkloadInBuild, slot: &KeyLocation) -> Option<Arc<Trail>> {
        self.trails.get((appearance.id(), slot.clone()), || {
            let judgement = self.judgement(appearance);
            let mut trail = follow(appearance, &judgement.path_of(slot)?)?;
            // A patch that brings the marker, or the value to copy, gets the key too.
            let sources = judgement
                .wants
                .get(slot)
                .filter(|_| trail.owner == 0)
                .into_iter()
                .flat_map(|want| {
                    let marker = if let Requester::Marker(marker) = want.by {
                        Some((Field::Annotations, marker))
                    } else {
                        None
                    };
                    (want.cause == Cause::Copied)
                        .then_some((slot.field, &*slot.key))
                        .into_iter()
                        .chain(marker)
                });
            let bringers = sources.filter_map(|(field, key)| {
                let source = follow(
                    appearance,
                    &PathSegment::path(&["metadata", field.key(), key]),
                )?;
                source.touches[source.owner]
                    .layer
                    .filter(|&layer| self.has_place(layer, slot))
            });
            trail.owner = bringers
                .map(|layer| trail.places[&layer])
                .max()
                .unwrap_or(trail.owner);
            Some(trail.into())
        })
    }

    pub fn decide(&self, layer: Address, slot: &KeyLocation) -> KeyDecision<'r> {
        self.decisions.get((layer, slot.clone()), || {
            let mut decision = self.reconcile(layer, slot);
            let obstacle = decision
                .write
                .as_ref()
                .and_then(|want| self.obstacle_to(want, layer, slot));
            if obstacle.is_some() {
                (decision.write, decision.obstacle) = (None, obstacle);
            }
            decision
        })
    }

    fn reconcile(&self, layer: Address, slot: &KeyLocation) -> KeyDecision<'r> {
        // The results that builds need, each with the first such build, and the want that this layer has to serve.
        let (mut results, mut served, mut doubts) = (
            Vec::<(Option<String>, &WorkloadInBuild)>::new(),
            None::<Want<'r>>,
            BTreeSet::new(),
        );
        let (mut stale, mut selecting, mut is_selected, mut is_free) = (None, None, false, true);
        let appearances = self.builds.workloads_at(layer);
        for appearance in appearances
            .iter()
            .filter(|one| one.build.superseded_by.is_none())
        {
            let judgement = self.judgement(appearance);
            if judgement.failure.is_some() {
                return KeyDecision {
                    obstacle: Some(Obstacle::Failure),
                    ..KeyDecision::default()
                };
            }
            let Some(trail) = self.trail(appearance, slot) else {
                continue;
            };
            let (want, place) = (judgement.wants.get(slot), trail.places[&layer]);
            let holds_key = matches!(trail.touches[place].value, Some(Some(_)));
            // A removal, or a stamp that is false, must leave every layer, or an earlier value would show.
            let binds_all = want.is_some_and(|want| {
                want.value.is_none() || want.is_derived() && !want.doubts.is_empty()
            });
            // Where each later layer gives the key up, the base's value shows.
            let gives_up = |touch: &Touch| {
                let decision = touch
                    .layer
                    .filter(|&it| !touch.is_whole && self.may_edit(it, slot))
                    .map(|it| self.decide(it, slot));
                decision
                    .and_then(|decision| decision.write)
                    .is_some_and(|want| want.value.is_none())
            };
            let mut later = trail.touches[1..]
                .iter()
                .filter(|touch| touch.value.is_some())
                .peekable();
            let is_uncovered =
                place == 0 && !binds_all && later.peek().is_some() && later.all(gives_up);
            let serves =
                place == trail.owner || is_uncovered || binds_all && (holds_key || place == 0);
            if !serves && place < trail.owner {
                continue;
            }
            is_free = false;
            is_selected |= want.is_some_and(|want| want.meets_selector.is_some());
            stale = stale.or(want
                .filter(|want| serves && holds_key && want.is_derived())
                .cloned());
            served = served.or(want.filter(|_| serves).cloned());
            doubts.extend(want.iter().flat_map(|want| &want.doubts));
            let result = want.map_or_else(
                || text_of(judgement.built(appearance.resource(), slot)).map(str::to_owned),
                |want| want.value.clone(),
            );
            if results.len() < 2 && results.iter().all(|(known, _)| *known != result) {
                results.push((result, appearance));
            }
            let breaks = want.is_some_and(|want| serves && want.meets_selector == Some(false));
            selecting = selecting.or(breaks.then_some(appearance.build.input));
        }
        let obstacle = match &results[..] {
            _ if served.is_none() => None,
            _ if !doubts.is_empty() => Some(Obstacle::Doubt(doubts)),
            [(_, one), (_, other)] if one.resource().address() != other.resource().address() => {
                Some(Obstacle::SharedPatch(layer.input))
            }
            [(_, one), (_, other)] => Some(Obstacle::Disagreement(
                one.distinguishing_input(other),
                other.distinguishing_input(one),
            )),
            _ => selecting.map(Obstacle::Selector),
        };
        let removal = stale.filter(|_| !is_selected).map(|want| want.as_removal());
        KeyDecision {
            write: if obstacle.is_some() { removal } else { served },
            obstacle,
            is_free,
        }
    }

    /// What would break, or be lost, if `layer` got `want`.
    pub fn obstacle_to(
        &self,
        want: &Want<'_>,
        layer: Address,
        slot: &KeyLocation,
    ) -> Option<Obstacle> {
        let new = want.value.as_deref();
        for appearance in self.builds.workloads_at(layer) {
            let Some(trail) = self.trail(&appearance, slot) else {
                continue;
            };
            let old = trail.touches[trail.places[&layer]]
                .value
                .as_ref()
                .and_then(|value| text_of(value.as_ref()));
            if old == new {
                continue;
            }
            let meets = |selector: &Selector, value| {
                selector.failing_keys(|_| value).all(|key| key != slot.key)
            };
            let flipped = trail
                .selectors
                .iter()
                .find(|(selector, _)| meets(selector, old) != meets(selector, new));
            if let Some(by) = trail
                .relied_on_by
                .filter(|_| old.is_some())
                .or(trail.read_by)
                .or(flipped.map(|(_, by)| *by))
            {
                return Some(Obstacle::Reliance(by));
            }
            let judgement = self.judgement(&appearance);
            let mut copies = judgement.wants.iter().filter(|(copy, _)| {
                copy.site != slot.site && (copy.field, &copy.key) == (slot.field, &slot.key)
            });
            let is_move = new.is_none()
                && want.cause == Cause::Copied
                && appearance.build.superseded_by.is_none();
            if is_move
                && copies.any(|(copy, want)| {
                    self.outcome(&appearance, copy)
                        .is_some_and(|it| text_of(it.value.as_ref()) != want.value.as_deref())
                })
            {
                return Some(Obstacle::NoArrival);
            }
        }
        None
    }

    /// What the build will have once the files are edited.
    pub fn outcome(
        &self,
        appearance: &WorkloadInBuild,
        slot: &KeyLocation,
    ) -> Option<KeyAfterEdit> {
        let trail = self.trail(appearance, slot)?;
        let mut outcome = KeyAfterEdit {
            value: None,
            by: trail.touches[0].by,
            obstacle: None,
        };
        for touch in &trail.touches {
            let decision = touch
                .layer
                .filter(|&layer| self.may_edit(layer, slot))
                .map(|layer| self.decide(layer, slot));
            let KeyDecision {
                write, obstacle, ..
            } = decision.unwrap_or_default();
            outcome.obstacle = obstacle.or(outcome.obstacle);
            let value = match write.map(|want| want.value) {
                Some(Some(text)) => Some(Some(text.as_str().into())),
                Some(None) if matches!(touch.value, Some(Some(_))) => {
                    touch.is_whole.then_some(None)
                }
                _ => touch.value.clone(),
            };
            if let Some(value) = value {
                (outcome.value, outcome.by) = (value, touch.by);
            }
        }
        Some(outcome)
    }
}

pub struct KeyAfterEdit {
    pub value: Option<BuiltValue>,
    /// The input that has the last word.
    pub by: usize,
    pub obstacle: Option<Obstacle>,
}

impl KeyAfterEdit {
    pub fn text(&self) -> Option<&str> {
        text_of(self.value.as_ref())
    }
}

/// Follows the key at `path` through the history of a member.
fn follow(appearance: &WorkloadInBuild, path: &[PathSegment]) -> Option<Trail> {
    let (member, mut trail) = (appearance.resource(), Trail::default());
    let base = member.address()?;
    trail.touches.push(Touch {
        layer: Some(base),
        by: base.input,
        value: Some(member.written.at(path).cloned()),
        is_whole: true,
    });
    for change in &member.history {
        let mut touch = Touch {
            layer: change.patch,
            by: change
                .patch
                .map_or(change.by, |Address { input, .. }| input),
            value: None,
            is_whole: false,
        };
        for EffectAt { path: at, effect } in &change.effects {
            if !path.starts_with(at) {
                continue;
            }
            let rest = &path[at.len()..];
            match effect {
                FieldEffect::Puts(value) => {
                    touch.value = Some(value.as_ref().and_then(|value| value.at(rest)).cloned());
                    touch.is_whole |= !rest.is_empty();
                }
                FieldEffect::Relies if rest.is_empty() => {
                    _ = trail.relied_on_by.get_or_insert(change.by)
                }
                FieldEffect::Reads => _ = trail.read_by.get_or_insert(change.by),
                FieldEffect::Selects(selector) => {
                    trail.selectors.push((selector.clone(), change.by))
                }
                FieldEffect::Relies | FieldEffect::Alters => {}
            }
        }
        trail
            .touches
            .extend((touch.layer.is_some() || touch.value.is_some()).then_some(touch));
    }
    trail.places = trail
        .touches
        .iter()
        .enumerate()
        .filter_map(|(place, touch)| Some((touch.layer?, place)))
        .collect();
    trail.owner = trail
        .touches
        .iter()
        .rposition(|touch| touch.value.is_some())?;
    Some(trail)
}

/// Whether a patch has a pod template at `site`, and deletes neither that nor its map of `field`.
fn merges_into(site: &MetadataPath<'_>, field: Field) -> bool {
    let map = site
        .holder()
        .zip(site.key(field))
        .and_then(|(holder, key)| holder.get(key));
    let nulls_holder = site.holder().is_none() && site.nearest().get("metadata").is_some();
    let deletes = site
        .trail()
        .iter()
        .chain(&map)
        .any(|node| node.is_null() || node.find_text(&["$patch"]) == Some("delete"));
    site.holder().or(site.pod_spec()).is_some() && !deletes && !nulls_holder
}
