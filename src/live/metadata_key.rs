//! The name of an annotation or a label.

use std::fmt;

use crate::k8s::Field;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MetadataKey {
    pub field: Field,
    pub name: String,
}

impl MetadataKey {
    pub fn new(field: Field, name: &str) -> Self {
        Self {
            field,
            name: name.to_owned(),
        }
    }

    /// The form for a message: "`team`", or "the label `team`".
    pub fn quoted(&self) -> String {
        match self.field {
            Field::Annotations => format!("`{}`", self.name),
            Field::Labels => format!("the label `{}`", self.name),
        }
    }
}

/// The form for a table: "team", or "team (label)".
impl fmt::Display for MetadataKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field {
            Field::Annotations => write!(out, "{}", self.name),
            Field::Labels => write!(out, "{} (label)", self.name),
        }
    }
}
