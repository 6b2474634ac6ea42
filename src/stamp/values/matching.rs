//! Decides which workloads get each entry of a rule's values.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::components::{Candidate, Components, fold};
use super::entries::{Entry, EntryId, RuleEntries};
use crate::config::Setting;
use crate::diagnostic::{Diagnostic, Topic};
use crate::input::Address;
use crate::yaml::Problem;

/// The entries that each workload gets, sorted.
pub type EntriesByWorkload = HashMap<Address, Vec<EntryId>>;

pub fn match_entries(
    entries: &RuleEntries,
    components: &Components<'_>,
    messages: &mut Vec<Diagnostic>,
) -> Result<EntriesByWorkload, Diagnostic> {
    let matcher = Matcher {
        entries,
        components,
    };
    let mut by_workload = EntriesByWorkload::new();
    for ids in group_by_path(entries) {
        let mut complaints = Vec::new();
        let named = matcher.workloads_named_by(entries.get(ids[0]), &mut complaints)?;
        // A path that the chart knows is no typo, though it may name no workload.
        if !matcher.are_applied_by_chart(&ids) {
            messages.append(&mut complaints);
        }
        for id in ids {
            let entry = entries.get(id);
            for workload in matcher.narrow_to_charts_choice(entry, &named, messages) {
                if !is_rendered_by_tpl(entry, workload) {
                    by_workload.entry(workload.address).or_default().push(id);
                }
            }
        }
    }
    for ids in by_workload.values_mut() {
        ids.sort_unstable();
    }
    Ok(by_workload)
}

/// The entries of `--set` are kept apart from those of files, since a bad path is an error only there.
fn group_by_path(entries: &RuleEntries) -> impl Iterator<Item = Vec<EntryId>> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for id in entries.ids() {
        let entry = entries.get(id);
        let group = (entry.is_from_file(), &entry.value.path);
        groups.entry(group).or_default().push(id);
    }
    groups.into_values()
}

/// A chart that has put such a key on the pods has run `tpl` on its value, and its result is the right one.
fn is_rendered_by_tpl(entry: &Entry, workload: &Candidate<'_>) -> bool {
    entry.is_from_file() && entry.value.is_for_helm_too() && workload.has_rendered(&entry.value)
}

struct Matcher<'a, 'r> {
    entries: &'a RuleEntries,
    components: &'a Components<'r>,
}

impl<'a, 'r> Matcher<'a, 'r> {
    /// In `redis.master.podLabels`, `master` is the component, and `redis` an owner that narrows it.
    fn workloads_named_by(
        &self,
        entry: &Entry,
        complaints: &mut Vec<Diagnostic>,
    ) -> Result<Vec<&'a Candidate<'r>>, Diagnostic> {
        let all = self.components.all.iter();
        let workloads: Vec<_> = match entry.value.path.last() {
            None => all.filter(|workload| !workload.in_subchart).collect(),
            Some(_) if entry.is_global() => all.collect(),
            Some(component) => self.components.find(component),
        };
        if workloads.is_empty() {
            let message = format!("{} matches no workload", self.entries.map_name(entry));
            let problem = Problem::new(message).help(&self.components.help);
            if !entry.is_from_file() {
                return Err(problem.into());
            }
            complaints.push(self.entries.locate(entry, Topic::NoMatch.warning(problem)));
            return Ok(workloads);
        }
        match entry.value.path.as_slice() {
            [] | [_] => Ok(workloads),
            [owners @ .., _component] => {
                Ok(self.narrow_to_owners(entry, owners, workloads, complaints))
            }
        }
    }

    fn narrow_to_owners(
        &self,
        entry: &Entry,
        owners: &[String],
        workloads: Vec<&'a Candidate<'r>>,
        complaints: &mut Vec<Diagnostic>,
    ) -> Vec<&'a Candidate<'r>> {
        let folded_owners: Vec<_> = owners.iter().map(|owner| fold(owner)).collect();
        let mut owned = workloads.clone();
        owned.retain(|workload| folded_owners.iter().any(|owner| workload.belongs_to(owner)));
        if !owned.is_empty() {
            return owned;
        }
        let outcome = if entry.is_from_file() {
            "it is not applied"
        } else {
            "it applies to all of them"
        };
        let message = format!(
            "{}: no workload of that component belongs to {}, so {outcome}",
            self.entries.map_name(entry),
            owners.join(" or ")
        );
        let warning = Topic::UnknownOwner.warning(Problem::new(message));
        complaints.push(self.entries.locate(entry, warning));
        if entry.is_from_file() {
            Vec::new()
        } else {
            workloads
        }
    }

    /// Whether the chart has put each of these entries on some pods. Removals do not count.
    fn are_applied_by_chart(&self, ids: &[EntryId]) -> bool {
        let mut is_any_applied = false;
        for &id in ids {
            let entry = self.entries.get(id);
            if entry.value.setting == Setting::Remove {
                continue;
            }
            if !entry.is_from_file() || self.components.rendered_with(&entry.value).is_none() {
                return false;
            }
            is_any_applied = true;
        }
        is_any_applied
    }

    /// If the chart has put `entry` on some of the `named` workloads, it left the others out on purpose.
    fn narrow_to_charts_choice(
        &self,
        entry: &Entry,
        named: &[&'a Candidate<'r>],
        messages: &mut Vec<Diagnostic>,
    ) -> Vec<&'a Candidate<'r>> {
        if !entry.is_from_file() || entry.is_global() || entry.value.setting == Setting::Templated {
            return named.to_vec();
        }
        let Some(rendered) = self.components.rendered_with(&entry.value) else {
            return named.to_vec();
        };
        let (chosen, left_out): (Vec<&Candidate<'r>>, Vec<&Candidate<'r>>) = named
            .iter()
            .partition(|workload| rendered.contains(&workload.address));
        if chosen.is_empty() || left_out.is_empty() {
            return named.to_vec();
        }
        let mut message = format!(
            "the chart has put {} of {} on {}, so it is not put on {}",
            entry.value.key,
            self.entries.map_name(entry),
            chosen[0].name,
            left_out[0].name
        );
        if left_out.len() > 1 {
            message += &format!(" and {} more", left_out.len() - 1);
        }
        let problem = Problem::new(message).help("`global` and --set reach every workload");
        let note = Topic::ChartHandles.note(problem);
        messages.push(self.entries.locate(entry, note));
        chosen
    }
}
