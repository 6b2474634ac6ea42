//! A fleet's config may have a rule for each workload, so rules are indexed by what they require.

use std::collections::HashMap;

use super::identity::WorkloadIdentity;
use crate::config::Config;

#[derive(Default)]
pub struct RuleIndex<'r> {
    by_name: CandidatesByText<'r>,
    by_namespace: CandidatesByText<'r>,
    /// By the label's key, and then by its value.
    by_label: HashMap<&'r str, CandidatesByText<'r>>,
    others: Vec<CandidateRule>,
}

type CandidatesByText<'r> = HashMap<&'r str, Vec<CandidateRule>>;

#[derive(Clone, Copy)]
pub struct CandidateRule {
    pub rule: usize,
    /// The index of one of its `only` patterns, if it has any.
    pub pattern: Option<usize>,
}

impl<'r> RuleIndex<'r> {
    pub fn new(config: &'r Config) -> Self {
        let mut index = Self::default();
        for (rule_index, rule) in config.rules.iter().enumerate() {
            let selection = &rule.selection;
            for (pattern_index, pattern) in selection.only.iter().enumerate() {
                let list = match pattern.literals() {
                    (_, Some(name)) => index.by_name.entry(name).or_default(),
                    (Some(namespace), None) => index.by_namespace.entry(namespace).or_default(),
                    (None, None) => &mut index.others,
                };
                list.push(CandidateRule {
                    rule: rule_index,
                    pattern: Some(pattern_index),
                });
            }
            if selection.only.is_empty() {
                let required = selection
                    .selector
                    .iter()
                    .find_map(|selector| selector.required_label());
                let list = match required {
                    Some((key, value)) => index
                        .by_label
                        .entry(key)
                        .or_default()
                        .entry(value)
                        .or_default(),
                    None => &mut index.others,
                };
                list.push(CandidateRule {
                    rule: rule_index,
                    pattern: None,
                });
            }
        }
        index
    }

    /// The rules that may select the workload, in no order and possibly more than once.
    pub fn candidates<'l>(
        &self,
        identity: &WorkloadIdentity<'_>,
        label: &dyn Fn(&str) -> Option<&'l str>,
    ) -> Vec<CandidateRule> {
        let mut found = self.others.clone();
        for name in identity.names {
            add_matching(&self.by_name, name, &mut found);
        }
        add_matching(&self.by_namespace, identity.namespace, &mut found);
        for (key, by_value) in &self.by_label {
            if identity.is_label_unknown(key) {
                add_matching(by_value, None, &mut found);
            } else if let Some(value) = label(key) {
                add_matching(by_value, Some(value), &mut found);
            }
        }
        found
    }
}

/// A text that is unknown may be any.
fn add_matching(index: &CandidatesByText<'_>, text: Option<&str>, found: &mut Vec<CandidateRule>) {
    match text {
        Some(text) => found.extend(index.get(text).into_iter().flatten()),
        None => found.extend(index.values().flatten()),
    }
}
