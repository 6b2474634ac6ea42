//! How the table says that an operator hands other labels or annotations down to the pods.

use crate::k8s::field::Field;

/// One map of a resource, other than the pods' own metadata, whose keys end up on the pods.
pub struct Inheritance {
    pub source: InheritanceSource,
    pub fields: &'static [Field],
    /// Only the pods whose path starts with this inherit. The empty text means all.
    pub heirs: &'static str,
    /// On a key that both have, the inherited value wins over the pods' own.
    pub overrides: bool,
    /// The operator does not hand down the keys that start with one of these.
    pub withheld_prefixes: &'static [&'static str],
}

/// Where the map that holds the inherited `labels` and `annotations` is.
#[derive(Clone, Copy)]
pub enum InheritanceSource {
    /// A path from the resource.
    At(&'static str),
    /// A path from the pods' metadata, on which each `^` in front goes up one level.
    Relative(&'static str),
}

/// The resource's own metadata.
pub const OWN_METADATA: InheritanceSource = InheritanceSource::At("metadata");

pub const fn labels_of(source: InheritanceSource) -> Inheritance {
    Inheritance::new(source, &[Field::Labels])
}

pub const fn annotations_of(source: InheritanceSource) -> Inheritance {
    Inheritance::new(source, &[Field::Annotations])
}

pub const fn both_maps_of(source: InheritanceSource) -> Inheritance {
    Inheritance::new(source, &Field::BOTH)
}

impl Inheritance {
    const fn new(source: InheritanceSource, fields: &'static [Field]) -> Self {
        Self {
            source,
            fields,
            heirs: "",
            overrides: false,
            withheld_prefixes: &[],
        }
    }

    pub(super) const fn only_for(self, heirs: &'static str) -> Self {
        Self { heirs, ..self }
    }

    pub(super) const fn overriding(self) -> Self {
        Self {
            overrides: true,
            ..self
        }
    }

    pub(super) const fn without(self, withheld_prefixes: &'static [&'static str]) -> Self {
        Self {
            withheld_prefixes,
            ..self
        }
    }
}
