//! Writes changed lines in the unified format.

use std::ops::Range;

use anstyle::{AnsiColor, Style};

use super::line_changes::LineChange;
use super::masking::SafeLine;

/// How many unchanged lines are shown on each side of a change.
pub const CONTEXT: usize = 3;

/// No file has this line, so a hunk that claims to remove it cannot be applied.
const SPOILER: &[u8] = b"*** this hunk is masked, and cannot be applied ***\n";

const FILE_HEADER: Style = Style::new().bold();
const HUNK_HEADER: Style = AnsiColor::Cyan.on_default();
const UNCHANGED: Style = Style::new();
const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();

pub struct FileDiff<'t> {
    pub name: String,
    pub old: Vec<SafeLine<'t>>,
    pub new: Vec<SafeLine<'t>>,
    pub changes: &'t [LineChange],
}

impl FileDiff<'_> {
    pub fn to_text(&self, coloured: bool) -> Vec<u8> {
        let mut writer = Writer {
            bytes: Vec::new(),
            coloured,
        };
        let name_line = format!("{}\n", self.name);
        writer.line(FILE_HEADER, "--- ", name_line.as_bytes());
        writer.line(FILE_HEADER, "+++ ", name_line.as_bytes());
        let share_a_hunk = |change: &LineChange, next: &LineChange| {
            let between = &self.old[change.old.end..next.old.start];
            between.len() <= 2 * CONTEXT && !between.iter().any(|line| line.is_private)
        };
        for changes in self.changes.chunk_by(share_a_hunk) {
            self.write_hunk(changes, &mut writer);
        }
        writer.bytes
    }

    pub fn is_masked(&self) -> bool {
        self.removes_masked_line(self.changes) || self.adds_masked_line(self.changes)
    }

    /// There is at least one of `changes`.
    fn write_hunk(&self, changes: &[LineChange], writer: &mut Writer) {
        let hunk = self.with_context(changes);
        // Such a hunk would match the file, and `patch` would write the masks into it.
        let needs_spoiler = self.adds_masked_line(changes) && !self.removes_masked_line(changes);
        let claimed_old = hunk.old.start..hunk.old.end + usize::from(needs_spoiler);
        let header = format!(
            "-{} +{} @@\n",
            spell_range(&claimed_old),
            spell_range(&hunk.new)
        );
        writer.line(HUNK_HEADER, "@@ ", header.as_bytes());

        let mut next = hunk.old.start;
        for (index, change) in changes.iter().enumerate() {
            writer.lines(UNCHANGED, " ", &self.old[next..change.old.start]);
            if needs_spoiler && index == 0 {
                writer.line(REMOVED, "-", SPOILER);
            }
            writer.lines(REMOVED, "-", &self.old[change.old.clone()]);
            writer.lines(ADDED, "+", &self.new[change.new.clone()]);
            next = change.old.end;
        }
        writer.lines(UNCHANGED, " ", &self.old[next..hunk.old.end]);
    }

    /// The lines from the first of `changes` to the last, and the context on both sides.
    fn with_context(&self, changes: &[LineChange]) -> LineChange {
        let first = &changes[0];
        let last = &changes[changes.len() - 1];
        let above = &self.old[..first.old.start];
        let below = &self.old[last.old.end..];
        let mut before = context_length(above.iter().rev());
        let after = context_length(below.iter());
        if after < below.len() {
            // `patch` takes a hunk with less context below than above for the end of the file.
            before = before.min(after);
        }
        LineChange {
            old: first.old.start - before..last.old.end + after,
            new: first.new.start - before..last.new.end + after,
        }
    }

    fn removes_masked_line(&self, changes: &[LineChange]) -> bool {
        let mut removed = changes
            .iter()
            .flat_map(|change| &self.old[change.old.clone()]);
        removed.any(|line| line.is_masked)
    }

    fn adds_masked_line(&self, changes: &[LineChange]) -> bool {
        let mut added = changes
            .iter()
            .flat_map(|change| &self.new[change.new.clone()]);
        added.any(|line| line.is_masked)
    }
}

/// `lines` are those on one side of a change, the nearest first.
fn context_length<'l>(lines: impl Iterator<Item = &'l SafeLine<'l>>) -> usize {
    let within_reach = lines.take(CONTEXT);
    within_reach.take_while(|line| !line.is_private).count()
}

struct Writer {
    bytes: Vec<u8>,
    coloured: bool,
}

impl Writer {
    fn lines(&mut self, style: Style, prefix: &str, lines: &[SafeLine<'_>]) {
        for line in lines {
            self.line(style, prefix, &line.text);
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
