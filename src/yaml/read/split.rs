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
    /// It follows a `---` and a byte order mark, in a place where kubectl takes the mark for text.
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

    /// The bytes, with a line break added to an unterminated last line of YAML. kubectl adds one too,
    /// which matters to a block scalar. It also spares edits a special case.
    pub(super) fn terminated(self) -> Cow<'t, [u8]> {
        let is_terminated = self.bytes.last().is_none_or(|&last| is_break(last));
        if is_terminated || self.dialect == Dialect::Json {
            return Cow::Borrowed(self.bytes);
        }
        let line_break = Lines(self.bytes).line_break(self.bytes.len());
        Cow::Owned([self.bytes, line_break.as_bytes()].concat())
    }
}

/// The documents of `input`, in order. The bytes between them carry no meaning.
pub fn split(input: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    let splitter = Splitter {
        input,
        start: after_bom(input, 0),
        previous: Previous::Nothing,
        dashes: Finder::new(b"\n---"),
    };
    splitter.filter(|chunk| !chunk.bytes.trim_ascii_start().is_empty())
}

/// Gives every chunk of an input, the blank ones too.
struct Splitter<'t> {
    input: &'t [u8],
    /// Where the next chunk starts.
    start: usize,
    previous: Previous,
    dashes: Finder<'static>,
}

/// What comes before the next chunk.
#[derive(Clone, Copy, PartialEq)]
enum Previous {
    Nothing,
    Json,
    /// A separator that ends a document.
    ClosingSeparator,
    /// A separator with no document before it. kubectl gives it to its parser with the next document.
    OpeningSeparator,
}

impl<'t> Iterator for Splitter<'t> {
    type Item = Chunk<'t>;

    fn next(&mut self) -> Option<Chunk<'t>> {
        // kubectl reads JSON values for as long as it can, and only at the very start.
        if matches!(self.previous, Previous::Nothing | Previous::Json)
            && let Some(value) = json_object_at(self.input, self.start)
        {
            self.previous = Previous::Json;
            self.start = value.end;
            return Some(Chunk {
                start: value.start,
                ..Chunk::whole(&self.input[value], Dialect::Json)
            });
        }
        self.next_yaml()
    }
}

impl<'t> Splitter<'t> {
    fn next_yaml(&mut self) -> Option<Chunk<'t>> {
        let input = self.input;
        if self.start == input.len() {
            return None;
        }
        let separator = self.next_separator().unwrap_or(input.len()..input.len());
        let chunk = Chunk {
            bytes: &input[self.start..separator.start],
            dialect: Dialect::Yaml,
            start: self.start,
            follows_stray_bom: self.previous == Previous::OpeningSeparator
                && input[..self.start].ends_with(BOM),
        };
        let ends_document = match self.previous {
            Previous::OpeningSeparator => true,
            Previous::Json => !chunk.bytes.trim_ascii().is_empty(),
            Previous::Nothing | Previous::ClosingSeparator => !chunk.bytes.is_empty(),
        };
        self.previous = if ends_document {
            Previous::ClosingSeparator
        } else {
            Previous::OpeningSeparator
        };
        self.start = after_bom(input, separator.end);
        Some(chunk)
    }

    /// The bytes between the chunk at `start` and the one after it.
    fn next_separator(&self) -> Option<Range<usize>> {
        let input = self.input;
        if input[self.start..].starts_with(b"---")
            && let Some(end) = after_leading_separator(input, self.start)
        {
            return Some(self.start..end);
        }
        for found in self.dashes.find_iter(&input[self.start..]) {
            let line = self.start + found + 1;
            if let Some(end) = after_separator(input, line) {
                return Some(line..end);
            }
        }
        None
    }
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
    if !rest.starts_with(b"{") {
        return None;
    }
    let start = input.len() - rest.len();
    Some(start..json_end(input, start)?)
}

/// Where the next document starts, if the line at `line`, which begins with `---`, is a separator.
fn after_separator(input: &[u8], line: usize) -> Option<usize> {
    let lines = Lines(input);
    let after_dashes = line + 3;
    if let Some(next_line) = after_blank_line(input, after_dashes) {
        return Some(next_line);
    }
    if lines.ends_line(after_dashes) {
        return Some(lines.next(line));
    }
    // `--- !tag` and `--- {a: b}` are YAML, though not kubectl's. The parser gets the whole line.
    if lines.skip_blanks(after_dashes) > after_dashes {
        return Some(line);
    }
    None
}

/// Like `after_separator`, for a `---` with no document before it.
fn after_leading_separator(input: &[u8], line: usize) -> Option<usize> {
    let lines = Lines(input);
    // kubectl leaves such a separator to its parser, for which a CR ends a line too.
    if lines.ends_line(line + 3) {
        return Some(lines.next(line));
    }
    after_blank_line(input, line + 3)
}

/// Past the next LF, if only a comment and white space of any kind come before it.
fn after_blank_line(input: &[u8], at: usize) -> Option<usize> {
    // Nearly every separator ends so.
    if input.get(at) == Some(&b'\n') {
        return Some(at + 1);
    }
    let end = memchr::memchr(b'\n', &input[at..]).map_or(input.len(), |found| at + found + 1);
    let before_comment = input[at..end].split(|&byte| byte == b'#').next()?;
    let is_blank = str::from_utf8(before_comment).is_ok_and(|text| text.trim().is_empty());
    is_blank.then_some(end)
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
