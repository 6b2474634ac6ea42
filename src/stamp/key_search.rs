//! Notices the patterns of a rule that find no key in the whole run.

use std::sync::atomic::{AtomicBool, Ordering};

use super::markers::{Kbld, Markers};
use crate::config::{KeyPattern, KeyPatterns, Rule};
use crate::diagnostic::{Notice, Topic};
use crate::k8s::{Field, Workload, kbld};

/// Follows one pattern of a rule through the run. One that finds no key is probably a typo.
pub struct Search<'r> {
    option: &'static str,
    field: Field,
    /// `None` for kbld's keys.
    pattern: Option<&'r KeyPattern>,
    opts_out: fn(&Markers) -> bool,
    was_offered: AtomicBool,
    has_found: AtomicBool,
}

impl<'r> Search<'r> {
    pub fn all_of(rule: &'r Rule) -> Vec<Self> {
        let new = |option, field, opts_out: fn(&Markers) -> bool, pattern| Self {
            option,
            field,
            pattern,
            opts_out,
            was_offered: false.into(),
            has_found: false.into(),
        };
        let each = |option, field, opts_out, values: &'r [KeyPatterns]| {
            values
                .iter()
                .flat_map(|patterns| &patterns.included)
                .map(move |one| new(option, field, opts_out, Some(one)))
        };
        let kbld = rule.kbld.then(|| {
            new(
                "kbld",
                Field::Annotations,
                |markers| markers.kbld == Some(Kbld::OptOut),
                None,
            )
        });
        kbld.into_iter()
            .chain(each(
                "copy",
                Field::Annotations,
                |markers| markers.copy.opts_out,
                &rule.copy,
            ))
            .chain(each(
                "move",
                Field::Annotations,
                |markers| markers.moves.opts_out,
                &rule.moves,
            ))
            .chain(each(
                "copyLabels",
                Field::Labels,
                |markers| markers.copy_labels.opts_out,
                &rule.copy_labels,
            ))
            .collect()
    }

    pub fn look(&self, markers: &Markers, workload: &Workload<'_>) {
        if self.has_found.load(Ordering::Relaxed) {
            return;
        }
        let mut keys = workload
            .everywhere()
            .flat_map(|template| template.draft(self.field).all_keys());
        let finds = keys.any(|key| {
            self.pattern
                .map_or_else(|| kbld::is_key(key), |pattern| pattern.picks(key))
        });
        self.has_found.fetch_or(finds, Ordering::Relaxed);
        self.was_offered
            .fetch_or(!(self.opts_out)(markers), Ordering::Relaxed);
    }

    pub fn complaint(&self, rule: &Rule) -> Option<Notice> {
        if self.has_found.load(Ordering::Relaxed) || !self.was_offered.load(Ordering::Relaxed) {
            return None;
        }
        let (option, noun) = (rule.source.option(self.option), self.field.singular());
        Some(Topic::NoMatch.warning(rule.source.problem(match self.pattern {
            None => format!("{option} finds no kbld.k14s.io annotation on any selected workload; does kbld run first?"),
            Some(pattern) => {
                let hint = if pattern.is_spared() { "; wildcards spare such keys, so name each in full" } else { "" };
                format!("{option} {} finds no {noun} on any selected workload or its pods{hint}", pattern.text)
            }
        })))
    }
}
