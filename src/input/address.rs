//! Names an input of a run, and a resource within one.

use std::ops::{Index, IndexMut};

use crate::yaml::Mark;

/// One input of a run: a file, or stdin. It indexes any list that has an item for each input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InputId(pub usize);

impl InputId {
    /// The ids of a list of `count` inputs, in order.
    pub fn first(count: usize) -> impl Iterator<Item = Self> {
        (0..count).map(Self)
    }
}

/// Each of `items`, which are in the order of the inputs, with its id.
pub fn with_ids<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = (InputId, T)> {
    (0..).map(InputId).zip(items)
}

impl<T> Index<InputId> for [T] {
    type Output = T;

    fn index(&self, input: InputId) -> &T {
        &self[input.0]
    }
}

impl<T> Index<InputId> for Vec<T> {
    type Output = T;

    fn index(&self, input: InputId) -> &T {
        &self[input.0]
    }
}

impl<T> IndexMut<InputId> for Vec<T> {
    fn index_mut(&mut self, input: InputId) -> &mut T {
        &mut self[input.0]
    }
}

/// Where a resource is written. Addresses sort in the order of the input.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub input: InputId,
    pub mark: Mark,
}
