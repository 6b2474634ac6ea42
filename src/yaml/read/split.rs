//! Finds the documents of a stream where kubectl does, without parsing YAML.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem::Finder;

use super::encoding::BOM;
use super::json_end::json_end;
use crate::yaml::dialect::Dialect;
use crate::yaml::lines::{Lines, is_break};
use crate::yaml::problem::Mark;

/// One document of an input, without its separator line and byte order mark.
#[derive(Clone, Copy, Debug)]
pub struct Chunk<'t> {
    pub bytes: &'t [u8],
    pub dialect: Dialect,
    start: usize,
    /// A byte order mark comes just before it, which kubectl takes for text.
    pub(super) follows_stray_bom: bool,
}

impl<'t> Chunk<'t> {
    pub(in crate::yaml) fn whole(bytes: &'t [u8], dialect: Dialect) -> Self {
        Self {
            bytes,
            dialect,
            start: 0,
            follows_stray_bom: false,
        }
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.bytes.len()
    }

    pub fn mark(&self) -> Mark {
        Mark(self.start)
    }

    /// kubectl ends the last line of YAML, which matters to a block scalar. It also spares edits a special case.
    pub(super) fn terminated(self) -> Cow<'t, [u8]> {
        match self.bytes.last() {
            Some(&last) if self.dialect == Dialect::Yaml && !is_break(last) => Cow::Owned(
                [
                    self.bytes,
                    Lines(self.bytes).line_break(self.bytes.len()).as_bytes(),
                ]
                .concat(),
            ),
            _ => Cow::Borrowed(self.bytes),
        }
    }
}

/// The documents of `input`, in order. The bytes between them carry no meaning.
pub fn split(input: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    let mut start = after_bom(input, 0);
    // kubectl reads JSON values for as long as it can, and only at the very start.
    let mut dialect = Dialect::Json;
    let separators = Finder::new(b"\n---");
    // A separator with no document before it goes to kubectl's parser with the next one, so it ends none.
    let mut is_after_opening = false;
    let chunks = std::iter::from_fn(move || {
        if let Some(value) = (dialect == Dialect::Json)
            .then(|| json_object_at(input, start))
            .flatten()
        {
            start = value.end;
            return Some(Chunk {
                start: value.start,
                ..Chunk::whole(&input[value], dialect)
            });
        }
        let is_after_json = std::mem::replace(&mut dialect, Dialect::Yaml) == Dialect::Json
            && start > after_bom(input, 0);
        let from = start;
        let rest = input.get(from..).filter(|rest| !rest.is_empty())?;
        let line_starts =
            std::iter::once(from).chain(separators.find_iter(rest).map(|at| from + at + 1));
        let mut separators = line_starts
            .filter_map(|line| Some((line, after_separator(input, line, line == from)?)));
        let (end, next) = separators
            .find(|&(_, next)| next > from)
            .unwrap_or((input.len(), input.len()));
        start = after_bom(input, next);
        let (bytes, follows_stray_bom) = (
            &input[from..end],
            is_after_opening && input[..from].ends_with(BOM),
        );
        is_after_opening = !is_after_opening
            && if is_after_json {
                bytes.trim_ascii()
            } else {
                bytes
            }
            .is_empty();
        Some(Chunk {
            bytes,
            dialect,
            start: from,
            follows_stray_bom,
        })
    });
    chunks.filter(|chunk| !chunk.bytes.trim_ascii_start().is_empty())
}

/// The first document that is more than comments.
#[cfg(feature = "webhook")]
pub fn first_document(input: &[u8]) -> Option<Chunk<'_>> {
    split(input).find(|chunk| Lines(chunk.bytes).next_token(0) < chunk.bytes.len())
}

fn after_bom(input: &[u8], at: usize) -> usize {
    if input[at..].starts_with(BOM) {
        at + BOM.len()
    } else {
        at
    }
}

fn json_object_at(input: &[u8], at: usize) -> Option<Range<usize>> {
    let rest = input[at..].trim_ascii_start();
    let start = input.len() - rest.len();
    if rest.starts_with(b"{") {
        Some(start..json_end(input, start)?)
    } else {
        None
    }
}

/// Where the next document starts, if the line at `line` is a separator.
fn after_separator(input: &[u8], line: usize, is_first: bool) -> Option<usize> {
    let (lines, rest) = (Lines(input), line + 3);
    if !input[line..].starts_with(b"---") {
        return None;
    }
    // kubectl leaves a separator with no document before it to the parser, for which a CR ends a line too.
    if is_first && lines.ends_line(rest) {
        return Some(lines.next(line));
    }
    after_blank_line(input, rest)
        .or_else(|| lines.ends_line(rest).then(|| lines.next(line)))
        // `--- !tag` and `--- {a: b}` are YAML, though not kubectl's. The parser gets the whole line.
        .or_else(|| (lines.skip_blanks(rest) > rest).then_some(line))
}

/// Past the next LF, if only a comment and white space of any kind come before it.
fn after_blank_line(input: &[u8], at: usize) -> Option<usize> {
    let end = memchr::memchr(b'\n', &input[at..]).map_or(input.len(), |found| at + found + 1);
    let before_comment = input[at..end].split(|&byte| byte == b'#').next()?;
    str::from_utf8(before_comment)
        .ok()?
        .trim()
        .is_empty()
        .then_some(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn documents(input: &str) -> Vec<(&str, Dialect)> {
        split(input.as_bytes())
            .map(|chunk| (&input[chunk.range()], chunk.dialect))
            .collect()
    }

    #[test]
    fn separators_may_carry_comments_and_precede_a_bom() {
        let found = documents("--- # one\na: 1\n---#two\r\n\u{feff}b: |\n  ---\n---\n\n---");
        assert_eq!(
            found,
            [("a: 1\n", Dialect::Yaml), ("b: |\n  ---\n", Dialect::Yaml)]
        );
    }

    /// As kubectl 1.34 reads each.
    #[test]
    fn a_bom_is_text_after_a_separator_that_ends_no_document() {
        for (before, is_text) in [
            ("", false),
            ("---\n", true),
            ("\u{feff}--- # c\r\n", true),
            ("# c\n---\n", false),
            ("\n---\n", false),
            ("---\n---\n", false),
            ("a: 1\n---\n", false),
            ("a: 1\n---\n---\n", true),
            ("{}\n---\n", true),
        ] {
            let input = format!("{before}\u{feff}b: 2\n");
            assert_eq!(
                split(input.as_bytes()).last().unwrap().parse().is_err(),
                is_text,
                "{before:?}"
            );
        }
    }

    #[test]
    fn any_white_space_may_follow_a_separator() {
        for space in [
            "\u{a0}",
            "\u{85}",
            "\u{2028} # c",
            "\x0b\x0c",
            " \u{3000}\r\r",
        ] {
            let input = format!("a: 1\n---{space}\nb: 2\n---{space}");
            assert_eq!(
                documents(&input),
                [("a: 1\n", Dialect::Yaml), ("b: 2\n", Dialect::Yaml)],
                "{space:?}"
            );
        }
    }

    #[test]
    fn json_is_read_as_json_only_at_the_start() {
        let found = documents("{\"a\": 1}{}\n---\n{\"b\": 2}\n");
        let expected = [
            ("{\"a\": 1}", Dialect::Json),
            ("{}", Dialect::Json),
            ("{\"b\": 2}\n", Dialect::Yaml),
        ];
        assert_eq!(found, expected);
        assert_eq!(documents("{a: 1}\n"), [("{a: 1}\n", Dialect::Yaml)]);
    }

    #[test]
    fn a_longer_run_of_dashes_is_content() {
        assert_eq!(documents("a\n-----BEGIN\n").len(), 1);
    }
}
