//! Copies and moves keys from a workload's own metadata to its pods.

use std::slice;

use super::key_search::KeySearch;
use super::markers::{self, Kbld, text_of};
use super::stamped::SkippedKey;
use super::subject::Subject;
use crate::config::{Config, KeyPatterns, OnConflict, Rule};
use crate::diagnostic::{Fault, Notice};
use crate::k8s::{Cause, Conflict, ConflictLog, Content, Field, Requester, Workload, kbld, keys};
use crate::yaml::Problem;

fn is_used_by(rule: &Rule) -> bool {
    rule.kbld || !(rule.copy.is_empty() && rule.moves.is_empty() && rule.copy_labels.is_empty())
}

pub struct Copier<'r> {
    config: &'r Config,
    /// For each rule.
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
        let Subject {
            workload,
            markers,
            rules,
            notices,
            skipped_keys,
            ..
        } = subject;
        if markers.first.is_none() {
            return Ok(());
        }
        let of_rules = rules.iter().rev().find_map(|(_, rule)| rule.on_conflict);
        let choice = Choice {
            origins: [
                keys::KBLD_MARKER,
                markers::COPY,
                markers::MOVE,
                markers::COPY_LABELS,
            ]
            .map(Requester::Marker),
            kbld: markers.kbld,
            copy: Picker::of_marker(&markers.copy, rules, |rule| &rule.copy),
            moves: Picker::of_marker(&markers.moves, rules, |rule| &rule.moves),
            copy_labels: Picker::of_marker(&markers.copy_labels, rules, |rule| &rule.copy_labels),
            on_conflict: self.config.on_conflict.or(of_rules).unwrap_or_default(),
        };
        Ok(choice.apply(workload, notices, skipped_keys)?)
    }

    pub fn by_rule<'d>(
        &self,
        subject: &mut Subject<'d>,
        index: usize,
        rule: &'d Rule,
    ) -> Result<(), Fault> {
        let Subject {
            workload,
            markers,
            notices,
            skipped_keys,
            ..
        } = subject;
        if !is_used_by(rule) || workload.pods().is_empty() {
            return Ok(());
        }
        self.searches[index]
            .iter()
            .for_each(|search| search.look(markers, workload));
        let choice = Choice {
            origins: ["kbld", "copy", "move", "copyLabels"]
                .map(|key| rule.source.origin(key, None)),
            kbld: (rule.kbld && markers.kbld.is_none()).then_some(Kbld::Copy),
            copy: Picker::of_flag(&rule.copy, &markers.copy),
            moves: Picker::of_flag(&rule.moves, &markers.moves),
            copy_labels: Picker::of_flag(&rule.copy_labels, &markers.copy_labels),
            on_conflict: rule
                .on_conflict
                .or(self.config.on_conflict)
                .unwrap_or_default(),
        };
        Ok(choice.apply(workload, notices, skipped_keys)?)
    }

    /// The value that an earlier run's `--annotate` left is no conflict, or its output would be refused.
    pub fn refuse_conflicts(&self, subject: &mut Subject<'_>) -> Result<(), Fault> {
        for draft in subject
            .workload
            .pods()
            .iter()
            .flat_map(|pod| [&pod.annotations, &pod.labels])
        {
            let is_settled = |key: &str| {
                draft.is_stated(key)
                    && draft
                        .written()
                        .get(key)
                        .is_some_and(|old| old.text() == draft.text(key))
            };
            if let ConflictLog::FirstRound(conflicts) = &draft.conflicts
                && let Some(conflict) = conflicts.iter().find(|conflict| !is_settled(&conflict.key))
            {
                return Err(conflict.problem.clone().into());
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

/// The keys that one of copy, move and copy-labels picks.
struct Picker<'a> {
    picking: &'a [KeyPatterns],
    /// A marker's exclusions bind the flags, and the flags' bind the marker.
    excluding: Vec<&'a KeyPatterns>,
}

impl<'a> Picker<'a> {
    fn of_marker(
        marker: &'a KeyPatterns,
        rules: &[(usize, &'a Rule)],
        flag: fn(&Rule) -> &[KeyPatterns],
    ) -> Self {
        let excluding = rules
            .iter()
            .flat_map(|(_, rule)| flag(rule))
            .chain([marker])
            .collect();
        Self {
            picking: slice::from_ref(marker),
            excluding,
        }
    }

    fn of_flag(flag: &'a [KeyPatterns], marker: &'a KeyPatterns) -> Self {
        Self {
            picking: if marker.opts_out { &[] } else { flag },
            excluding: flag.iter().chain([marker]).collect(),
        }
    }

    fn picks(&self, key: &str) -> bool {
        self.picking.iter().any(|patterns| patterns.picks(key))
            && !self.excluding.iter().any(|patterns| patterns.excludes(key))
    }
}

/// What the markers, or one rule, send to the pods.
struct Choice<'a, 'd> {
    /// Those of the next four fields.
    origins: [Requester<'d>; 4],
    kbld: Option<Kbld>,
    copy: Picker<'a>,
    moves: Picker<'a>,
    copy_labels: Picker<'a>,
    on_conflict: OnConflict,
}

/// One key on its way to the pods.
struct Transfer<'d> {
    field: Field,
    key: String,
    value: Content<'d>,
    cause: Cause,
    by: Requester<'d>,
    moves: bool,
    /// `--if-absent` has just put it on the workload.
    is_default: bool,
}

impl<'d> Choice<'_, 'd> {
    fn apply(
        &self,
        workload: &mut Workload<'d>,
        notices: &mut Vec<Notice>,
        skipped: &mut Vec<SkippedKey>,
    ) -> Result<(), Problem> {
        if !workload.has_templates() {
            return Ok(());
        }
        let mut transfers = Vec::new();
        for field in Field::BOTH {
            let own = workload.own.draft(field);
            for key in own.all_keys() {
                let Some((moves, by)) = self.moves_or_copies(field, key) else {
                    continue;
                };
                match own.to_copy(key) {
                    _ if own.is_hidden(key) && !own.has(key) => skipped.push(SkippedKey::new(
                        key,
                        "it was carried over from an earlier release",
                    )),
                    Some((Content::Written(value), _)) if kbld::is_empty_list(key, value) => {
                        skipped.push(SkippedKey::new(
                            key,
                            "kbld resolved no image, so its value is null",
                        ))
                    }
                    Some((value, cause)) => {
                        let is_default = matches!(cause, Cause::Derived(_)) && !own.is_stated(key);
                        transfers.push(Transfer {
                            field,
                            key: key.to_owned(),
                            value,
                            cause,
                            by,
                            moves,
                            is_default,
                        })
                    }
                    None => {}
                }
            }
        }
        for transfer in transfers {
            let text = match &transfer.value {
                Content::Written(value) => text_of(&transfer.key, *value, notices)?,
                Content::Text(text) => text,
            };
            if !self.deliver(&transfer, text, workload) {
                skipped.push(SkippedKey::new(
                    &transfer.key,
                    "the pod keeps its own value",
                ));
            } else if transfer.moves {
                workload
                    .own
                    .annotations
                    .put(&transfer.key, None, Cause::Copied, transfer.by);
            }
        }
        Ok(())
    }

    /// Whether the key is moved rather than copied, and at whose request.
    fn moves_or_copies(&self, field: Field, key: &str) -> Option<(bool, Requester<'d>)> {
        let [of_kbld, of_copy, of_move, of_labels] = self.origins;
        let by_kbld = |wanted| self.kbld == Some(wanted) && kbld::is_key(key);
        match field {
            Field::Labels => self.copy_labels.picks(key).then_some((false, of_labels)),
            Field::Annotations if by_kbld(Kbld::Move) => Some((true, of_kbld)),
            Field::Annotations if self.moves.picks(key) => Some((true, of_move)),
            Field::Annotations if by_kbld(Kbld::Copy) => Some((false, of_kbld)),
            Field::Annotations => self.copy.picks(key).then_some((false, of_copy)),
        }
    }

    /// Whether the value reached every pod.
    fn deliver(&self, transfer: &Transfer<'d>, text: &str, workload: &mut Workload<'d>) -> bool {
        let &Transfer {
            field,
            ref key,
            ref value,
            cause,
            by,
            moves,
            is_default,
        } = transfer;
        let key = key.as_str();
        let mut arrived = true;
        for pod in workload.chosen_pods_mut() {
            let draft = pod.draft_mut(field);
            let differs = draft.text(key) != Some(text);
            // A move happens once, so the next run would undo its win over an earlier rule's value.
            let yields = moves && draft.is_stated(key);
            match self.on_conflict {
                // The workload lacks the key only because an earlier move took its value to the pods.
                _ if moves && is_default && draft.has_value(key) => {}
                _ if differs && yields => arrived = false,
                OnConflict::Keep if differs && draft.has(key) => arrived = false,
                OnConflict::Error if differs && draft.has(key) => {
                    let mark = draft
                        .written()
                        .get(key)
                        .map_or(draft.mark_of(key), |old| old.mark());
                    let message = format!(
                        "the pod {} {key} differs from the workload's",
                        field.singular()
                    );
                    let help = "make them equal, or choose --on-conflict overwrite or keep";
                    match &mut draft.conflicts {
                        ConflictLog::FirstRound(conflicts) => conflicts.push(Conflict {
                            key: key.to_owned(),
                            problem: Problem::at(mark, message).help(help),
                        }),
                        ConflictLog::LaterRound => arrived = false,
                    }
                }
                _ => draft.put(key, Some(value.clone()), cause, by),
            }
        }
        arrived
    }
}
