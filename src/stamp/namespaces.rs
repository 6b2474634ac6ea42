//! The Namespaces of the input, which templates and conditions see as `namespaceObject`.

use std::collections::{HashMap, HashSet};

use crate::config::Config;
use crate::expand::Name;
use crate::stream::{InputId, LocatedResource};
use crate::yaml::Node;

#[derive(Default)]
pub struct NamespaceIndex<'r> {
    by_name: HashMap<&'r str, NamespacesOfOneName<'r>>,
}

/// The input may have one for each environment.
#[derive(Default)]
struct NamespacesOfOneName<'r> {
    by_input: HashMap<InputId, Vec<Node<'r>>>,
    distinct: Vec<Node<'r>>,
}

impl<'r> NamespaceIndex<'r> {
    pub fn is_namespace(group: &str, kind: &str) -> bool {
        (group, kind) == ("", "Namespace")
    }

    /// Whether any template or condition reads `namespaceObject`.
    pub fn is_needed_by(config: &Config) -> bool {
        config.rules.iter().any(|rule| {
            let of_assignments = rule.assignments.iter().map(|assignment| assignment.uses());
            let of_condition = rule.selection.when.iter().map(|condition| condition.uses());
            of_assignments
                .chain(of_condition)
                .any(|facts| facts.has(Name::NamespaceObject))
        })
    }

    pub fn new(namespaces: Vec<LocatedResource<'r>>) -> Self {
        let mut index = Self::default();
        let mut seen = HashSet::new();
        for namespace in namespaces {
            let Some(name) = namespace.resource.name() else {
                continue;
            };
            let node = namespace.resource.node;
            let namesakes = index.by_name.entry(name).or_default();
            namesakes
                .by_input
                .entry(namespace.input)
                .or_default()
                .push(node);
            let is_distinct = match node.to_json() {
                Ok(json) => seen.insert(json),
                Err(_) => true,
            };
            if is_distinct {
                namesakes.distinct.push(node);
            }
        }
        index
    }

    /// The Namespaces of this name in `input`, or else in any input.
    pub fn find(&self, name: &str, input: InputId) -> Option<&[Node<'r>]> {
        let namesakes = self.by_name.get(name)?;
        match namesakes.by_input.get(&input) {
            Some(own) if own.len() <= namesakes.distinct.len() => Some(own),
            _ => Some(&namesakes.distinct),
        }
    }
}
