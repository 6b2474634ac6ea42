//! Splices between brackets, where commas separate the members. JSON is always here.

use std::ops::Range;

use super::changes::{Addition, Changes};
use super::member::CollectionMember;
use super::splicer::Splicer;
use crate::yaml::edit::edits::NewValue;
use crate::yaml::edit::emit::Flow;

impl<'d> Splicer<'d> {
    /// The blanks before a member that begins its line.
    fn indent_of(&self, member: &CollectionMember<'d>) -> Option<&'d str> {
        let start = self.lines.skip_blanks_back(member.start);
        self.lines
            .begins_line(member.start)
            .then(|| &self.text.readable[start..member.start])
    }

    /// The habits that `member` shows or, if it has no key to show them, that the document does.
    fn flow_style(&self, member: &CollectionMember<'d>) -> Flow {
        let text = &*self.text.readable;
        let own_entry = member
            .key
            .map(|key| (key, member.value))
            .or_else(|| member.value.pairs().next());
        let entry = own_entry.or_else(|| self.root.pairs().next());
        let quoted = entry.is_some_and(|(key, _)| key.spelling().starts_with('"'));
        let colon = match entry.map(|(key, value)| &text[key.end()..value.lead()]) {
            Some(":") if quoted => ":",
            Some(" : ") => " : ",
            _ => ": ",
        };
        let step = self.indent_of(member).map(|indent| {
            let opening_line = self.lines.start(member.parent.start());
            let outer = &text[opening_line..self.lines.skip_blanks(opening_line)];
            indent.strip_prefix(outer).unwrap_or("  ").to_owned()
        });
        Flow {
            quoted,
            colon,
            comma: if colon == ":" { "," } else { ", " },
            step,
        }
    }

    pub fn replace_in_flow(&mut self, member: &CollectionMember<'d>, value: &NewValue<'d>) {
        let (lines, old) = (self.lines, member.value);
        let indent = self.indent_of(member).unwrap_or_default();
        let mut text = self.flow_style(member).value(value, indent).into_bytes();
        if member.key.is_some() && old.lead() == old.end() {
            text.insert(0, b' ');
        }
        text.extend(self.comments_within(member, old.lead()..old.end()));
        text.extend((lines.byte(old.end()) == Some(b'#')).then_some(b' '));
        self.splice(old.lead()..old.end(), text);
    }

    /// The comments in a range that is about to go, spelled so that they can take its place.
    fn comments_within(&self, member: &CollectionMember<'d>, range: Range<usize>) -> Vec<u8> {
        let with_break = |comment: Range<usize>| {
            let indent = vec![b' '; self.lines.column(member.start)];
            [b" ", &self.text.bytes()[comment], b"\n", &indent[..]].concat()
        };
        member
            .comments(range)
            .into_iter()
            .flat_map(with_break)
            .collect()
    }

    /// At least one member stays, or the whole collection would have been replaced.
    pub fn add_and_remove_flow_members(&mut self, changes: &Changes<'_, 'd>) {
        let Some(last_kept) = changes
            .members
            .iter()
            .rposition(|(_, action)| action.stays())
        else {
            return;
        };
        let mut additions = &changes.additions[..];
        let tail = self.tail_before_bracket(changes, last_kept);
        let apart = if tail.is_some() {
            last_kept + 1
        } else {
            changes.members.len()
        };
        for (index, (member, action)) in changes.members[..apart].iter().enumerate() {
            if !action.stays() {
                self.remove_flow_member(member, index > last_kept);
                continue;
            }
            let (before, rest) =
                additions.split_at(additions.partition_point(|addition| addition.before <= index));
            self.add_before(member, before);
            additions = rest;
        }
        let trailing_comma = changes
            .members
            .last()
            .is_some_and(|(member, _)| member.comma().is_some());
        self.add_after_last(&changes.members[last_kept].0, additions, trailing_comma);
        tail.into_iter().for_each(|tail| self.splice(tail, ""));
    }

    /// The members after `last_kept`, if the closing bracket shares their last line and can move up in their place.
    fn tail_before_bracket(
        &self,
        changes: &Changes<'_, 'd>,
        last_kept: usize,
    ) -> Option<Range<usize>> {
        let removed = &changes.members[last_kept + 1..];
        let end =
            |member: &CollectionMember<'d>| member.comma().map_or(member.end(), |comma| comma + 1);
        let ((first, _), (last, _)) = (removed.first()?, removed.last()?);
        let has_comments = removed
            .iter()
            .any(|(member, _)| !member.comments(member.floor..end(member)).is_empty());
        let is_followed = changes
            .additions
            .iter()
            .any(|addition| addition.before > last_kept);
        (!has_comments && !is_followed && !self.lines.ends_line(end(last)))
            .then(|| first.floor..end(last))
    }

    fn spell_members(
        &self,
        flow: &Flow,
        additions: &[Addition<'_, 'd>],
        indent: &str,
    ) -> Vec<String> {
        let spell = |addition: &Addition<'_, 'd>| match addition.key {
            Some(key) => flow.entry(key, &addition.value, indent),
            None => flow.value(&addition.value, indent),
        };
        additions.iter().map(spell).collect()
    }

    fn add_before(&mut self, member: &CollectionMember<'d>, additions: &[Addition<'_, 'd>]) {
        if additions.is_empty() {
            return;
        }
        let (flow, indent) = (self.flow_style(member), self.indent_of(member));
        let members = self
            .spell_members(&flow, additions, indent.unwrap_or_default())
            .into_iter();
        let (at, text): (_, String) = match indent {
            Some(indent) => (
                self.lines
                    .start_of_comments_above(member.start, member.floor),
                members.map(|new| format!("{indent}{new},\n")).collect(),
            ),
            None => (member.start, members.map(|new| new + flow.comma).collect()),
        };
        self.splice(at..at, text);
    }

    /// Adds members after the last one that stays, and settles the comma after it.
    fn add_after_last(
        &mut self,
        last: &CollectionMember<'d>,
        additions: &[Addition<'_, 'd>],
        trailing_comma: bool,
    ) {
        let (lines, comma) = (self.lines, last.comma());
        let (flow, indent) = (self.flow_style(last), self.indent_of(last));
        let members = self.spell_members(&flow, additions, indent.unwrap_or_default());
        // A comma right after an empty value would become part of its key, anchor or tag.
        let gap = if last.value.spelling().is_empty() {
            " "
        } else {
            ""
        };
        let tail = comma.map_or(last.end(), |comma| comma + 1);

        if let Some(indent) = indent.filter(|_| !members.is_empty() && lines.ends_line(tail)) {
            if comma.is_none() {
                self.splice(tail..tail, format!("{gap},"));
            }
            let closing = if trailing_comma { "," } else { "" };
            let at = lines.next(tail);
            return self.splice(
                at..at,
                format!(
                    "{indent}{}{closing}\n",
                    members.join(&format!(",\n{indent}"))
                ),
            );
        }
        if !members.is_empty() {
            let separator = indent.map_or(flow.comma.to_owned(), |indent| format!(",\n{indent}"));
            let after = if lines.byte(last.end()) == Some(b'#') {
                " "
            } else {
                ""
            };
            self.splice(
                last.end()..last.end(),
                format!("{gap}{separator}{}{after}", members.join(&separator)),
            );
        }
        if let Some(comma) = comma.filter(|_| !trailing_comma) {
            self.remove_comma(comma);
        }
    }

    fn remove_comma(&mut self, comma: usize) {
        let keeps_comment_apart = self.lines.byte(comma + 1) == Some(b'#');
        self.splice(comma..comma + 1, if keeps_comment_apart { " " } else { "" });
    }

    /// `at_end` says that no later member stays, so the blanks before this one go rather than those after it.
    fn remove_flow_member(&mut self, member: &CollectionMember<'d>, at_end: bool) {
        let lines = self.lines;
        let end = member.comma().map_or(member.end(), |comma| comma + 1);
        if self.indent_of(member).is_some() && lines.ends_line(end) {
            let comments = member.comments(member.start..lines.end(end));
            let text = self.comment_lines(&comments, lines.column(member.start));
            return self.splice(lines.start(member.start)..lines.next(end), text);
        }
        let mut text = self.comments_within(member, member.start..end);
        let range = if at_end || lines.ends_line(end) {
            text.extend((lines.byte(end) == Some(b'#')).then_some(b' '));
            if self.indent_of(member).is_some() {
                member.start..end
            } else {
                lines.skip_blanks_back(member.start)..end
            }
        } else {
            member.start..lines.skip_blanks(end)
        };
        self.splice(range, text);
    }
}
