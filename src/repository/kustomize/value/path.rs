//! The way from the root of a value to one of its parts.

use std::sync::Arc;

/// A key of a map, or a place in a list.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum PathSegment {
    Name(Arc<str>),
    Index(usize),
}

pub type ValuePath = Vec<PathSegment>;

impl PathSegment {
    pub fn path(names: &[&str]) -> ValuePath {
        names.iter().map(|&name| name.into()).collect()
    }

    /// It is empty for a place in a list.
    pub fn name(&self) -> &str {
        match self {
            Self::Name(name) => name,
            Self::Index(_) => "",
        }
    }
}

impl From<&str> for PathSegment {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

pub fn child_path(parent: &[PathSegment], last: PathSegment) -> ValuePath {
    [parent, &[last]].concat()
}
