//! Turns the parser's events into a tree with exact spans, within the limits.

use std::collections::HashMap;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, Span, StructureStyle};

use super::mask::Masks;
use super::scalars::Parsed;
use super::syntax_error;
use crate::yaml::dialect::Dialect;
use crate::yaml::limits;
use crate::yaml::lines::Lines;
use crate::yaml::problem::{Mark, Problem};
use crate::yaml::tree::slots::{Layout, NodeId, Shape, Slot, Slots};

pub enum BuildError {
    /// The parser's own error, at an offset. A mask may repair it.
    Syntax(ErrorKind, usize),
    Refused(Problem),
}

fn refuse(at: usize, message: impl Into<String>) -> BuildError {
    BuildError::Refused(Problem::at(Mark(at), message))
}

/// How large a node is once its aliases are expanded.
#[derive(Clone, Copy, Default)]
struct Extent {
    weight: u64,
    height: usize,
}

/// A map or list whose end has not come yet.
struct Open {
    id: NodeId,
    anchor: usize,
    children: usize,
    last_child: NodeId,
    extent: Extent,
}

struct Builder<'b> {
    text: &'b str,
    masks: &'b Masks,
    slots: Slots,
    open: Vec<Open>,
    /// Finished nodes, by the parser's number for their anchor.
    anchors: HashMap<usize, (NodeId, Extent)>,
    /// The end of the last token read.
    cursor: usize,
    own_weight: u64,
    added_weight: u64,
}

pub fn slots(text: &str, dialect: Dialect, masks: &Masks) -> Result<Slots, BuildError> {
    let lines = Lines(text.as_bytes());
    if lines.byte(lines.next_token(0)) == Some(b'%') && only_directives(text) {
        return Ok(Slots::default());
    }
    let options = granit_parser::options! {
        emit_anchor_events: true,
        bom_inside_document_as_content: true,
        block_scalar_indent_at_least_one: true,
        simple_key_max_lookahead: limits::max_key_length(dialect),
        flow_nesting_limit: limits::MAX_DEPTH,
        block_nesting_limit: limits::MAX_DEPTH,
    };
    let mut builder = Builder {
        text,
        masks,
        slots: Slots::for_text(text),
        open: Vec::new(),
        anchors: HashMap::new(),
        cursor: 0,
        own_weight: 0,
        added_weight: 0,
    };
    for next in Parser::new_from_str_with_options(text, options) {
        match next {
            Ok((Event::DocumentEnd { .. }, _)) => break,
            Ok((event, span)) => builder.take(event, span)?,
            Err(error) => {
                return Err(BuildError::Syntax(
                    error.kind().clone(),
                    error.marker().byte_offset().unwrap_or(0),
                ));
            }
        }
    }
    let mut rest = lines.next_token(builder.cursor);
    while text[rest..].starts_with("...") {
        rest = lines.next_token(rest + 3);
    }
    let has_rest =
        !builder.slots.all().is_empty() && rest < text.len() && !only_directives(&text[rest..]);
    builder.slots.ignored_from = has_rest.then_some(rest);
    Ok(builder.slots)
}

/// `%YAML 1.2` stands before the `---` of its document, and so in a chunk of its own.
fn only_directives(text: &str) -> bool {
    text.split(['\n', '\r'])
        .all(|line| line.starts_with("%YAML ") || Lines(line.as_bytes()).ends_line(0))
}

impl Builder<'_> {
    fn lines(&self) -> Lines<'_> {
        Lines(self.text.as_bytes())
    }

    fn take(&mut self, event: Event<'_>, span: Span) -> Result<(), BuildError> {
        let range = span.byte_range().unwrap_or_default();
        match event {
            // Between brackets, kubectl needs no space after the `?` that announces a key.
            Event::Scalar { .. }
                if self.text[range.clone()].starts_with('?') && self.expects_flow_key() =>
            {
                Err(BuildError::Syntax(
                    ErrorKind::MappingKeyNotAllowed,
                    range.start,
                ))
            }
            Event::Scalar { .. } if self.is_comment_before_key(range.clone()) => Err(
                BuildError::Syntax(ErrorKind::MappingValueNotAllowed, range.start),
            ),
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let extent = Extent {
                    weight: limits::weight(value.len()),
                    height: 0,
                };
                let is_missing = matches!(style, ScalarStyle::Plain { implicit: true, .. });
                let range = if is_missing {
                    self.after_indicator()..self.after_indicator()
                } else {
                    range
                };
                let parsed = Parsed {
                    value: &value,
                    style,
                    tag: tag.as_deref(),
                    span: range,
                    is_key: self.expects_key(),
                };
                let slot = parsed.to_slot(self.text, self.masks, &mut self.slots);
                let id = self.push(slot, extent.weight);
                self.add_property(span.tag_span());
                self.finish(id, anchor_id, extent)
            }
            Event::MappingStart {
                style, anchor_id, ..
            } => self.begin(Shape::Map, style, anchor_id, span),
            Event::SequenceStart {
                style, anchor_id, ..
            } => self.begin(Shape::List, style, anchor_id, span),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => self.end(range),
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, range),
            Event::Anchor { .. } => {
                self.slots.has_anchors = true;
                self.add_property(Some(span));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn push(&mut self, slot: Slot, weight: u64) -> NodeId {
        self.cursor = slot.end as usize;
        self.own_weight += weight;
        self.slots.push(slot)
    }

    fn add_property(&mut self, property: Option<Span>) {
        let Some(property) = property.and_then(|span| span.byte_range()) else {
            return;
        };
        self.cursor = self.cursor.max(property.end);
        self.slots.add_property(property);
    }

    /// Of the innermost open map or list.
    fn parent_shape(&self) -> Option<Shape> {
        self.open
            .last()
            .map(|parent| self.slots.all()[parent.id].shape)
    }

    fn expects_key(&self) -> bool {
        matches!(self.parent_shape(), Some(Shape::Map(_)))
            && self.open.last().is_some_and(|map| map.children % 2 == 0)
    }

    fn expects_flow_key(&self) -> bool {
        self.expects_key() && self.parent_shape() == Some(Shape::Map(Layout::Flow))
    }

    /// The parser takes a `//` comment and the key below it for one key. kubectl refuses them.
    fn is_comment_before_key(&self, scalar: Range<usize>) -> bool {
        syntax_error::starts_c_comment(&self.text[scalar.clone()])
            && self.expects_flow_key()
            && self.after_indicator() == self.cursor
            && self.lines().has_break(scalar.start, scalar.end)
    }

    /// Just past the `:`, `-` or `?` that the next node belongs to. The parser does not say.
    fn after_indicator(&self) -> usize {
        let mut at = self.lines().next_token(self.cursor);
        if self.lines().byte(at) == Some(b',') && self.expects_key() {
            at = self.lines().next_token(at + 1);
        }
        let indicator = match self.parent_shape() {
            Some(Shape::List(Layout::Block)) => b'-',
            Some(Shape::Map(_)) if self.expects_key() => b'?',
            Some(Shape::Map(_)) => b':',
            _ => return self.cursor,
        };
        if self.lines().byte(at) == Some(indicator) {
            at + 1
        } else {
            self.cursor
        }
    }

    fn begin(
        &mut self,
        shape: fn(Layout) -> Shape,
        style: StructureStyle,
        anchor: usize,
        span: Span,
    ) -> Result<(), BuildError> {
        let mut range = span.byte_range().unwrap_or_default();
        if self.open.len() == limits::MAX_DEPTH {
            return Err(BuildError::Refused(syntax_error::too_deep(range.start)));
        }
        let layout = match style {
            StructureStyle::Flow if matches!(self.text.get(range.clone()), Some("{" | "[")) => {
                Layout::Flow
            }
            StructureStyle::Flow => Layout::Pair,
            _ => Layout::Block,
        };
        let shape = shape(layout);
        if matches!(shape, Shape::List(Layout::Block)) {
            range.start = self.first_dash();
        }
        // The parser lets a tab indent the first member. kubectl does not, and no sibling could line up with it.
        if layout == Layout::Block
            && self.text[self.lines().skip_blanks_back(range.start)..range.start].contains('\t')
        {
            return Err(BuildError::Refused(syntax_error::tab_indent(
                self.text,
                range.start,
            )));
        }
        if layout != Layout::Flow {
            range.end = range.start;
        }
        let id = self.push(Slot::collection(shape, range), 1);
        self.add_property(span.tag_span());
        self.open.push(Open {
            id,
            anchor,
            children: 0,
            last_child: id,
            extent: Extent {
                weight: 1,
                height: 1,
            },
        });
        Ok(())
    }

    /// The parser starts a block list at or after its first dash, depending on its indentation.
    fn first_dash(&self) -> usize {
        let lines = self.lines();
        let mut at = lines.next_token(self.after_indicator());
        while matches!(lines.byte(at), Some(b'&' | b'!')) || self.text[at..].starts_with("---") {
            at = lines.next_token(
                at + lines.0[at..]
                    .iter()
                    .take_while(|byte| !byte.is_ascii_whitespace())
                    .count(),
            );
        }
        at
    }

    fn end(&mut self, closer: Range<usize>) -> Result<(), BuildError> {
        let Some(open) = self.open.pop() else {
            return Ok(());
        };
        if matches!(
            self.slots.all()[open.id].shape,
            Shape::Map(Layout::Flow) | Shape::List(Layout::Flow)
        ) {
            self.cursor = closer.start + 1;
        }
        self.slots.close(open.id, self.cursor);
        self.finish(open.id, open.anchor, open.extent)
    }

    fn alias(&mut self, anchor: usize, range: Range<usize>) -> Result<(), BuildError> {
        let at = range.start;
        let Some(&(target, extent)) = self.anchors.get(&anchor) else {
            return Err(refuse(
                at,
                "an alias refers to a value that contains it, which exceeds the alias expansion limit",
            ));
        };
        self.added_weight += extent.weight;
        let limit = limits::max_expansion(self.own_weight);
        if self.added_weight > limit {
            return Err(refuse(
                at,
                format!("aliases and merges exceed the alias expansion limit of {limit} nodes"),
            ));
        }
        if self.open.len() + extent.height > limits::MAX_DEPTH {
            return Err(BuildError::Refused(syntax_error::too_deep(at)));
        }
        self.slots.has_aliases = true;
        let id = self.push(Slot::alias(target, range), 1);
        self.finish(id, 0, extent)
    }

    /// Hands a whole node to its parent.
    fn finish(&mut self, id: NodeId, anchor: usize, extent: Extent) -> Result<(), BuildError> {
        if anchor != 0 {
            self.anchors.insert(anchor, (id, extent));
        }
        let is_key = self.expects_key();
        let Some(parent) = self.open.last_mut() else {
            return Ok(());
        };
        let previous = std::mem::replace(&mut parent.last_child, id);
        parent.children += 1;
        parent.extent.weight += extent.weight;
        parent.extent.height = parent.extent.height.max(extent.height + 1);

        self.slots.has_merge_keys |= is_key && self.slots.all()[id].is_merge_key(self.text);
        let slots = self.slots.all();
        let at = slots[id].start as usize;
        if is_key && extent.height > 0 {
            let problem = Problem::at(Mark(at), "a key is a map or a list, not text");
            return Err(BuildError::Refused(problem.help(
                "quote a value that starts with `{{`, or render the template first",
            )));
        }
        let is_value = !is_key && matches!(slots[parent.id].shape, Shape::Map(_));
        if is_value && slots[previous].is_merge_key(self.text) && !is_mergeable(&self.slots, id) {
            return Err(refuse(
                at,
                "the value of `<<` is not a map or a list of maps",
            ));
        }
        Ok(())
    }
}

fn is_mergeable(slots: &Slots, id: NodeId) -> bool {
    let is_map = |id: NodeId| matches!(slots.all()[slots.resolve(id)].shape, Shape::Map(_));
    is_map(id) || matches!(slots.all()[id].shape, Shape::List(_)) && slots.children(id).all(is_map)
}
