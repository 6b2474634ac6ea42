//! Notices the patterns of a rule that find no key in the whole run.

use std::sync::atomic::{AtomicBool, Ordering};

use super::markers::{Kbld, Markers};
use crate::config::{KeyPattern, KeyPatterns, Rule};
use crate::diagnostic::{Notice, Topic};
use crate::k8s::{Field, Workload, kbld};

/// Follows one pattern of a rule through the run. A pattern that finds no key is probably a typo.
pub struct KeySearch<'r> {
    wanted: Wanted<'r>,
    /// The rule has selected a workload whose markers do not opt out.
    had_a_chance: AtomicBool,
    has_found: AtomicBool,
}

/// The option that asks for keys, with one of its patterns.
#[derive(Clone, Copy)]
enum Wanted<'r> {
    Kbld,
    Copy(&'r KeyPattern),
    Move(&'r KeyPattern),
    CopyLabels(&'r KeyPattern),
}

impl<'r> KeySearch<'r> {
    pub fn all_of(rule: &'r Rule) -> Vec<Self> {
        let mut wanted = Vec::new();
        if rule.kbld {
            wanted.push(Wanted::Kbld);
        }
        wanted.extend(included_patterns(&rule.copy).map(Wanted::Copy));
        wanted.extend(included_patterns(&rule.moves).map(Wanted::Move));
        wanted.extend(included_patterns(&rule.copy_labels).map(Wanted::CopyLabels));
        wanted.into_iter().map(Self::new).collect()
    }

    fn new(wanted: Wanted<'r>) -> Self {
        Self {
            wanted,
            had_a_chance: AtomicBool::new(false),
            has_found: AtomicBool::new(false),
        }
    }

    /// Looks for the keys on a workload that the rule has selected, and on its pods.
    pub fn look(&self, markers: &Markers, workload: &Workload<'_>) {
        if self.has_found.load(Ordering::Relaxed) {
            return;
        }
        for metadata in workload.own_and_templates() {
            let mut keys = metadata.draft(self.wanted.field()).all_keys();
            if keys.any(|key| self.wanted.picks(key)) {
                self.has_found.store(true, Ordering::Relaxed);
                return;
            }
        }
        if !self.wanted.is_declined_by(markers) {
            self.had_a_chance.store(true, Ordering::Relaxed);
        }
    }

    /// The warning to give at the end of the run, if the pattern has found nothing.
    pub fn complaint(&self, rule: &Rule) -> Option<Notice> {
        if self.has_found.load(Ordering::Relaxed) || !self.had_a_chance.load(Ordering::Relaxed) {
            return None;
        }
        let option = rule.source.option(self.wanted.option());
        let message = match self.wanted.pattern() {
            None => format!(
                "{option} finds no kbld.k14s.io annotation on any selected workload; does kbld run first?"
            ),
            Some(pattern) => {
                let noun = self.wanted.field().singular();
                let hint = if pattern.is_spared() {
                    "; wildcards spare such keys, so name each in full"
                } else {
                    ""
                };
                format!(
                    "{option} {} finds no {noun} on any selected workload or its pods{hint}",
                    pattern.text
                )
            }
        };
        Some(Topic::NoMatch.warning(rule.source.problem(message)))
    }
}

fn included_patterns(values: &[KeyPatterns]) -> impl Iterator<Item = &KeyPattern> {
    values.iter().flat_map(|patterns| &patterns.included)
}

impl<'r> Wanted<'r> {
    /// The option's key in a config.
    fn option(self) -> &'static str {
        match self {
            Self::Kbld => "kbld",
            Self::Copy(_) => "copy",
            Self::Move(_) => "move",
            Self::CopyLabels(_) => "copyLabels",
        }
    }

    fn field(self) -> Field {
        match self {
            Self::Kbld | Self::Copy(_) | Self::Move(_) => Field::Annotations,
            Self::CopyLabels(_) => Field::Labels,
        }
    }

    fn pattern(self) -> Option<&'r KeyPattern> {
        match self {
            Self::Kbld => None,
            Self::Copy(pattern) | Self::Move(pattern) | Self::CopyLabels(pattern) => Some(pattern),
        }
    }

    fn picks(self, key: &str) -> bool {
        match self.pattern() {
            Some(pattern) => pattern.picks(key),
            None => kbld::is_key(key),
        }
    }

    fn is_declined_by(self, markers: &Markers) -> bool {
        match self {
            Self::Kbld => markers.kbld == Some(Kbld::OptOut),
            Self::Copy(_) => markers.copy.opts_out,
            Self::Move(_) => markers.moves.opts_out,
            Self::CopyLabels(_) => markers.copy_labels.opts_out,
        }
    }
}
