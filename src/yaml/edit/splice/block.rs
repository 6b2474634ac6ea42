//! Splices in block style, where a member is a run of lines.

use std::ops::Range;

use super::changes::{Addition, Changes};
use super::member::CollectionMember;
use super::splicer::{SpliceMode, Splicer};
use crate::yaml::edit::edits::NewValue;
use crate::yaml::edit::emit::{Block, Parts, spaces};
use crate::yaml::tree::node::Node;

impl<'d> Splicer<'d> {
    /// Spells something that goes before the line at `next_line`, without block scalars if they
    /// would swallow what follows.
    fn spell_before<T>(
        &self,
        next_line: usize,
        column: usize,
        step: usize,
        spell: impl Fn(Block) -> T,
    ) -> T {
        let lines = self.lines;
        let is_last = next_line == lines.0.len() && !self.text.padding().is_empty();
        let mut line = next_line;
        let mut is_clear = !is_last && self.mode == SpliceMode::Normal;
        while is_clear && line < lines.0.len() {
            let first = lines.skip_blanks(line);
            is_clear = first - line <= column || !lines.ends_line(line);
            if first < lines.end(first) {
                break;
            }
            line = lines.next(line);
        }
        spell(Block {
            step,
            block_scalars: is_clear,
        })
    }

    pub fn replace_in_block(
        &mut self,
        member: &CollectionMember<'d>,
        value: &NewValue<'d>,
        step: usize,
    ) {
        let (lines, old) = (self.lines, member.value);
        let column = lines.column(member.parent.start());
        let from = member.after_indicator().unwrap_or(old.lead());
        let (line_end, next_line) = (lines.end(old.end()), lines.next(old.end()));
        let Parts { head, body } =
            self.spell_before(next_line, column, step, |block| match member.key {
                Some(_) => block.of_key(value, column),
                None => block.of_item(value, column),
            });

        if body.is_empty() && !lines.has_break(from, old.end()) {
            let before = if old.lead() == from { " " } else { "" };
            let after = if lines.byte(old.end()) == Some(b'#') {
                " "
            } else {
                ""
            };
            return self.splice(old.lead()..old.end(), format!("{before}{head}{after}"));
        }
        if head.is_empty() && old.end() == from {
            return self.splice(next_line..next_line, body);
        }

        let comments = member.comments(from..line_end);
        if head.is_empty() && member.key.is_none() && comments.is_empty() {
            return self.splice(
                from..next_line,
                format!(" {}", body.trim_start_matches(' ')),
            );
        }
        let mut text = if head.is_empty() {
            Vec::new()
        } else {
            format!(" {head}").into_bytes()
        };
        let (beside, below) = comments.split_at(usize::from(
            comments
                .first()
                .is_some_and(|first| !lines.has_break(from, first.start)),
        ));
        for comment in beside {
            let start = lines.skip_blanks_back(comment.start);
            text.extend((start == comment.start).then_some(b' '));
            text.extend_from_slice(&self.text.bytes()[start..comment.end]);
        }
        text.push(b'\n');
        if head.is_empty() {
            text.extend(self.comment_lines(below, column + step));
            text.extend(body.bytes());
        } else {
            text.extend(body.bytes());
            text.extend(self.comment_lines(below, column));
        }
        self.splice(from..next_line, text);
    }

    pub fn comment_lines(&self, comments: &[Range<usize>], column: usize) -> Vec<u8> {
        let line = |comment: &Range<usize>| {
            [
                spaces(column).as_bytes(),
                &self.text.bytes()[comment.clone()],
                b"\n",
            ]
            .concat()
        };
        comments.iter().flat_map(line).collect()
    }

    pub fn add_and_remove_lines(&mut self, node: Node<'d>, changes: &Changes<'_, 'd>, step: usize) {
        let column = self.lines.column(node.start());
        for group in changes.additions.chunk_by(|a, b| a.before == b.before) {
            self.add_lines(changes, group, column, step);
        }
        for (member, _) in changes.members.iter().filter(|(_, action)| !action.stays()) {
            self.remove_lines(member, column);
        }
        if changes.additions.is_empty() && !changes.keeps_any() {
            // With no lines at all, the map would turn into null.
            let end = self.lines.next(node.end());
            self.splice(end..end, format!("{}{{}}\n", spaces(column)));
        }
    }

    fn add_lines(
        &mut self,
        changes: &Changes<'_, 'd>,
        group: &[Addition<'_, 'd>],
        column: usize,
        step: usize,
    ) {
        let lines = self.lines;
        let spell = |block: Block| -> String {
            let member = |addition: &Addition<'_, 'd>| match addition.key {
                Some(key) => block.entry(key, &addition.value, column),
                None => block.item(&addition.value, column),
            };
            group.iter().map(member).collect()
        };
        let (first, first_action) = &changes.members[0];
        let at = match group[0].before {
            0 if lines.begins_line(first.start) => self.start_of_first_line(first, column),
            // The first key shares its line with a dash, and the new one takes its place there.
            0 if first_action.stays() => {
                let text = spell(Block {
                    step,
                    block_scalars: self.mode == SpliceMode::Normal,
                });
                return self.splice(
                    first.start..first.start,
                    format!("{}{}", text.trim_start_matches(' '), spaces(column)),
                );
            }
            before => {
                let mut at = lines.next(changes.members[before.saturating_sub(1)].0.end());
                // A comment that is indented further belongs to the member above it.
                while lines
                    .comment_column(at)
                    .is_some_and(|comment| comment > column)
                {
                    at = lines.next(at);
                }
                at
            }
        };
        let text = self.spell_before(at, column, step, spell);
        self.splice(at..at, text);
    }

    /// Above the comments that describe a map's first member. Those above a whole document describe more.
    fn start_of_first_line(&self, first: &CollectionMember<'d>, column: usize) -> usize {
        if column == 0 || first.parent.id == 0 {
            return self.lines.start(first.start);
        }
        self.lines.start_of_comments_above(first.start, 0)
    }

    /// Comments stay, each on a line of its own.
    fn remove_lines(&mut self, member: &CollectionMember<'d>, column: usize) {
        let lines = self.lines;
        let mut end = lines.next(member.end());
        while self.mode == SpliceMode::Cautious && end < lines.0.len() && lines.ends_line(end) {
            end = lines.next(end);
        }
        let comments = self.comment_lines(&member.comments(member.start..end), column);
        if lines.begins_line(member.start) {
            self.splice(lines.start(member.start)..end, comments);
        } else {
            self.splice(
                lines.skip_blanks_back(member.start)..end,
                [b"\n", &comments[..]].concat(),
            );
        }
    }
}
