//! Splices between brackets, where commas separate the members. JSON is always here.

use std::ops::Range;

use super::changes::{Addition, MemberChanges, WrittenMember};
use super::member::CollectionMember;
use super::splicer::Splicer;
use crate::yaml::edit::emit::{FlowStyle, spaces};
use crate::yaml::edit::new_value::NewValue;

/// Where a removed member stands among those that stay.
#[derive(Clone, Copy, PartialEq)]
enum RemovedAt {
    BeforeLastKept,
    AfterLastKept,
}

/// Whether the collection has a comma after its last member, as `[a, b,]` does.
#[derive(Clone, Copy, PartialEq)]
enum TrailingComma {
    Present,
    Absent,
}

impl<'d> Splicer<'d> {
    /// At least one member stays, or the whole collection would have been replaced.
    pub fn add_and_remove_flow_members(&mut self, changes: &MemberChanges<'_, 'd>) {
        let written = &changes.written;
        let Some(last_kept) = written.iter().rposition(WrittenMember::stays) else {
            return;
        };
        let mut additions = &changes.additions[..];
        for (index, current) in written[..=last_kept].iter().enumerate() {
            if current.stays() {
                let count = additions.partition_point(|addition| addition.before <= index);
                self.add_before(&current.member, &additions[..count]);
                additions = &additions[count..];
            } else {
                self.remove_flow_member(&current.member, RemovedAt::BeforeLastKept);
            }
        }

        let removed = &written[last_kept + 1..];
        let tail = if additions.is_empty() {
            self.tail_before_bracket(removed)
        } else {
            None
        };
        if tail.is_none() {
            for current in removed {
                self.remove_flow_member(&current.member, RemovedAt::AfterLastKept);
            }
        }
        let trailing_comma = match written[written.len() - 1].member.comma() {
            Some(_) => TrailingComma::Present,
            None => TrailingComma::Absent,
        };
        self.add_after_last(&written[last_kept].member, additions, trailing_comma);
        if let Some(tail) = tail {
            self.splice(tail, "");
        }
    }

    /// All the text of the last members, which are `removed`, if the closing bracket shares their
    /// last line and can move up in their place.
    fn tail_before_bracket(&self, removed: &[WrittenMember<'_, 'd>]) -> Option<Range<usize>> {
        let start = removed.first()?.member.previous_end;
        let end = removed.last()?.member.end_with_comma();
        for WrittenMember { member, .. } in removed {
            if !member
                .comments(member.previous_end..member.end_with_comma())
                .is_empty()
            {
                return None;
            }
        }
        if self.lines.ends_line(end) {
            None
        } else {
            Some(start..end)
        }
    }

    fn add_before(&mut self, member: &CollectionMember<'d>, additions: &[Addition<'_, 'd>]) {
        if additions.is_empty() {
            return;
        }
        let style = self.flow_style(member);
        if let Some(indent) = self.indent_of(member) {
            let members = spell_members(&style, additions, indent).join(&format!(",\n{indent}"));
            let at = self
                .lines
                .start_of_comments_above(member.start(), member.previous_end);
            self.insert(at, format!("{indent}{members},\n"));
        } else {
            let members = spell_members(&style, additions, "").join(style.comma);
            self.insert(member.start(), members + style.comma);
        }
    }

    /// Adds members after the last one that stays, and settles the comma after it.
    fn add_after_last(
        &mut self,
        last: &CollectionMember<'d>,
        additions: &[Addition<'_, 'd>],
        trailing_comma: TrailingComma,
    ) {
        if !additions.is_empty() {
            let style = self.flow_style(last);
            let indent = self.indent_of(last);
            let separator = match indent {
                Some(indent) => format!(",\n{indent}"),
                None => style.comma.to_owned(),
            };
            let members =
                spell_members(&style, additions, indent.unwrap_or_default()).join(&separator);
            if let Some(indent) = indent
                && self.lines.ends_line(last.end_with_comma())
            {
                self.add_lines_below(last, format!("{indent}{members}"), trailing_comma);
                return;
            }
            let before = space_before_comma(last);
            let after = self.space_before_comment(last.end());
            self.insert(last.end(), [before, &separator, &members, after].concat());
        }
        if trailing_comma == TrailingComma::Absent
            && let Some(comma) = last.comma()
        {
            self.splice(comma..comma + 1, self.space_before_comment(comma + 1));
        }
    }

    /// Puts `lines` below `last`, which ends its line but for a comma and a comment.
    fn add_lines_below(
        &mut self,
        last: &CollectionMember<'d>,
        mut lines: String,
        trailing_comma: TrailingComma,
    ) {
        if last.comma().is_none() {
            self.insert(last.end(), [space_before_comma(last), ","].concat());
        }
        if trailing_comma == TrailingComma::Present {
            lines.push(',');
        }
        lines.push('\n');
        self.insert(self.lines.next(last.end_with_comma()), lines);
    }

    fn remove_flow_member(&mut self, member: &CollectionMember<'d>, place: RemovedAt) {
        let lines = self.lines;
        let start = member.start();
        let end = member.end_with_comma();
        if lines.begins_line(start) && lines.ends_line(end) {
            let comments = member.comments(start..lines.end(end));
            let text = self.comment_lines(&comments, lines.column(start));
            self.splice(lines.start(start)..lines.next(end), text);
            return;
        }
        let mut text = self.comments_within(member, start..end);
        // The blanks after the member go with it if another follows on its line, and otherwise those before it.
        if place == RemovedAt::BeforeLastKept && !lines.ends_line(end) {
            self.splice(start..lines.skip_blanks(end), text);
            return;
        }
        text.extend(self.space_before_comment(end).bytes());
        if lines.begins_line(start) {
            self.splice(start..end, text);
        } else {
            self.splice(lines.skip_blanks_back(start)..end, text);
        }
    }

    pub fn replace_in_flow(&mut self, member: &CollectionMember<'d>, value: &NewValue<'d>) {
        let old = member.value.outer_start()..member.value.end();
        let indent = self.indent_of(member).unwrap_or_default();
        let mut text = self.flow_style(member).value(value, indent).into_bytes();
        if member.key.is_some() && old.is_empty() {
            text.insert(0, b' ');
        }
        text.extend(self.comments_within(member, old.clone()));
        text.extend(self.space_before_comment(old.end).bytes());
        self.splice(old, text);
    }

    /// The comments in a range that is about to go, spelled so that they can take its place.
    fn comments_within(&self, member: &CollectionMember<'d>, range: Range<usize>) -> Vec<u8> {
        let mut text = Vec::new();
        let comments = member.comments(range);
        if comments.is_empty() {
            return text;
        }
        let indent = spaces(self.lines.column(member.start()));
        for comment in comments {
            text.push(b' ');
            text.extend_from_slice(&self.text.bytes()[comment]);
            text.push(b'\n');
            text.extend(indent.bytes());
        }
        text
    }

    /// The blanks before a member that begins its line.
    fn indent_of(&self, member: &CollectionMember<'d>) -> Option<&'d str> {
        let start = member.start();
        if !self.lines.begins_line(start) {
            return None;
        }
        Some(&self.text.readable[self.lines.skip_blanks_back(start)..start])
    }

    /// The style that `member` is written in. If it has no key to show that, the document's first key does.
    fn flow_style(&self, member: &CollectionMember<'d>) -> FlowStyle {
        let text = &*self.text.readable;
        let example = match member.key {
            Some(key) => Some((key, member.value)),
            None => member.value.pairs().next().or(self.root.pairs().next()),
        };
        let mut style = FlowStyle {
            is_quoted: false,
            colon: ": ",
            comma: ", ",
            step: None,
        };
        if let Some((key, value)) = example {
            style.is_quoted = key.spelling().starts_with('"');
            match &text[key.end()..value.outer_start()] {
                ":" if style.is_quoted => {
                    style.colon = ":";
                    style.comma = ",";
                }
                " : " => style.colon = " : ",
                _ => {}
            }
        }
        if let Some(indent) = self.indent_of(member) {
            let opening_line = self.lines.start(member.parent.start());
            let outer = &text[opening_line..self.lines.skip_blanks(opening_line)];
            style.step = Some(indent.strip_prefix(outer).unwrap_or("  ").to_owned());
        }
        style
    }
}

fn spell_members(style: &FlowStyle, additions: &[Addition<'_, '_>], indent: &str) -> Vec<String> {
    let spell = |addition: &Addition<'_, '_>| match addition.key {
        Some(key) => style.entry(key, &addition.value, indent),
        None => style.value(&addition.value, indent),
    };
    additions.iter().map(spell).collect()
}

/// A comma right after an empty value would become part of its key, anchor or tag.
fn space_before_comma(member: &CollectionMember<'_>) -> &'static str {
    if member.value.spelling().is_empty() {
        " "
    } else {
        ""
    }
}
