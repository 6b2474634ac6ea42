//! Turns edits into byte splices on the original text.

mod block;
mod changes;
mod flow;
mod member;
mod splicer;
mod walk;

pub use splicer::SpliceMode;
pub use walk::splices;
