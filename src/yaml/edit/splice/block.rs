//! Splices in block style, where a member is a run of lines.

use std::ops::Range;

use super::changes::{Addition, MemberChanges};
use super::member::CollectionMember;
use super::splicer::{SpliceMode, Splicer};
use crate::yaml::edit::emit::{BlockStyle, BlockValue, spaces};
use crate::yaml::edit::new_value::NewValue;
use crate::yaml::tree::node::Node;

impl<'d> Splicer<'d> {
    pub fn add_and_remove_lines(
        &mut self,
        node: Node<'d>,
        changes: &MemberChanges<'_, 'd>,
        step: usize,
    ) {
        let column = self.lines.column(node.start());
        for group in changes
            .additions
            .chunk_by(|left, right| left.before == right.before)
        {
            self.add_lines(changes, group, column, step);
        }
        for written in &changes.written {
            if !written.stays() {
                self.remove_lines(&written.member, column);
            }
        }
        if changes.additions.is_empty() && !changes.keeps_any() {
            // With no lines at all, the map would turn into null.
            let end = self.lines.next(node.end());
            self.insert(end, spaces(column) + "{}\n");
        }
    }

    /// Adds members that all go to one place.
    fn add_lines(
        &mut self,
        changes: &MemberChanges<'_, 'd>,
        group: &[Addition<'_, 'd>],
        column: usize,
        step: usize,
    ) {
        let before = group[0].before;
        let first = &changes.written[0];
        let at = if before > 0 {
            self.line_after(&changes.written[before - 1].member, column)
        } else if self.lines.begins_line(first.member.start()) {
            self.line_before_first(&first.member, column)
        } else if !first.stays() {
            self.line_after(&first.member, column)
        } else {
            // The first key shares its line with a dash, and the new one takes its place there.
            let style = BlockStyle {
                step,
                allows_block_scalars: self.mode == SpliceMode::Normal,
            };
            let lines = spell_lines(style, group, column) + &spaces(column);
            self.insert(first.member.start(), &lines[column..]);
            return;
        };
        let style = self.style_before(at, column, step);
        self.insert(at, spell_lines(style, group, column));
    }

    /// The start of the line after `member`. A comment that is indented further belongs to the member.
    fn line_after(&self, member: &CollectionMember<'d>, column: usize) -> usize {
        let mut line = self.lines.next(member.end());
        while self
            .lines
            .comment_column(line)
            .is_some_and(|comment| comment > column)
        {
            line = self.lines.next(line);
        }
        line
    }

    /// Where lines go that precede a map's first member: above the comments that describe it.
    /// Comments at the top of a document describe all of it, so they stay on top.
    fn line_before_first(&self, first: &CollectionMember<'d>, column: usize) -> usize {
        if column == 0 || first.parent.id == self.root.id {
            return self.lines.start(first.start());
        }
        self.lines.start_of_comments_above(first.start(), 0)
    }

    /// The style for a member at `column` whose last line comes just before `next_line`.
    fn style_before(&self, next_line: usize, column: usize, step: usize) -> BlockStyle {
        BlockStyle {
            step,
            allows_block_scalars: self.mode == SpliceMode::Normal
                && self.ends_block_scalar(next_line, column),
        }
    }

    /// Whether the text from `line` on would stay out of a block scalar whose key is at `column`.
    fn ends_block_scalar(&self, mut line: usize, column: usize) -> bool {
        let lines = self.lines;
        if line == lines.0.len() {
            // In an input with no final line break, the scalar would lose its own.
            return self.text.padding().is_empty();
        }
        while line < lines.0.len() {
            let first = lines.skip_blanks(line);
            if !lines.ends_line(first) {
                return true;
            }
            // The line is blank or a comment. If it is indented further, it would be text.
            if first - line > column {
                return false;
            }
            if lines.byte(first) == Some(b'#') {
                return true;
            }
            line = lines.next(line);
        }
        true
    }

    /// Comments stay, each on a line of its own.
    fn remove_lines(&mut self, member: &CollectionMember<'d>, column: usize) {
        let lines = self.lines;
        let start = member.start();
        let mut end = lines.next(member.end());
        if self.mode == SpliceMode::Cautious {
            while end < lines.0.len() && lines.ends_line(end) {
                end = lines.next(end);
            }
        }
        let mut comments = self.comment_lines(&member.comments(start..end), column);
        if !lines.begins_line(start) {
            // The dash before the member keeps its line.
            comments.insert(0, b'\n');
        }
        self.splice(lines.skip_blanks_back(start)..end, comments);
    }

    pub fn replace_in_block(
        &mut self,
        member: &CollectionMember<'d>,
        value: &NewValue<'d>,
        step: usize,
    ) {
        let lines = self.lines;
        let old = member.value;
        let column = lines.column(member.parent.start());
        let from = member.after_indicator().unwrap_or(old.outer_start());
        let next_line = lines.next(old.end());
        let style = self.style_before(next_line, column, step);
        let BlockValue { head, body } = match member.key {
            Some(_) => style.value_of_key(value, column),
            None => style.value_of_item(value, column),
        };

        // If neither value takes more lines, the rest of the line stays as it is.
        if body.is_empty() && !lines.has_break(from, old.end()) {
            let before = if old.outer_start() == from { " " } else { "" };
            let after = self.space_before_comment(old.end());
            self.splice(
                old.outer_start()..old.end(),
                [before, &head, after].concat(),
            );
            return;
        }
        // A map or list goes below a key that has no value.
        if head.is_empty() && old.end() == from {
            self.insert(next_line, body);
            return;
        }
        let comments = member.comments(from..lines.end(old.end()));
        // A map or list starts on the line of its dash.
        if head.is_empty() && member.key.is_none() && comments.is_empty() {
            self.splice(
                from..next_line,
                format!(" {}", body.trim_start_matches(' ')),
            );
            return;
        }

        let mut text = Vec::new();
        if !head.is_empty() {
            text.push(b' ');
            text.extend(head.bytes());
        }
        let mut below = &comments[..];
        if let Some((first, rest)) = comments.split_first()
            && !lines.has_break(from, first.start)
        {
            text.extend(self.comment_with_its_blanks(first));
            below = rest;
        }
        text.push(b'\n');
        // Comments cannot stand between the header of a block scalar and its lines.
        if head.is_empty() {
            text.extend(self.comment_lines(below, column + step));
            text.extend(body.bytes());
        } else {
            text.extend(body.bytes());
            text.extend(self.comment_lines(below, column));
        }
        self.splice(from..next_line, text);
    }

    /// The comment after the blanks that precede it, or else after one space.
    fn comment_with_its_blanks(&self, comment: &Range<usize>) -> Vec<u8> {
        let start = self.lines.skip_blanks_back(comment.start);
        let mut text = self.text.bytes()[start..comment.end].to_vec();
        if start == comment.start {
            text.insert(0, b' ');
        }
        text
    }

    pub fn comment_lines(&self, comments: &[Range<usize>], column: usize) -> Vec<u8> {
        let mut text = Vec::new();
        for comment in comments {
            text.extend(spaces(column).bytes());
            text.extend_from_slice(&self.text.bytes()[comment.clone()]);
            text.push(b'\n');
        }
        text
    }
}

fn spell_lines(style: BlockStyle, additions: &[Addition<'_, '_>], column: usize) -> String {
    let mut lines = String::new();
    for addition in additions {
        match addition.key {
            Some(key) => style.push_entry(&mut lines, key, &addition.value, column),
            None => style.push_item(&mut lines, &addition.value, column),
        }
    }
    lines
}
