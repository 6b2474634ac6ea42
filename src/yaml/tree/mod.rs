//! The one tree that both readers build: a document's text, and a flat list of spans into it.

mod comments;
pub mod meaning;
pub mod node;
pub mod record;
pub mod shared;
pub mod table;
pub mod text;
