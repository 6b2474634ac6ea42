//! Copies and moves keys from a workload's own metadata to its pods.

use super::key_choice::{KeyChoice, Transfer};
use super::key_search::KeySearch;
use super::markers::text_of;
use super::stamped::SkippedKey;
use super::subject::Subject;
use crate::config::{Config, OnConflict, Rule};
use crate::diagnostic::{Fault, Notice};
use crate::k8s::{Cause, Conflict, ConflictLog, Content, Draft, Field, Requester, kbld};
use crate::yaml::Problem;

pub struct Copier<'r> {
    config: &'r Config,
    /// The searches of each rule, by its index in the config.
    searches: Vec<Vec<KeySearch<'r>>>,
}

impl<'r> Copier<'r> {
    pub fn new(config: &'r Config) -> Self {
        Self {
            config,
            searches: config.rules.iter().map(KeySearch::all_of).collect(),
        }
    }

    pub fn by_markers(&self, subject: &mut Subject<'_>) -> Result<(), Fault> {
        if !subject.markers.is_marked() || !subject.workload.has_templates() {
            return Ok(());
        }
        let choice = KeyChoice::of_markers(&subject.markers, &subject.rules);
        let parcels = gather(
            &choice,
            subject.workload.own.drafts(),
            &mut subject.skipped_keys,
        );
        Ok(deliver_all(
            parcels,
            on_conflict_of(self.config, subject),
            subject,
        )?)
    }

    pub fn by_rule<'d>(
        &self,
        subject: &mut Subject<'d>,
        rule_index: usize,
        rule: &'d Rule,
    ) -> Result<(), Fault> {
        if !copies_anything(rule) || subject.workload.pods().is_empty() {
            return Ok(());
        }
        for search in &self.searches[rule_index] {
            search.look(&subject.markers, &subject.workload);
        }
        if !subject.workload.has_templates() {
            return Ok(());
        }
        let choice = KeyChoice::of_rule(rule, &subject.markers);
        let parcels = gather(
            &choice,
            subject.workload.own.drafts(),
            &mut subject.skipped_keys,
        );
        let on_conflict = rule.on_conflict.or(self.config.on_conflict);
        Ok(deliver_all(
            parcels,
            on_conflict.unwrap_or_default(),
            subject,
        )?)
    }

    /// Fails on the first conflict that `--on-conflict error` has logged. Call it after all rules.
    pub fn refuse_conflicts(&self, subject: &mut Subject<'_>) -> Result<(), Fault> {
        for pod in subject.workload.pods() {
            for draft in pod.drafts() {
                let ConflictLog::FirstRound(conflicts) = &draft.conflicts else {
                    continue;
                };
                for conflict in conflicts {
                    if !is_stated_as_written(draft, &conflict.key) {
                        return Err(conflict.problem.clone().into());
                    }
                }
            }
        }
        Ok(())
    }

    /// The warnings on patterns that matched no key in the whole run.
    pub fn unmatched_patterns(&self) -> Vec<Notice> {
        let mut notices = Vec::new();
        for (rule, searches) in self.config.rules.iter().zip(&self.searches) {
            notices.extend(searches.iter().filter_map(|search| search.complaint(rule)));
        }
        notices
    }
}

/// The policy for a copy that no single rule asks for: the run's, or else the last one that a rule states.
pub fn on_conflict_of(config: &Config, subject: &Subject<'_>) -> OnConflict {
    let mut rules = subject.rules.iter().rev();
    let of_rules = rules.find_map(|(_, rule)| rule.on_conflict);
    config.on_conflict.or(of_rules).unwrap_or_default()
}

fn copies_anything(rule: &Rule) -> bool {
    rule.kbld || !rule.copy.is_empty() || !rule.moves.is_empty() || !rule.copy_labels.is_empty()
}

/// Whether a rule states the value that the input has. An earlier run's `--annotate` may have left
/// that value, and it is no conflict, or podstamp would refuse its own output.
fn is_stated_as_written(draft: &Draft<'_>, key: &str) -> bool {
    match draft.written().get(key) {
        Some(old) => draft.is_stated(key) && old.text() == draft.text(key),
        None => false,
    }
}

/// One key on its way to the pods.
struct Parcel<'d> {
    field: Field,
    key: String,
    value: Content<'d>,
    cause: Cause,
    by: Requester<'d>,
    transfer: Transfer,
    /// `--if-absent` has just put the key on the workload.
    is_default: bool,
}

/// The keys of the workload's own maps that `choice` picks.
fn gather<'d>(
    choice: &KeyChoice<'_, 'd>,
    own_maps: [&Draft<'d>; 2],
    skipped_keys: &mut Vec<SkippedKey>,
) -> Vec<Parcel<'d>> {
    let mut parcels = Vec::new();
    for map in own_maps {
        for key in map.all_keys() {
            let Some((transfer, by)) = choice.pick(map.field, key) else {
                continue;
            };
            if map.is_hidden(key) && !map.has(key) {
                let reason = "it was carried over from an earlier release";
                skipped_keys.push(SkippedKey::new(key, reason));
                continue;
            }
            let Some((value, cause)) = map.to_copy(key) else {
                continue;
            };
            if let Content::Written(node) = value
                && kbld::is_empty_list(key, node)
            {
                let reason = "kbld resolved no image, so its value is null";
                skipped_keys.push(SkippedKey::new(key, reason));
                continue;
            }
            parcels.push(Parcel {
                field: map.field,
                key: key.to_owned(),
                value,
                cause,
                by,
                transfer,
                is_default: map.is_default(key),
            });
        }
    }
    parcels
}

fn deliver_all<'d>(
    parcels: Vec<Parcel<'d>>,
    on_conflict: OnConflict,
    subject: &mut Subject<'d>,
) -> Result<(), Problem> {
    for parcel in parcels {
        let text = match &parcel.value {
            Content::Written(node) => text_of(&parcel.key, *node, &mut subject.notices)?,
            Content::Text(text) => text,
        };
        let mut is_kept_out = false;
        for pod in subject.workload.chosen_pods_mut() {
            let delivery = deliver(&parcel, text, on_conflict, pod.draft_mut(parcel.field));
            is_kept_out |= delivery == Delivery::KeptOut;
        }
        if is_kept_out {
            let skipped = SkippedKey::new(&parcel.key, "the pod keeps its own value");
            subject.skipped_keys.push(skipped);
        } else if parcel.transfer == Transfer::Move {
            let source = &mut subject.workload.own.annotations;
            source.put(&parcel.key, None, Cause::Copied, parcel.by);
        }
    }
    Ok(())
}

#[derive(PartialEq, Eq)]
enum Delivery {
    Done,
    /// The pod keeps another value, so a move must leave the key on the workload.
    KeptOut,
}

/// `text` is that of the parcel's value.
fn deliver<'d>(
    parcel: &Parcel<'d>,
    text: &str,
    on_conflict: OnConflict,
    pod: &mut Draft<'d>,
) -> Delivery {
    let key = parcel.key.as_str();
    let differs = pod.text(key) != Some(text);
    if parcel.transfer == Transfer::Move {
        // The workload lacked the key only because an earlier move took its value to the pods.
        if parcel.is_default && pod.has_value(key) {
            return Delivery::Done;
        }
        // A move happens once. If it replaced a rule's value, the next run would put that value back.
        if differs && pod.is_stated(key) {
            return Delivery::KeptOut;
        }
    }
    if differs && pod.has(key) {
        match on_conflict {
            OnConflict::Overwrite => {}
            OnConflict::Keep => return Delivery::KeptOut,
            OnConflict::Error => return log_conflict(pod, key),
        }
    }
    pod.put(key, Some(parcel.value.clone()), parcel.cause, parcel.by);
    Delivery::Done
}

fn log_conflict(pod: &mut Draft<'_>, key: &str) -> Delivery {
    let mark = match pod.written().get(key) {
        Some(old) => old.mark(),
        None => pod.mark_of(key),
    };
    let noun = pod.field.singular();
    let ConflictLog::FirstRound(conflicts) = &mut pod.conflicts else {
        return Delivery::KeptOut;
    };
    let message = format!("the pod {noun} {key} differs from the workload's");
    let help = "make them equal, or choose --on-conflict overwrite or keep";
    conflicts.push(Conflict {
        key: key.to_owned(),
        problem: Problem::at(mark, message).help(help),
    });
    // Either the run fails, or a later rule states the pod's value, as if it had replaced the copy.
    Delivery::Done
}
