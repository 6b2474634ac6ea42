//! Turns the parser's events into a tree with exact spans, within the limits.

use std::collections::HashMap;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, Span, StructureStyle};

use super::mask::Masks;
use super::scalars::ParsedScalar;
use super::syntax_error;
use crate::yaml::dialect::Dialect;
use crate::yaml::limits;
use crate::yaml::lines::Lines;
use crate::yaml::problem::{Mark, Problem};
use crate::yaml::tree::record::{Layout, NodeId, NodeRecord, Shape};
use crate::yaml::tree::table::NodeTable;

pub fn nodes(text: &str, dialect: Dialect, masks: &Masks) -> Result<NodeTable, BuildError> {
    let lines = Lines(text.as_bytes());
    if lines.byte(lines.next_token(0)) == Some(b'%') && only_directives(text) {
        return Ok(NodeTable::default());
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
        nodes: NodeTable::for_text(text),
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
                let at = error.marker().byte_offset().unwrap_or(0);
                return Err(BuildError::Syntax(error.kind().clone(), at));
            }
        }
    }
    if !builder.nodes.records().is_empty() {
        builder.nodes.ignored_from = start_of_ignored_text(text, builder.cursor);
    }
    Ok(builder.nodes)
}

/// Where more than comments, `...` and directives follow the value that ends at `end`.
fn start_of_ignored_text(text: &str, end: usize) -> Option<usize> {
    let lines = Lines(text.as_bytes());
    let mut rest = lines.next_token(end);
    while text[rest..].starts_with("...") {
        rest = lines.next_token(rest + 3);
    }
    if only_directives(&text[rest..]) {
        None
    } else {
        Some(rest)
    }
}

/// `%YAML 1.2` stands before the `---` of its document, and so in a chunk of its own.
fn only_directives(text: &str) -> bool {
    text.split(['\n', '\r'])
        .all(|line| line.starts_with("%YAML ") || Lines(line.as_bytes()).ends_line(0))
}

pub enum BuildError {
    /// The parser's own error, at an offset. A mask may repair it.
    Syntax(ErrorKind, usize),
    Refused(Problem),
}

fn refuse(at: usize, message: impl Into<String>) -> BuildError {
    BuildError::Refused(Problem::at(Mark(at), message))
}

/// The parser's number for an anchor.
type AnchorId = usize;
const NO_ANCHOR: AnchorId = 0;

#[derive(Clone, Copy)]
struct AnchoredNode {
    id: NodeId,
    extent: Extent,
}

/// How large a node is once its aliases are expanded.
#[derive(Clone, Copy, Default)]
struct Extent {
    /// See `limits::weight`.
    weight: u64,
    /// The levels of maps and lists. A scalar has none.
    height: usize,
}

/// A map or list whose end has not come yet.
struct OpenCollection {
    id: NodeId,
    anchor: AnchorId,
    children: usize,
    last_child: NodeId,
    extent: Extent,
}

struct Builder<'b> {
    text: &'b str,
    masks: &'b Masks,
    nodes: NodeTable,
    open: Vec<OpenCollection>,
    /// The finished nodes that have an anchor.
    anchors: HashMap<AnchorId, AnchoredNode>,
    /// The end of the last token read.
    cursor: usize,
    /// The weight of the nodes as they are written.
    own_weight: u64,
    /// The weight that expanding the aliases would add.
    added_weight: u64,
}

impl Builder<'_> {
    fn lines(&self) -> Lines<'_> {
        Lines(self.text.as_bytes())
    }

    fn take(&mut self, event: Event<'_>, span: Span) -> Result<(), BuildError> {
        let range = span.byte_range().unwrap_or_default();
        match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let parsed = ParsedScalar {
                    value: &value,
                    style,
                    tag: tag.as_deref(),
                    span: range,
                    is_key: self.expects_key(),
                };
                self.scalar(parsed, anchor_id, span.tag_span())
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
                self.nodes.has_anchors = true;
                self.add_property(Some(span));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn scalar(
        &mut self,
        mut parsed: ParsedScalar<'_>,
        anchor: AnchorId,
        tag: Option<Span>,
    ) -> Result<(), BuildError> {
        let start = parsed.span.start;
        // Between brackets, kubectl needs no space after the `?` that announces a key.
        if self.text[parsed.span.clone()].starts_with('?') && self.expects_flow_key() {
            return Err(BuildError::Syntax(ErrorKind::MappingKeyNotAllowed, start));
        }
        if self.is_comment_before_key(parsed.span.clone()) {
            return Err(BuildError::Syntax(ErrorKind::MappingValueNotAllowed, start));
        }
        let is_missing = matches!(parsed.style, ScalarStyle::Plain { implicit: true, .. });
        if is_missing {
            let at = self.after_indicator();
            parsed.span = at..at;
        }
        let weight = limits::weight(parsed.value.len());
        let record = parsed.to_record(self.text, self.masks, &mut self.nodes);
        let id = self.push(record, weight);
        self.add_property(tag);
        self.finish(id, anchor, Extent { weight, height: 0 })
    }

    fn push(&mut self, record: NodeRecord, weight: u64) -> NodeId {
        self.cursor = record.end as usize;
        self.own_weight += weight;
        self.nodes.push(record)
    }

    fn add_property(&mut self, property: Option<Span>) {
        let Some(property) = property.and_then(|span| span.byte_range()) else {
            return;
        };
        self.cursor = self.cursor.max(property.end);
        self.nodes.add_property(property);
    }

    /// The shape of the innermost open map or list.
    fn parent_shape(&self) -> Option<Shape> {
        self.open
            .last()
            .map(|parent| self.nodes.records()[parent.id].shape)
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
        anchor: AnchorId,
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
        if layout == Layout::Block && self.follows_tab(range.start) {
            let problem = syntax_error::tab_indent(self.text, range.start);
            return Err(BuildError::Refused(problem));
        }
        if layout != Layout::Flow {
            range.end = range.start;
        }
        let id = self.push(NodeRecord::collection(shape, range), 1);
        self.add_property(span.tag_span());
        self.open.push(OpenCollection {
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

    /// Whether there is a tab among the blanks before `at`.
    fn follows_tab(&self, at: usize) -> bool {
        self.text[self.lines().skip_blanks_back(at)..at].contains('\t')
    }

    /// The parser starts a block list at or after its first dash, depending on its indentation.
    fn first_dash(&self) -> usize {
        let lines = self.lines();
        let mut at = lines.next_token(self.after_indicator());
        while matches!(lines.byte(at), Some(b'&' | b'!')) || self.text[at..].starts_with("---") {
            let word = lines.0[at..]
                .iter()
                .take_while(|byte| !byte.is_ascii_whitespace());
            at = lines.next_token(at + word.count());
        }
        at
    }

    fn end(&mut self, closer: Range<usize>) -> Result<(), BuildError> {
        let Some(open) = self.open.pop() else {
            return Ok(());
        };
        if self.nodes.records()[open.id].is_flow() {
            self.cursor = closer.start + 1;
        }
        self.nodes.close(open.id, self.cursor);
        self.finish(open.id, open.anchor, open.extent)
    }

    fn alias(&mut self, anchor: AnchorId, range: Range<usize>) -> Result<(), BuildError> {
        let at = range.start;
        let Some(&AnchoredNode { id: target, extent }) = self.anchors.get(&anchor) else {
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
        self.nodes.has_aliases = true;
        let id = self.push(NodeRecord::alias(target, range), 1);
        self.finish(id, NO_ANCHOR, extent)
    }

    /// Hands a whole node to its parent.
    fn finish(&mut self, id: NodeId, anchor: AnchorId, extent: Extent) -> Result<(), BuildError> {
        if anchor != NO_ANCHOR {
            self.anchors.insert(anchor, AnchoredNode { id, extent });
        }
        let is_key = self.expects_key();
        let Some(parent) = self.open.last_mut() else {
            return Ok(());
        };
        let previous = std::mem::replace(&mut parent.last_child, id);
        parent.children += 1;
        parent.extent.weight += extent.weight;
        parent.extent.height = parent.extent.height.max(extent.height + 1);

        let records = self.nodes.records();
        let at = records[id].span().start;
        if is_key {
            if extent.height > 0 {
                let problem = Problem::at(Mark(at), "a key is a map or a list, not text");
                let help = "quote a value that starts with `{{`, or render the template first";
                return Err(BuildError::Refused(problem.help(help)));
            }
            self.nodes.has_merge_keys |= records[id].is_merge_key(self.text);
            return Ok(());
        }
        let is_in_map = matches!(records[parent.id].shape, Shape::Map(_));
        let is_merged = is_in_map && records[previous].is_merge_key(self.text);
        if is_merged && !is_mergeable(&self.nodes, id) {
            return Err(refuse(
                at,
                "the value of `<<` is not a map or a list of maps",
            ));
        }
        Ok(())
    }
}

fn is_mergeable(nodes: &NodeTable, id: NodeId) -> bool {
    let is_map = |id: NodeId| matches!(nodes.records()[nodes.resolve(id)].shape, Shape::Map(_));
    is_map(id)
        || matches!(nodes.records()[id].shape, Shape::List(_)) && nodes.children(id).all(is_map)
}
