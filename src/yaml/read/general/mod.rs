//! The general reader: granit-parser, with repairs for what only kubectl accepts. It words every syntax error.

mod build;
mod mask;
mod scalars;
mod syntax_error;

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use self::build::BuildError;
use self::mask::Masks;
use super::split::Chunk;
use crate::yaml::dialect::Dialect;
use crate::yaml::limits;
use crate::yaml::problem::{Mark, Problem};
use crate::yaml::tree::node::Tree;
use crate::yaml::tree::table::NodeTable;
use crate::yaml::tree::text::DocumentText;

pub fn read(chunk: Chunk<'_>) -> Result<Tree<'_>, Problem> {
    let (text, masks) = readable(chunk.terminated(), chunk.range(), chunk.dialect);
    // kubectl drops one CR from the end of each line, so `\r\r\n` is one line break.
    let extra_returns: Vec<_> = memmem::find_iter(text.bytes(), b"\r\r\n").collect();
    let nodes = if extra_returns.is_empty() {
        parse_leniently(&text.readable, text.dialect, masks)
    } else {
        parse_without(&text, &extra_returns)
    };
    match nodes {
        Ok(nodes) => Ok(Tree::new(text, nodes)),
        Err(mut problem) => {
            let at = problem.mark.map_or(0, Mark::offset);
            problem.mark = Some(text.mark(at));
            Err(problem)
        }
    }
}

/// The text that the parser is given, and what had to be masked to make it.
fn readable(
    bytes: Cow<'_, [u8]>,
    range: Range<usize>,
    dialect: Dialect,
) -> (DocumentText<'_>, Masks) {
    let mut masks = Masks::default();
    let as_it_is = match &bytes {
        Cow::Borrowed(bytes) => mask::as_readable(bytes, dialect).map(Cow::Borrowed),
        Cow::Owned(bytes) => {
            mask::as_readable(bytes, dialect).map(|text| Cow::Owned(text.to_owned()))
        }
    };
    if let Some(readable) = as_it_is {
        return (DocumentText::new(readable, range, dialect), masks);
    }
    let masked = masks.make_readable(&bytes, dialect);
    let text = DocumentText {
        readable: Cow::Owned(masked),
        unmasked: Some(bytes.into_owned()),
        separators: masks.separators().collect(),
        range,
        dialect,
    };
    (text, masks)
}

/// Parses `text` less the single bytes at the sorted offsets `dropped`, and gives offsets in the whole of it.
fn parse_without(text: &DocumentText<'_>, dropped: &[usize]) -> Result<NodeTable, Problem> {
    let bytes = text.bytes();
    let mut shortened = Vec::with_capacity(bytes.len());
    // The offsets in `shortened` at which a byte is missing.
    let mut gaps = Vec::with_capacity(dropped.len());
    let mut from = 0;
    for &at in dropped {
        shortened.extend_from_slice(&bytes[from..at]);
        gaps.push(shortened.len());
        from = at + 1;
    }
    shortened.extend_from_slice(&bytes[from..]);

    let moved = |at: usize| at + gaps.partition_point(|&gap| gap < at);
    let (shortened, masks) = readable(Cow::Owned(shortened), text.range.clone(), text.dialect);
    match parse_leniently(&shortened.readable, text.dialect, masks) {
        Ok(mut nodes) => {
            nodes.move_offsets(moved);
            Ok(nodes)
        }
        Err(mut problem) => {
            problem.mark = problem.mark.map(|mark| Mark(moved(mark.offset())));
            Err(problem)
        }
    }
}

/// Parses `text`, and again after each error that a mask repairs.
fn parse_leniently(text: &str, dialect: Dialect, mut masks: Masks) -> Result<NodeTable, Problem> {
    let limit = limits::max_repairs(text.len());
    let mut repaired = Cow::Borrowed(text);
    let mut repairs = 0;
    let nodes = loop {
        let (error, at) = match build::nodes(&repaired, dialect, &masks) {
            Ok(nodes) => break nodes,
            Err(BuildError::Refused(problem)) => return Err(problem),
            Err(BuildError::Syntax(error, at)) => (error, at),
        };
        let repair = masks.repair(&repaired, dialect, &error, at);
        let is_repairable = repair.is_some();
        if let Some(copy) = repair
            && repairs < limit
        {
            repaired = Cow::Owned(copy);
            repairs += 1;
            continue;
        }
        // A masked tab is the likely cause of any later error.
        if let Some(&tab) = masks.tabs().first() {
            return Err(syntax_error::tab_indent(text, tab));
        }
        if is_repairable {
            return Err(syntax_error::too_many_repairs(limit, &error, at));
        }
        return Err(syntax_error::explain(&error, text, at));
    };
    match first_outside_brackets(&nodes, masks.tabs()) {
        Some(tab) => Err(syntax_error::tab_indent(text, tab)),
        None => Ok(nodes),
    }
}

/// The first of the sorted `offsets` that no flow collection encloses.
fn first_outside_brackets(nodes: &NodeTable, offsets: &[usize]) -> Option<usize> {
    let mut flows = nodes
        .records()
        .iter()
        .filter(|record| record.is_flow())
        .peekable();
    for &at in offsets {
        while flows.peek().is_some_and(|flow| flow.span().end <= at) {
            flows.next();
        }
        if flows.peek().is_none_or(|flow| flow.span().start > at) {
            return Some(at);
        }
    }
    None
}
