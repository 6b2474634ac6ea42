//! Writes changed lines in the unified format.

use std::ops::Range;

use anstyle::{AnsiColor, Style};

use super::line_changes::{LineChange, Lines};

/// How many unchanged lines are shown on each side of a change.
const CONTEXT: usize = 3;

const FILE_HEADER: Style = Style::new().bold();
const HUNK_HEADER: Style = AnsiColor::Cyan.on_default();
const UNCHANGED: Style = Style::new();
const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();

/// The diff of one file. An old line for which `is_private` holds is never shown as context.
pub fn write(
    name: &str,
    lines: &Lines<'_>,
    changes: &[LineChange],
    is_private: &[bool],
    coloured: bool,
) -> Vec<u8> {
    let mut writer = Writer {
        bytes: Vec::new(),
        coloured,
    };
    let name_line = format!("{name}\n");
    writer.line(FILE_HEADER, "--- ", name_line.as_bytes());
    writer.line(FILE_HEADER, "+++ ", name_line.as_bytes());

    let share_a_hunk = |change: &LineChange, next: &LineChange| {
        let between = &is_private[change.old.end..next.old.start];
        between.len() <= 2 * CONTEXT && !between.contains(&true)
    };
    for changes in changes.chunk_by(share_a_hunk) {
        writer.hunk(&Hunk::around(changes, is_private), lines);
    }
    writer.bytes
}

struct Hunk<'c> {
    /// There is at least one.
    changes: &'c [LineChange],
    /// The lines that the hunk covers in the old text, with its context.
    old: Range<usize>,
    new: Range<usize>,
}

impl<'c> Hunk<'c> {
    fn around(changes: &'c [LineChange], is_private: &[bool]) -> Self {
        let first = &changes[0];
        let last = &changes[changes.len() - 1];
        let above = &is_private[..first.old.start];
        let below = &is_private[last.old.end..];
        let mut before = context_length(above.iter().rev());
        let after = context_length(below.iter());
        if after < below.len() {
            // `patch` takes a hunk with less context below than above for the end of the file.
            before = before.min(after);
        }
        Self {
            changes,
            old: first.old.start - before..last.old.end + after,
            new: first.new.start - before..last.new.end + after,
        }
    }
}

/// `is_private` gives the lines on one side of a change, the nearest first.
fn context_length<'p>(is_private: impl Iterator<Item = &'p bool>) -> usize {
    let within_reach = is_private.take(CONTEXT);
    within_reach.take_while(|&&is_private| !is_private).count()
}

struct Writer {
    bytes: Vec<u8>,
    coloured: bool,
}

impl Writer {
    fn hunk(&mut self, hunk: &Hunk<'_>, lines: &Lines<'_>) {
        let header = format!(
            "-{} +{} @@\n",
            spell_range(&hunk.old),
            spell_range(&hunk.new)
        );
        self.line(HUNK_HEADER, "@@ ", header.as_bytes());
        let mut next = hunk.old.start;
        for change in hunk.changes {
            self.lines(UNCHANGED, " ", &lines.old[next..change.old.start]);
            self.lines(REMOVED, "-", &lines.old[change.old.clone()]);
            self.lines(ADDED, "+", &lines.new[change.new.clone()]);
            next = change.old.end;
        }
        self.lines(UNCHANGED, " ", &lines.old[next..hunk.old.end]);
    }

    fn lines(&mut self, style: Style, prefix: &str, lines: &[&[u8]]) {
        for line in lines {
            self.line(style, prefix, line);
        }
    }

    fn line(&mut self, style: Style, prefix: &str, line: &[u8]) {
        let style = if self.coloured { style } else { Style::new() };
        let text = line.strip_suffix(b"\n").unwrap_or(line);
        self.bytes.extend(format!("{style}{prefix}").bytes());
        self.bytes.extend(text);
        self.bytes.extend(format!("{style:#}\n").bytes());
        if !line.ends_with(b"\n") {
            self.bytes.extend(b"\\ No newline at end of file\n");
        }
    }
}

/// The format counts lines from 1, and names an empty range by the line before it.
fn spell_range(lines: &Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        length => format!("{},{length}", lines.start + 1),
    }
}
