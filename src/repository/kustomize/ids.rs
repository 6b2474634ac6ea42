//! Names one kustomization among all those of a run.

use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KustomizationId(usize);

/// A list with one item for each kustomization.
pub struct PerKustomization<T>(Vec<T>);

impl<T> PerKustomization<T> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, item: T) -> KustomizationId {
        self.0.push(item);
        KustomizationId(self.0.len() - 1)
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = KustomizationId> + use<T> {
        (0..self.0.len()).map(KustomizationId)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }

    pub fn iter(&self) -> impl Iterator<Item = (KustomizationId, &T)> {
        self.ids().zip(&self.0)
    }

    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> PerKustomization<U> {
        self.0.iter().map(convert).collect()
    }
}

impl<T> Default for PerKustomization<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> FromIterator<T> for PerKustomization<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

impl<T> Index<KustomizationId> for PerKustomization<T> {
    type Output = T;

    fn index(&self, id: KustomizationId) -> &T {
        &self.0[id.0]
    }
}

impl<T> IndexMut<KustomizationId> for PerKustomization<T> {
    fn index_mut(&mut self, id: KustomizationId) -> &mut T {
        &mut self.0[id.0]
    }
}
