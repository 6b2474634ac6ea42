//! `--expand` and `--when`: MiniJinja templates and expressions over the facts of a workload.

mod condition;
mod cost;
mod expression;
mod missing;
mod operation;
mod program;
mod references;
mod scope;
mod view;

pub use condition::Condition;
pub use expression::Expression;
pub use program::Failure;
pub use references::{Name, Uses};
pub use scope::{Scope, Variable, Vars};
pub use view::variable;
