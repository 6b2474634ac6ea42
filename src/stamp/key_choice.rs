//! Which of a workload's own keys its markers, or one rule, send to the pods.

use std::slice;

use super::markers::{self, Kbld, Markers};
use crate::config::{KeyPatterns, Rule};
use crate::k8s::{Field, Requester, kbld, keys};

pub struct KeyChoice<'a, 'd> {
    kbld: Option<Kbld>,
    kbld_requester: Requester<'d>,
    copy: Picker<'a, 'd>,
    moves: Picker<'a, 'd>,
    copy_labels: Picker<'a, 'd>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    Copy,
    Move,
}

impl<'a, 'd> KeyChoice<'a, 'd> {
    /// `rules` are those that select the workload. Only their exclusions count here.
    pub fn of_markers(markers: &'a Markers, rules: &[(usize, &'a Rule)]) -> Self {
        let picker = |key, marker: &'a KeyPatterns, flag: fn(&Rule) -> &[KeyPatterns]| {
            let flags = rules.iter().flat_map(|(_, rule)| flag(rule));
            Picker {
                picking: slice::from_ref(marker),
                excluding: flags.chain([marker]).collect(),
                requester: Requester::Marker(key),
            }
        };
        Self {
            kbld: markers.kbld,
            kbld_requester: Requester::Marker(keys::KBLD_MARKER),
            copy: picker(markers::COPY, &markers.copy, |rule| &rule.copy),
            moves: picker(markers::MOVE, &markers.moves, |rule| &rule.moves),
            copy_labels: picker(markers::COPY_LABELS, &markers.copy_labels, |rule| {
                &rule.copy_labels
            }),
        }
    }

    /// Only the exclusions and the opt-outs of `markers` count here.
    pub fn of_rule(rule: &'d Rule, markers: &'a Markers) -> Self
    where
        'd: 'a,
    {
        let picker = |option, flag: &'a [KeyPatterns], marker: &'a KeyPatterns| Picker {
            picking: if marker.opts_out { &[] } else { flag },
            excluding: flag.iter().chain([marker]).collect(),
            requester: rule.source.origin(option, None),
        };
        // kbld's marker overrides the flag, whatever its value.
        let copies_kbld_keys = rule.kbld && markers.kbld.is_none();
        Self {
            kbld: copies_kbld_keys.then_some(Kbld::Copy),
            kbld_requester: rule.source.origin("kbld", None),
            copy: picker("copy", &rule.copy, &markers.copy),
            moves: picker("move", &rule.moves, &markers.moves),
            copy_labels: picker("copyLabels", &rule.copy_labels, &markers.copy_labels),
        }
    }

    /// What happens to `key`, and at whose request. A move wins over a copy.
    pub fn pick(&self, field: Field, key: &str) -> Option<(Transfer, Requester<'d>)> {
        if field == Field::Labels {
            let is_picked = self.copy_labels.picks(key);
            return is_picked.then_some((Transfer::Copy, self.copy_labels.requester));
        }
        if self.kbld == Some(Kbld::Move) && kbld::is_key(key) {
            Some((Transfer::Move, self.kbld_requester))
        } else if self.moves.picks(key) {
            Some((Transfer::Move, self.moves.requester))
        } else if self.kbld == Some(Kbld::Copy) && kbld::is_key(key) {
            Some((Transfer::Copy, self.kbld_requester))
        } else if self.copy.picks(key) {
            Some((Transfer::Copy, self.copy.requester))
        } else {
            None
        }
    }
}

/// The keys that one of copy, move and copy-labels picks.
struct Picker<'a, 'd> {
    picking: &'a [KeyPatterns],
    /// A `!key` in a marker also binds the flag of that name, and the other way round.
    excluding: Vec<&'a KeyPatterns>,
    requester: Requester<'d>,
}

impl Picker<'_, '_> {
    fn picks(&self, key: &str) -> bool {
        self.picking.iter().any(|patterns| patterns.picks(key))
            && !self.excluding.iter().any(|patterns| patterns.excludes(key))
    }
}
