//! Finds resources by group, kind, name and namespace.

use std::collections::{BTreeMap, HashMap};

/// What shares a group, a kind and a name, by namespace. Each list is in the order of the input.
pub type Namesakes<'r, T> = BTreeMap<Option<&'r str>, Vec<T>>;

/// `T` is whatever its user keeps about each resource.
pub struct Index<'r, T>(HashMap<String, Namesakes<'r, T>>);

fn key(group: &str, kind: &str, name: &str) -> String {
    [group, kind, name].join("/")
}

impl<T> Default for Index<'_, T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<'r, T> Index<'r, T> {
    /// `namespace` is `None` if it is not known.
    pub fn insert(
        &mut self,
        (group, kind, name): (&str, &str, &str),
        namespace: Option<&'r str>,
        item: T,
    ) {
        self.0
            .entry(key(group, kind, name))
            .or_default()
            .entry(namespace)
            .or_default()
            .push(item);
    }

    pub fn named(&self, group: &str, kind: &str, name: &str) -> Option<&Namesakes<'r, T>> {
        self.0.get(&key(group, kind, name))
    }
}
