//! Finds the lines that differ between an input and its edited text. Lines count from 0 here.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use crate::diagnostic::Source;
use crate::yaml::{self, Splice};

/// Both texts. Each line has its line break.
pub struct DiffLines<'t> {
    pub old: Vec<&'t [u8]>,
    pub new: Vec<&'t [u8]>,
}

/// New lines that replace old ones. Either range may be empty.
pub struct LineChange {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// A line of the old text, and the corresponding line of the new text.
#[derive(Clone, Copy)]
pub struct LinePair {
    old: usize,
    new: usize,
}

impl<'t> DiffLines<'t> {
    pub fn of(old: &'t [u8], new: &'t [u8]) -> Self {
        let is_break = |&byte: &u8| byte == b'\n';
        Self {
            old: old.split_inclusive(is_break).collect(),
            new: new.split_inclusive(is_break).collect(),
        }
    }

    /// Compares the parts between `cuts` one by one, since the time for one part grows with the
    /// square of its changes.
    pub fn changes(&self, cuts: &[LinePair]) -> Vec<LineChange> {
        let mut changes = Vec::new();
        let mut start = LinePair { old: 0, new: 0 };
        for &cut in cuts {
            if cut.old < self.old.len() {
                self.compare(start, cut, &mut changes);
                start = cut;
            }
        }
        let end = LinePair {
            old: self.old.len(),
            new: self.new.len(),
        };
        self.compare(start, end, &mut changes);
        changes
    }

    fn compare(&self, start: LinePair, end: LinePair, changes: &mut Vec<LineChange>) {
        let old_part = &self.old[start.old..end.old];
        let new_part = &self.new[start.new..end.new];
        let mut next = start;
        for operation in similar::capture_diff_slices(Algorithm::Myers, old_part, new_part) {
            let old = next.old..next.old + operation.old_range().len();
            let new = next.new..next.new + operation.new_range().len();
            next = LinePair {
                old: old.end,
                new: new.end,
            };
            if operation.tag() == DiffTag::Equal {
                continue;
            }
            match changes.last_mut() {
                Some(last) if last.old.end == old.start => {
                    last.old.end = old.end;
                    last.new.end = new.end;
                }
                _ => changes.push(LineChange { old, new }),
            }
        }
    }
}

/// Lines that are known to be unchanged: one halfway between each two splices that share no line.
pub fn cuts(source: &Source, splices: &[Splice], edited: &[u8]) -> Vec<LinePair> {
    // A JSON file that gains a resource is rewritten beyond its splices, so they tell nothing.
    if !edited.starts_with(&yaml::pieces(&source.bytes, splices).concat()) {
        return Vec::new();
    }
    let mut cuts = Vec::new();
    let mut added_lines = 0;
    let mut removed_lines = 0;
    for (splice, next_splice) in splices.iter().zip(splices.iter().skip(1)) {
        added_lines += count_breaks(&splice.text);
        removed_lines += count_breaks(&source.bytes[splice.range.clone()]);
        // `Source::line` counts from 1.
        let line_after_splice = source.line(splice.range.end);
        let line_of_next_splice = source.line(next_splice.range.start) - 1;
        if line_after_splice <= line_of_next_splice {
            let old = line_after_splice.midpoint(line_of_next_splice);
            let new = old + added_lines - removed_lines;
            cuts.push(LinePair { old, new });
        }
    }
    cuts
}

fn count_breaks(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}
