//! The Namespaces of the input, which templates and conditions see as `namespaceObject`.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use crate::config::Config;
use crate::expand::{Name, NamespaceCandidates};
use crate::input::{InputId, LocatedResource};
use crate::yaml::Node;

#[derive(Default)]
pub struct NamespaceIndex<'r> {
    by_name: HashMap<&'r str, NamespacesOfOneName<'r>>,
}

/// The input may have one for each environment.
#[derive(Default)]
struct NamespacesOfOneName<'r> {
    by_input: HashMap<InputId, NamespaceList<'r>>,
    all: NamespaceList<'r>,
}

#[derive(Default)]
struct NamespaceList<'r> {
    nodes: Vec<Node<'r>>,
    /// It is made when the first workload needs it, and then shared.
    candidates: OnceLock<Arc<NamespaceCandidates>>,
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
        for namespace in namespaces {
            let Some(name) = namespace.resource.name() else {
                continue;
            };
            let node = namespace.resource.node;
            let namesakes = index.by_name.entry(name).or_default();
            let of_input = namesakes.by_input.entry(namespace.input).or_default();
            of_input.nodes.push(node);
            namesakes.all.nodes.push(node);
        }
        index
    }

    /// The Namespaces of this name in `input`, or else in any input.
    pub fn find(&self, name: &str, input: InputId) -> Option<Arc<NamespaceCandidates>> {
        let namesakes = self.by_name.get(name)?;
        let list = namesakes.by_input.get(&input).unwrap_or(&namesakes.all);
        let candidates = list
            .candidates
            .get_or_init(|| NamespaceCandidates::of(&list.nodes));
        Some(candidates.clone())
    }
}
