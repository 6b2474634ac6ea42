//! `--diff`: a unified diff of each input that changes.

use std::ops::Range;
use std::path::{Component, PathBuf};

use anstyle::{AnsiColor, Style};
use similar::{Algorithm, DiffTag};

use super::stream;
use crate::diagnostic::excerpt::states;
use crate::diagnostic::{Diagnostic, Source, Topic, one_line};
use crate::run::Run;
use crate::yaml::{self, Encoding, Problem, Splice};

const CONTEXT: usize = 3;

/// The diff of each input that changes, and the warnings about them.
pub fn of_run(
    run: &Run,
    sources: &[Source],
    coloured: bool,
) -> Result<(Vec<Vec<u8>>, Vec<Diagnostic>), Diagnostic> {
    let (mut diffs, mut warnings) = (Vec::new(), Vec::new());
    for (index, source) in sources.iter().enumerate() {
        let Some(edited) = stream::edited(run, sources, index)? else {
            continue;
        };
        if source.encoding != Encoding::Utf8 {
            let problem = Problem::new("the file is UTF-16, so `patch` cannot apply its diff")
                .help("use --in-place");
            warnings.push(source.locate(Topic::Utf16Diff.warning(problem)));
        }
        let mut writer = Writer {
            bytes: Vec::new(),
            coloured,
            old: lines(&source.bytes),
            new: lines(&edited),
        };
        // A JSON file that gains a resource is rewritten beyond its splices.
        let splices = &run.splices[index];
        let is_spliced = edited.starts_with(&yaml::pieces(&source.bytes, splices).concat());
        let changes = changes(
            &writer.old,
            &writer.new,
            cuts(source, if is_spliced { splices } else { &[] }),
        );
        let is_private = private_lines(source, &run.secrets[index], writer.old.len());
        // An edit to an aliased template writes all of it out again.
        let copies_env = |text: Vec<u8>| {
            states(&text, "value", "")
                && ["-", "[", "#"]
                    .iter()
                    .any(|start| states(&text, "env", start))
        };
        let shown = |Change { old, new }: &Change| {
            let private = old.clone().find(|&line| is_private[line]);
            private.or_else(|| copies_env(writer.new[new.clone()].concat()).then_some(old.start))
        };
        if let Some(line) = changes.iter().find_map(shown) {
            let held = "part of a Secret, or a value of `env` or `vars`,";
            let problem = Problem::new(format!(
                "the change to line {} would show {held} in the diff",
                line + 1
            ));
            return Err(source.diagnose(
                problem.help("use --check without --diff, or give that part lines of its own"),
            ));
        }
        writer.file(&header_name(source), &changes, &is_private);
        diffs.push(writer.bytes);
    }
    Ok((diffs, warnings))
}

/// The input's name as `patch` and `git apply` read it: with no `./`, and in the quotes of C if it is odd.
fn header_name(source: &Source) -> String {
    let Some(path) = &source.path else {
        return source.name.clone();
    };
    let path: PathBuf = path
        .components()
        .filter(|part| *part != Component::CurDir)
        .collect();
    let (name, bytes) = (
        &path.display().to_string(),
        path.as_os_str().as_encoded_bytes(),
    );
    if one_line(name).as_bytes() == bytes && !name.contains(['"', '\\']) && name.trim() == name {
        // `patch` ends a name at a space unless a tab follows it.
        return if name.contains(' ') {
            format!("{name}\t")
        } else {
            name.clone()
        };
    }
    let escape = |&byte: &u8| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", bytes.iter().map(escape).collect::<String>())
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

/// For each line of `source`, whether one of `ranges` touches it.
fn private_lines(source: &Source, ranges: &[Range<usize>], count: usize) -> Vec<bool> {
    let mut is_private = vec![false; count];
    for range in ranges.iter().filter(|range| !range.is_empty()) {
        is_private[source.line(range.start) - 1..source.line(range.end - 1).min(count)].fill(true);
    }
    is_private
}

/// Lines that replace others. Either range may be empty.
struct Change {
    old: Range<usize>,
    new: Range<usize>,
}

/// An old line and the same line in the new text, halfway between each two splices that share no line.
fn cuts(source: &Source, splices: &[Splice]) -> impl Iterator<Item = (usize, usize)> {
    let breaks = |text: &[u8]| memchr::memchr_iter(b'\n', text).count();
    let (mut added, mut removed) = (0, 0);
    splices.windows(2).filter_map(move |pair| {
        added += breaks(&pair[0].text);
        removed += breaks(&source.bytes[pair[0].range.clone()]);
        let (first, last) = (
            source.line(pair[0].range.end),
            source.line(pair[1].range.start) - 1,
        );
        (first <= last)
            .then(|| first.midpoint(last))
            .map(|line| (line, line + added - removed))
    })
}

/// Compares the parts between `cuts` one by one, since the time for one part grows with the square of its changes.
fn changes(
    old: &[&[u8]],
    new: &[&[u8]],
    cuts: impl Iterator<Item = (usize, usize)>,
) -> Vec<Change> {
    let (mut changes, mut from) = (Vec::<Change>::new(), (0, 0));
    for to in cuts
        .filter(|&(line, _)| line < old.len())
        .chain([(old.len(), new.len())])
    {
        let operations =
            similar::capture_diff_slices(Algorithm::Myers, &old[from.0..to.0], &new[from.1..to.1]);
        for operation in operations {
            let (start, length) = (
                from,
                (operation.old_range().len(), operation.new_range().len()),
            );
            from = (start.0 + length.0, start.1 + length.1);
            match changes.last_mut().filter(|last| last.old.end == start.0) {
                _ if operation.tag() == DiffTag::Equal => {}
                Some(last) => (last.old.end, last.new.end) = from,
                None => changes.push(Change {
                    old: start.0..from.0,
                    new: start.1..from.1,
                }),
            }
        }
        from = to;
    }
    changes
}

struct Writer<'t> {
    bytes: Vec<u8>,
    coloured: bool,
    old: Vec<&'t [u8]>,
    new: Vec<&'t [u8]>,
}

impl Writer<'_> {
    /// The context of a hunk stops short of any private line.
    fn file(&mut self, name: &str, changes: &[Change], is_private: &[bool]) {
        self.line(Style::new().bold(), "--- ", format!("{name}\n").as_bytes());
        self.line(Style::new().bold(), "+++ ", format!("{name}\n").as_bytes());
        let are_near = |one: &Change, next: &Change| {
            next.old.start - one.old.end <= 2 * CONTEXT
                && !is_private[one.old.end..next.old.start].contains(&true)
        };
        for hunk in changes.chunk_by(are_near) {
            let (above, below) = (
                &is_private[..hunk[0].old.start],
                &is_private[hunk[hunk.len() - 1].old.end..],
            );
            let before = above
                .iter()
                .rev()
                .take(CONTEXT)
                .take_while(|&&is_private| !is_private)
                .count();
            match below
                .iter()
                .take(CONTEXT)
                .position(|&is_private| is_private)
            {
                // `patch` takes a hunk with less context below than above for the end of the file.
                Some(after) => self.hunk(hunk, before.min(after), after),
                None => self.hunk(hunk, before, below.len().min(CONTEXT)),
            }
        }
    }

    fn hunk(&mut self, changes: &[Change], before: usize, after: usize) {
        let (first, last) = (&changes[0], &changes[changes.len() - 1]);
        // An empty range is named by the line before it.
        let span = |start: usize, end: usize| {
            let length = before + end - start + after;
            format!("{},{length}", start - before + usize::from(length > 0))
        };
        let header = format!(
            "-{} +{} @@\n",
            span(first.old.start, last.old.end),
            span(first.new.start, last.new.end)
        );
        self.line(AnsiColor::Cyan.on_default(), "@@ ", header.as_bytes());
        let mut next = first.old.start - before;
        for Change { old, new } in changes {
            (next..old.start).for_each(|at| self.line(Style::new(), " ", self.old[at]));
            old.clone()
                .for_each(|at| self.line(AnsiColor::Red.on_default(), "-", self.old[at]));
            new.clone()
                .for_each(|at| self.line(AnsiColor::Green.on_default(), "+", self.new[at]));
            next = old.end;
        }
        (next..next + after).for_each(|at| self.line(Style::new(), " ", self.old[at]));
    }

    fn line(&mut self, style: Style, prefix: &str, line: &[u8]) {
        let style = if self.coloured { style } else { Style::new() };
        self.bytes.extend(format!("{style}{prefix}").bytes());
        self.bytes
            .extend_from_slice(line.strip_suffix(b"\n").unwrap_or(line));
        self.bytes.extend(format!("{style:#}\n").bytes());
        if !line.ends_with(b"\n") {
            self.bytes
                .extend_from_slice(b"\\ No newline at end of file\n");
        }
    }
}
