//! `--expand`: keys and values as MiniJinja templates over the facts of a workload.

mod condition;
mod engine;
mod expression;
mod references;
mod scope;

pub use condition::Condition;
pub use expression::{Expression, Failure};
pub use references::{Uses, Vars};
pub use scope::Scope;
