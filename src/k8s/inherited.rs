//! The keys that pods get from elsewhere in their resource, such as a MariaDB's `spec.inheritMetadata`.

use std::borrow::Cow;

use super::draft::Draft;
use super::field::Field;
use super::kinds::{Inheritance, InheritanceSource};
use super::metadata_path::nodes_at;
use super::pod_metadata::PodMetadata;
use super::workload::Workload;

/// The maps from which one pod inherits its labels, or its annotations. Most kinds have none.
pub struct InheritedMaps<'w, 'd> {
    /// The strongest comes first.
    maps: Vec<InheritedMap<'w, 'd>>,
}

pub struct InheritedMap<'w, 'd> {
    /// It has the changes that the steps have asked for, if it is a map that they can change.
    pub draft: Cow<'w, Draft<'d>>,
    inheritance: &'static Inheritance,
}

/// Whether some pod of `workload` gets `key` from the workload's own metadata, if that has it.
pub fn own_key_reaches_pods(workload: &Workload<'_>, field: Field, key: &str) -> bool {
    for pod in workload.pods() {
        let has_own_value = pod.location.key(field).is_some() && pod.draft(field).will_hold(key);
        for map in InheritedMaps::of(workload, pod, field).iter() {
            let wins = map.inheritance.overrides || !has_own_value;
            if wins && map.is_own() && !map.withholds(key) {
                return true;
            }
        }
    }
    false
}

impl<'w, 'd> InheritedMaps<'w, 'd> {
    pub fn of(workload: &'w Workload<'d>, pod: &PodMetadata<'d>, field: Field) -> Self {
        let mut maps = Vec::new();
        for inheritance in workload.inheritances {
            if inheritance.fields.contains(&field)
                && pod.location.identity.starts_with(inheritance.heirs)
                && let Some(draft) = open_source(workload, pod, inheritance.source, field)
            {
                maps.push(InheritedMap { draft, inheritance });
            }
        }
        Self { maps }
    }

    pub fn iter(&self) -> impl Iterator<Item = &InheritedMap<'w, 'd>> {
        self.maps.iter()
    }

    /// The map that gives the pod `key`, if the pod's own metadata lacks it.
    pub fn giving(&self, key: &str) -> Option<&InheritedMap<'w, 'd>> {
        self.iter().find(|map| map.gives(key))
    }

    /// The map that gives the pod `key`, whatever the pod's own metadata says.
    pub fn overriding(&self, key: &str) -> Option<&InheritedMap<'w, 'd>> {
        self.giving(key).filter(|map| map.inheritance.overrides)
    }

    /// Whether the pod would get `key` if the workload's own metadata had it.
    pub fn would_take_from_workload(&self, key: &str) -> bool {
        self.iter().any(|map| map.is_own() && !map.withholds(key))
    }
}

impl InheritedMap<'_, '_> {
    /// The keys that the pod gets from this map.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.draft.all_keys().filter(|key| self.gives(key))
    }

    /// Whether it belongs to the workload's own metadata.
    pub fn is_own(&self) -> bool {
        matches!(self.inheritance.source, InheritanceSource::At("metadata"))
    }

    /// How messages name it, such as `spec.inheritMetadata.labels`.
    pub fn name(&self) -> String {
        let map = self.draft.field.key();
        match self.inheritance.source {
            InheritanceSource::At(path) => format!("{path}.{map}"),
            InheritanceSource::Relative(path) => match path.trim_start_matches('^') {
                "" => format!("the `{map}` beside their template"),
                path => format!("their {path}.{map}"),
            },
        }
    }

    fn gives(&self, key: &str) -> bool {
        self.draft.has_value(key) && !self.withholds(key)
    }

    fn withholds(&self, key: &str) -> bool {
        let mut prefixes = self.inheritance.withheld_prefixes.iter();
        prefixes.any(|prefix| key.starts_with(prefix))
    }
}

fn open_source<'w, 'd>(
    workload: &'w Workload<'d>,
    pod: &PodMetadata<'d>,
    source: InheritanceSource,
    field: Field,
) -> Option<Cow<'w, Draft<'d>>> {
    let holders = match source {
        InheritanceSource::At(path) => {
            let mut open_metadata = workload.own_and_templates();
            if let Some(metadata) = open_metadata.find(|open| open.location.identity == path) {
                return Some(Cow::Borrowed(metadata.draft(field)));
            }
            nodes_at(workload.resource.node, path)
        }
        InheritanceSource::Relative(path) => pod.location.relative_nodes(path),
    };
    let map = holders.first()?.find(&[field.key()])?;
    Some(Cow::Owned(Draft::of_map(field, Some(map), map.mark())))
}
