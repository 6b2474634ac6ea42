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
pub use program::EvaluationError;
pub use references::{FactsRead, Name};
pub use scope::{TemplateScope, Variable, Vars};
pub use view::variable;
