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
use crate::yaml::tree::slots::{Layout, Shape, Slot, Slots};
use crate::yaml::tree::text::Text;

pub fn read(chunk: Chunk<'_>) -> Result<Tree<'_>, Problem> {
    let (text, masks) = readable(chunk.terminated(), chunk.range(), chunk.dialect);
    // kubectl drops one CR from the end of each line, so `\r\r\n` is one line break.
    let extra_returns: Vec<_> = memmem::find_iter(text.bytes(), b"\r\r\n").collect();
    let slots = if extra_returns.is_empty() {
        parse_leniently(&text.readable, text.dialect, masks)
    } else {
        parse_without(&text, extra_returns)
    };
    match slots {
        Ok(slots) => Ok(Tree {
            text,
            slots,
            shared: Default::default(),
        }),
        Err(problem) => Err(Problem {
            mark: Some(text.mark(problem.mark.map_or(0, Mark::offset))),
            ..problem
        }),
    }
}

fn readable(bytes: Cow<'_, [u8]>, range: Range<usize>, dialect: Dialect) -> (Text<'_>, Masks) {
    let mut masks = Masks::default();
    let as_it_is = match &bytes {
        Cow::Borrowed(bytes) => mask::as_readable(bytes, dialect).map(Cow::Borrowed),
        Cow::Owned(bytes) => {
            mask::as_readable(bytes, dialect).map(|text| Cow::Owned(text.to_owned()))
        }
    };
    let (readable, unmasked) = match as_it_is {
        Some(text) => (text, None),
        None => (
            Cow::Owned(masks.make_readable(&bytes, dialect)),
            Some(bytes.into_owned()),
        ),
    };
    (
        Text {
            readable,
            unmasked,
            separators: masks.separators().collect(),
            range,
            dialect,
        },
        masks,
    )
}

/// Parses `text` less the single bytes at the sorted offsets `dropped`, and gives offsets in the whole of it.
fn parse_without(text: &Text<'_>, mut dropped: Vec<usize>) -> Result<Slots, Problem> {
    let (mut shortened, mut from) = (Vec::with_capacity(text.bytes().len()), 0);
    for at in &mut dropped {
        shortened.extend_from_slice(&text.bytes()[from..*at]);
        (from, *at) = (*at + 1, shortened.len());
    }
    shortened.extend_from_slice(&text.bytes()[from..]);

    let moved = |at: usize| at + dropped.partition_point(|&dropped| dropped < at);
    let (shortened, masks) = readable(Cow::Owned(shortened), text.range.clone(), text.dialect);
    let mut slots =
        parse_leniently(&shortened.readable, text.dialect, masks).map_err(|problem| Problem {
            mark: problem.mark.map(|mark| Mark(moved(mark.offset()))),
            ..problem
        })?;
    slots.move_offsets(moved);
    Ok(slots)
}

fn parse_leniently(text: &str, dialect: Dialect, mut masks: Masks) -> Result<Slots, Problem> {
    let mut repaired = Cow::Borrowed(text);
    let limit = limits::max_repairs(text.len());
    let bad_tab = |at| syntax_error::tab_indent(text, at);
    let mut repairs = 0;
    loop {
        let (error, at) = match build::slots(&repaired, dialect, &masks) {
            Ok(slots) => {
                return first_outside_brackets(&slots, masks.tabs())
                    .map_or(Ok(slots), |at| Err(bad_tab(at)));
            }
            Err(BuildError::Refused(problem)) => return Err(problem),
            Err(BuildError::Syntax(error, at)) => (error, at),
        };
        match (
            masks.repair(&repaired, dialect, &error, at),
            masks.tabs().first(),
        ) {
            (Some(copy), _) if repairs < limit => repaired = Cow::Owned(copy),
            (_, Some(&tab)) => return Err(bad_tab(tab)),
            (None, _) => return Err(syntax_error::explain(&error, text, at)),
            (Some(_), _) => {
                let message = format!(
                    "the document exceeds the limit of {limit} departures from standard YAML: {error}"
                );
                return Err(Problem::at(Mark(at), message));
            }
        }
        repairs += 1;
    }
}

/// The first of the sorted `offsets` that no flow collection encloses.
fn first_outside_brackets(slots: &Slots, offsets: &[usize]) -> Option<usize> {
    let is_flow = |slot: &&Slot| {
        matches!(
            slot.shape,
            Shape::Map(Layout::Flow) | Shape::List(Layout::Flow)
        )
    };
    let mut flows = slots.all().iter().filter(is_flow).peekable();
    offsets.iter().copied().find(|&at| {
        while flows.next_if(|flow| flow.end as usize <= at).is_some() {}
        flows.peek().is_none_or(|flow| flow.start as usize > at)
    })
}
