//! Names an input of a run, and a resource within one.

use crate::yaml::Mark;

/// One input of a run: a file, or stdin. It indexes any list that has an item for each input.
pub type InputId = usize;

/// Where a resource is written. Addresses sort in the order of the input.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub input: InputId,
    pub mark: Mark,
}
