//! Spells new values in block, flow or JSON style. Lines end in LF until they are spliced in.

mod block;
mod copied;
mod flow;

pub use block::{BlockStyle, BlockValue, spaces, to_document};
pub use flow::FlowStyle;

/// YAML reads a longer key only after a `?`.
const MAX_SIMPLE_KEY: usize = 1000;
