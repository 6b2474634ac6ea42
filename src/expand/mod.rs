//! `--expand` and `--when`: MiniJinja templates and expressions over the facts of a workload.
//!
//! MiniJinja parses the text and runs its branches and loops. podstamp adds one rule: whatever is
//! computed from a missing fact is missing too. So `{{ container.tag | upper }}` writes nothing
//! for an image with no tag, and never writes empty text.
//!
//! - `expression` and `condition` are what the rest of podstamp calls, and `program` serves both.
//! - `scope` holds the values of the `names` that a template sees.
//! - `unrendered` notices when a value that is read is still a part of a Helm template.
//! - `references` reads a compiled template, to find mistakes before any input is read.
//! - `rewrite` turns each lookup, operator, filter and test into an `operation`, which applies the
//!   rule about `missing` values and then has MiniJinja's `library` do the work.
//! - `limits` bounds time and memory.

mod call;
mod condition;
mod expression;
mod facts_read;
mod filters;
mod folding;
mod form;
mod library;
mod limits;
mod locals;
mod missing;
mod names;
mod namespaces;
mod operation;
mod operators;
mod program;
mod references;
mod rewrite;
mod scope;
mod text;
mod unrendered;
mod variables;
mod view;

pub use condition::Condition;
pub use expression::Expression;
pub use facts_read::FactsRead;
pub use names::Name;
pub use namespaces::{MAX_NAMESPACES_TRIED, NamespaceCandidates};
pub use program::EvaluationError;
pub use scope::TemplateScope;
pub use variables::{TemplateVariable, Vars, read_variable};
