//! The fast reader, for the YAML that renderers and people really write, and for JSON.
//!
//! It reads block maps and lists, scalars of every style, comments, and flow collections. It
//! declines anchors, aliases, tags, `<<`, `?`, tabs as indentation, unusual characters and line
//! breaks, and every error. In this folder `None` always means that the document is declined.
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
use crate::yaml::tree::text::Text;

pub fn read(chunk: Chunk<'_>) -> Option<Tree<'_>> {
    let readable = match chunk.terminated() {
        Cow::Borrowed(bytes) => Cow::Borrowed(str::from_utf8(bytes).ok()?),
        Cow::Owned(bytes) => Cow::Owned(String::from_utf8(bytes).ok()?),
    };
    let mut reader = FastReader::new(&readable, chunk.dialect);
    reader.document()?;
    let slots = reader.slots;
    let text = Text {
        readable,
        unmasked: None,
        separators: Vec::new(),
        range: chunk.range(),
        dialect: chunk.dialect,
    };
    Some(Tree {
        text,
        slots,
        shared: Default::default(),
    })
}
