//! Gives `podAnnotations` and `podLabels` to the workloads that their path names.

mod components;
mod entries;
mod matching;

use std::collections::BTreeMap;

use self::components::Components;
pub use self::components::fold;
use self::entries::RuleEntries;
use self::matching::{EntriesByWorkload, match_entries};
use super::subject::Subject;
use crate::config::{Config, Rule, Setting};
use crate::diagnostic::{Collector, Diagnostic};
use crate::input::{Address, Release, RuleFiles};
use crate::k8s::Cause;

/// What `--values` and `--set` ask for in a run.
pub struct Values {
    /// By the index of the rule in the config.
    rules: Vec<RuleValues>,
}

struct RuleValues {
    entries: RuleEntries,
    by_workload: EntriesByWorkload,
}

impl Values {
    /// Reads the values of every rule, and decides which workloads of `release` get each.
    pub fn read<'r>(
        config: &'r Config,
        release: &'r Release<'r>,
        files: &mut dyn RuleFiles,
        collector: &mut Collector,
    ) -> Result<Self, Diagnostic> {
        let mut messages = Vec::new();
        let mut rules = Vec::new();
        for rule in &config.rules {
            rules.push(RuleValues {
                entries: RuleEntries::read(rule, files, &mut messages)?,
                by_workload: EntriesByWorkload::new(),
            });
        }
        if rules.iter().any(|rule| !rule.entries.is_empty()) {
            let kinds = &config.kinds;
            let workloads = release.resources(|group, kind| kinds.is_workload(group, kind))?;
            let components = Components::new(&workloads, kinds);
            for rule in &mut rules {
                rule.by_workload = match_entries(&rule.entries, &components, &mut messages)?;
            }
        }
        collector.add(messages);
        Ok(Self { rules })
    }

    /// Applies the values of one rule to the workload at `address`.
    pub fn by_rule<'d>(
        &self,
        subject: &mut Subject<'d>,
        address: Address,
        rule_index: usize,
        rule: &'d Rule,
    ) {
        let values = &self.rules[rule_index];
        let Some(ids) = values.by_workload.get(&address) else {
            return;
        };
        // The ids are in order of strength, so the strongest entry for a key comes last and stays.
        let mut strongest = BTreeMap::new();
        for &id in ids {
            let entry = values.entries.get(id);
            strongest.insert((entry.value.field, &entry.value.key), entry);
        }
        for ((field, key), entry) in strongest {
            let text = match &entry.value.setting {
                Setting::Text(text) => Some(text.as_str()),
                Setting::Remove => None,
                Setting::Templated => continue,
            };
            let option = if entry.is_from_file() {
                "values"
            } else {
                "set"
            };
            let by = rule.source.origin(option, None);
            for pod in subject.workload.chosen_pods_mut() {
                pod.draft_mut(field).put_text(key, text, Cause::Stated, by);
            }
        }
    }
}
