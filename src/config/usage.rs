//! Which options the rules use, and where the user gave them.

use super::definition::{Input, Reach};
use super::options::OPTIONS;
use super::rule::{Rule, RuleSource};
use super::settings::Config;
use crate::k8s::Requester;

/// An option by which a rule acts.
pub struct UsedOption {
    pub key: &'static str,
    /// What it reads.
    pub input: Input,
    /// What it may change.
    pub reach: Reach,
}

pub fn used_options(rule: &Rule) -> impl Iterator<Item = UsedOption> {
    OPTIONS.iter().filter_map(|option| {
        let action = option.action?;
        if !(action.is_used_by)(rule) {
            return None;
        }
        Some(UsedOption {
            key: option.key,
            input: action.input,
            reach: (action.reach)(rule),
        })
    })
}

impl Config {
    /// Where an option that holds for the whole run, such as `live`, was last given.
    pub fn origin_of(&self, key: &'static str) -> Option<Requester<'_>> {
        let option = OPTIONS.iter().find(|option| option.key == key)?;
        let is_used_by = option.action?.is_used_by;
        let rule = self.rules.iter().rfind(|rule| is_used_by(rule))?;
        Some(rule.source.origin(key, None))
    }

    /// A copy of `requester` that borrows from the config, and so outlives the workload that had it.
    pub fn own_origin(&self, requester: Requester<'_>) -> Requester<'_> {
        match requester {
            Requester::Line(file, line) => Requester::Line(self.own_file_name(file), line),
            Requester::Marker(key) => Requester::Marker(key),
            Requester::Flag(key) => Requester::Flag(key),
            Requester::Webhook => Requester::Webhook,
        }
    }

    fn own_file_name(&self, name: &str) -> &str {
        for rule in &self.rules {
            if let RuleSource::Config { file, .. } = &rule.source
                && **file == *name
            {
                return file;
            }
        }
        ""
    }
}
