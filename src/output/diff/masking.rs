//! Takes the secrets out of the lines that a diff may print.

use std::borrow::Cow;
use std::ops::Range;

use super::secrets::{self, SecretComments, Secrets};
use crate::input::parallel;
use crate::yaml;

const MASK: &[u8] = b"***";

/// One line of a text, as a diff may print it.
pub struct SafeLine<'t> {
    /// With its line break.
    pub text: Cow<'t, [u8]>,
    /// It is printed only if it changes, and never as context.
    pub is_private: bool,
    pub is_masked: bool,
}

/// Makes `lines`, which are all those of `text`, safe to print. Only the `wanted` ranges of lines
/// are looked at, which spares the parsing of other documents.
pub fn safe_lines<'t>(
    text: &'t [u8],
    lines: &[&'t [u8]],
    wanted: &[Range<usize>],
    comments: SecretComments,
) -> Vec<SafeLine<'t>> {
    let mut line_starts = vec![0];
    for line in lines {
        line_starts.push(line_starts[line_starts.len() - 1] + line.len());
    }
    let wanted_bytes = wanted
        .iter()
        .map(|lines| line_starts[lines.start]..line_starts[lines.end]);
    let secrets = secrets_near(text, &Ranges::new(wanted_bytes.collect()), comments);
    let masked = Ranges::new(secrets.masked);
    let suspect = Ranges::new(secrets.suspect);

    let mut safe_lines = Vec::with_capacity(lines.len());
    for (&line, &start) in lines.iter().zip(&line_starts) {
        let extent = start..start + line.len();
        let to_mask = masked.overlapping(&extent);
        let safe_text = if to_mask.is_empty() {
            Cow::Borrowed(line)
        } else {
            Cow::Owned(with_masks(text, &extent, to_mask))
        };
        safe_lines.push(SafeLine {
            is_private: !to_mask.is_empty() || !suspect.overlapping(&extent).is_empty(),
            is_masked: !to_mask.is_empty() && *safe_text != *line,
            text: safe_text,
        });
    }
    safe_lines
}

/// The secrets of each document of `text` that has some of the `wanted` bytes.
fn secrets_near(text: &[u8], wanted: &Ranges, comments: SecretComments) -> Secrets {
    let mut documents = Vec::new();
    let mut previous_end = 0;
    for chunk in yaml::split(text) {
        let with_separator = previous_end..chunk.range().end;
        if !wanted.overlapping(&with_separator).is_empty() {
            documents.push((chunk, previous_end));
        }
        previous_end = chunk.range().end;
    }

    let work = documents.iter().map(|(chunk, _)| chunk.bytes.len()).sum();
    let of_documents = parallel::map(&documents, work, |&(chunk, separator_start)| {
        let mut secrets = secrets::find(chunk, comments);
        // A comment on the `---` line before a Secret belongs to the Secret.
        let separator = &text[separator_start..chunk.range().start];
        if secrets.is_whole_document
            && let Some(distance) = memchr::memchr(b'#', separator)
        {
            let comment = separator_start + distance..chunk.range().start;
            secrets.masked.push(comment);
        }
        secrets
    });
    let mut all = Secrets::default();
    for secrets in of_documents {
        all.masked.extend(secrets.masked);
        all.suspect.extend(secrets.suspect);
    }
    all
}

/// The `line` of `text`, with a mask in place of each of the `secrets`. Its indentation and its
/// line break stay.
fn with_masks(text: &[u8], line: &Range<usize>, secrets: &[Range<usize>]) -> Vec<u8> {
    let mut masked = Vec::new();
    let mut next = line.start;
    for secret in secrets {
        let start = secret.start.max(line.start);
        let end = secret.end.min(line.end);
        let part = &text[start..end];
        if part.trim_ascii().is_empty() {
            continue;
        }
        masked.extend(&text[next..end - part.trim_ascii_start().len()]);
        masked.extend(MASK);
        next = start + part.trim_ascii_end().len();
    }
    masked.extend(&text[next..line.end]);
    masked
}

/// Ranges of bytes that are in order, apart and not empty.
struct Ranges(Vec<Range<usize>>);

impl Ranges {
    fn new(mut ranges: Vec<Range<usize>>) -> Self {
        ranges.retain(|range| !range.is_empty());
        ranges.sort_unstable_by_key(|range| range.start);
        let mut joined: Vec<Range<usize>> = Vec::new();
        for range in ranges {
            match joined.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => joined.push(range),
            }
        }
        Self(joined)
    }

    fn overlapping(&self, other: &Range<usize>) -> &[Range<usize>] {
        let first = self.0.partition_point(|range| range.end <= other.start);
        let end = self.0.partition_point(|range| range.start < other.end);
        &self.0[first..end]
    }
}
