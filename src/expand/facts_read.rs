//! Which facts of a workload a template reads. Only those are prepared for it, and its result is
//! withheld where one of them is unknown.

use super::names::Name;
use crate::k8s::Facts;

/// What one or more templates read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FactsRead {
    /// A bit for each `Name`.
    names: u16,
    /// Whether they read more of a container than its name.
    pub images: bool,
    /// What they read through `pod` or `object`.
    parts: Parts,
}

/// A bit for each part of a workload.
type Parts = u8;
const NAME: Parts = 1;
const NAMESPACE: Parts = 2;
const OTHER_METADATA: Parts = 4;
const SPEC: Parts = 8;

impl FactsRead {
    pub fn has(self, name: Name) -> bool {
        self.names & bit_of(name) != 0
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            names: self.names | other.names,
            images: self.images || other.images,
            parts: self.parts | other.parts,
        }
    }

    pub fn without(self, name: Name) -> Self {
        Self {
            names: self.names & !bit_of(name),
            ..self
        }
    }

    pub fn facts(self) -> Facts {
        let reads = |part: Parts| self.parts & part != 0;
        let reads_namespace = self.has(Name::Namespace) || self.has(Name::NamespaceObject);
        let reads_metadata = self.has(Name::Labels) || self.has(Name::Annotations);
        Facts {
            images: self.images || self.has(Name::Container) || reads(SPEC),
            config: false,
            name: self.has(Name::Workload) || reads(NAME),
            namespace: reads_namespace || reads(NAMESPACE),
            metadata: reads_metadata || reads(OTHER_METADATA),
            unrendered_text: false,
        }
    }

    /// Whether the result is the same for all the workloads of a namespace.
    pub(super) fn is_only_of_namespace(self) -> bool {
        let shared = bit_of(Name::Namespace) | bit_of(Name::NamespaceObject) | bit_of(Name::Vars);
        self.names & !shared == 0
    }

    /// Records one use. For `pod.spec.volumes`, the keys are `spec` and `volumes`.
    pub(super) fn add(&mut self, name: Name, keys: &[&str]) {
        self.names |= bit_of(name);
        match name {
            Name::Pod | Name::Object => self.parts |= parts_under(keys),
            Name::Container => self.images |= keys.first() != Some(&"name"),
            Name::Containers => self.images = true,
            _ => {}
        }
    }
}

fn bit_of(name: Name) -> u16 {
    1 << (name as u16)
}

/// The parts that `keys` may lead to in `pod` or `object`. An empty key stands for any key.
fn parts_under(keys: &[&str]) -> Parts {
    match keys {
        [] | ["", ..] => NAME | NAMESPACE | OTHER_METADATA | SPEC,
        ["kind" | "apiVersion", ..] => 0,
        ["metadata"] | ["metadata", "", ..] => NAME | NAMESPACE | OTHER_METADATA,
        ["metadata", "name", ..] => NAME,
        ["metadata", "namespace", ..] => NAMESPACE,
        ["metadata", ..] => OTHER_METADATA,
        _ => SPEC,
    }
}
