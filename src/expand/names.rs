//! The names that templates and conditions see.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    /// The workload's name, which templates spell `name`.
    Workload,
    Namespace,
    Kind,
    Labels,
    Annotations,
    Container,
    Containers,
    Pod,
    Object,
    NamespaceObject,
    File,
    Vars,
}

pub const NAMES: [(&str, Name); 12] = [
    ("name", Name::Workload),
    ("namespace", Name::Namespace),
    ("kind", Name::Kind),
    ("labels", Name::Labels),
    ("annotations", Name::Annotations),
    ("container", Name::Container),
    ("containers", Name::Containers),
    ("pod", Name::Pod),
    ("object", Name::Object),
    ("namespaceObject", Name::NamespaceObject),
    ("file", Name::File),
    ("vars", Name::Vars),
];

/// The keys of `container`, and of each entry of `containers`.
pub const CONTAINER_FIELDS: [&str; 6] = ["name", "image", "repository", "tag", "digest", "commit"];

/// A name that no template can spell. It is missing if the workload has no pod spec, and a condition
/// requires it before it reads the spec or the containers.
pub const POD_SPEC: &str = "pod.spec";

impl Name {
    pub fn spelled(text: &str) -> Option<Self> {
        let (_, name) = NAMES.iter().find(|(spelling, _)| *spelling == text)?;
        Some(*name)
    }
}
