//! Finds the inputs that a kustomization names, and reads them as plain values.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::diagnostic::Source;
use crate::k8s::{self, Found};
use crate::yaml::{self, Mark};

const NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn is_kustomization(path: &Path) -> bool {
    path.file_name().is_some_and(|name| NAMES.iter().any(|known| name == *known))
}

/// The inputs by their real paths, since a kustomization may reach one through a link.
pub struct Files<'r> {
    pub sources: &'r [&'r Source],
    by_path: HashMap<&'r Path, usize>,
}

impl<'r> Files<'r> {
    pub fn new(sources: &'r [&'r Source]) -> Self {
        let real = |(input, source): (usize, &&'r Source)| Some((source.real_path.as_deref()?, input));
        Self { sources, by_path: sources.iter().enumerate().filter_map(real).collect() }
    }

    /// The index of the input that `path` names within `folder`.
    pub fn find(&self, folder: &Path, path: &str) -> Option<usize> {
        self.by_path.get(&*real_path(folder, path)?).copied()
    }
}

/// kustomize drops each `..` before it follows links.
pub fn real_path(folder: &Path, path: &str) -> Option<PathBuf> {
    path_clean::clean(folder.join(path)).canonicalize().ok()
}

/// Each document, or each item if it is a `List`, with its place. `None` if any is unreadable.
pub fn values(text: &[u8]) -> Option<Vec<(Mark, Value)>> {
    let mut values = Vec::new();
    for chunk in yaml::split(text) {
        let document = chunk.parse().ok()?;
        let Some(root) = document.root() else { continue };
        for found in k8s::find_resources(root) {
            let node = match found {
                Found::Resource(resource) => resource.node,
                Found::Kindless(_) => root,
            };
            values.push((node.mark(), node.to_json().ok()?));
        }
    }
    Some(values)
}

/// kustomize reads its own fields in any letter case.
pub trait Fields {
    /// Null if it is absent.
    fn field(&self, name: &str) -> &Value;

    /// `None` if it is absent or empty.
    fn text(&self, name: &str) -> Option<&str> {
        self.field(name).as_str().filter(|text| !text.is_empty())
    }

    fn list(&self, name: &str) -> &[Value] {
        self.field(name).as_array().map_or(&[], Vec::as_slice)
    }

    fn texts(&self, name: &str) -> impl Iterator<Item = &str> {
        self.list(name).iter().filter_map(Value::as_str)
    }
}

impl Fields for Value {
    fn field(&self, name: &str) -> &Value {
        entries(self).find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or(&Value::Null, |(_, value)| value)
    }
}

/// Anything but a map has none.
pub fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}
