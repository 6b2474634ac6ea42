//! The fast reader, for the YAML that renderers and people really write, and for JSON.
//!
//! It reads block maps and lists, scalars of every style, comments, and flow collections. It
//! declines anchors, aliases, tags, `<<`, `?`, tabs as indentation, unusual characters and line
//! breaks, and every error. In this folder, unless a comment says otherwise, `None` means that the document is declined.
//!
//! Inlining is forced only in release builds. In others, it makes frames so large that deep nesting overflows the stack.

mod block;
mod block_scalar;
mod flow;
mod plain;
mod quoted;
mod reader;

use std::borrow::Cow;

use self::reader::FastReader;
use super::split::Chunk;
use crate::yaml::tree::node::Tree;
use crate::yaml::tree::text::DocumentText;

pub fn read(chunk: Chunk<'_>) -> Option<Tree<'_>> {
    let readable = match chunk.terminated() {
        Cow::Borrowed(bytes) => Cow::Borrowed(str::from_utf8(bytes).ok()?),
        Cow::Owned(bytes) => Cow::Owned(String::from_utf8(bytes).ok()?),
    };
    let mut reader = FastReader::new(&readable, chunk.dialect);
    reader.document()?;
    let nodes = reader.nodes;
    let text = DocumentText::new(readable, chunk.range(), chunk.dialect);
    Some(Tree::new(text, nodes))
}
