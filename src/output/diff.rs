//! `--diff`: a unified diff of each input that changes.

use std::ops::Range;

use anstyle::{AnsiColor, Style};
use similar::{Algorithm, DiffOp, DiffTag};

use super::stream;
use crate::diagnostic::{Diagnostic, Source, Topic, one_line};
use crate::run::Run;
use crate::yaml::{Encoding, Problem};

const CONTEXT: usize = 3;

/// The diff of each input that changes, and the warnings about them.
pub fn of_run(run: &Run, sources: &[Source], coloured: bool) -> Result<(Vec<Vec<u8>>, Vec<Diagnostic>), Diagnostic> {
    let (mut diffs, mut warnings) = (Vec::new(), Vec::new());
    for (index, source) in sources.iter().enumerate() {
        let Some(edited) = stream::edited(run, sources, index)? else { continue };
        if source.encoding != Encoding::Utf8 {
            let problem = Problem::new("it is UTF-16, so `patch` cannot apply its diff").help("use --in-place");
            warnings.push(source.locate(Topic::Utf16Diff.warning(problem)));
        }
        let lines = |bytes: &Range<usize>| source.line(bytes.start) - 1..source.line(bytes.end.saturating_sub(1));
        let secrets: Vec<_> = run.secrets[index].iter().map(lines).collect();
        let diff = unified(&header_name(source), &source.bytes, &edited, &secrets, coloured);
        diffs.push(diff.map_err(|problem| source.diagnose(problem))?);
    }
    Ok((diffs, warnings))
}

/// The input's name as `patch` reads it: in the quotes of C if it is odd.
fn header_name(source: &Source) -> String {
    let (name, bytes) = (&source.name, source.path.as_ref().map(|path| path.as_os_str().as_encoded_bytes()));
    let bytes = bytes.unwrap_or(name.as_bytes());
    if one_line(name).as_bytes() == bytes && !name.contains(['"', '\\']) && name.trim() == name {
        // `patch` ends a name at a space unless a tab follows it.
        return if name.contains(' ') { format!("{name}\t") } else { name.clone() };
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

/// `secrets` are sorted ranges of old lines. A hunk that would show one as context gets none.
fn unified(name: &str, old: &[u8], new: &[u8], secrets: &[Range<usize>], coloured: bool) -> Result<Vec<u8>, Problem> {
    let mut out = Writer { bytes: Vec::new(), coloured, old: lines(old), new: lines(new) };
    out.line(Style::new().bold(), "--- ", format!("{name}\n").as_bytes());
    out.line(Style::new().bold(), "+++ ", format!("{name}\n").as_bytes());

    let shows_secret = |operation: &DiffOp| {
        let shown = operation.old_range();
        secrets
            .get(secrets.partition_point(|secret| secret.end <= shown.start))
            .is_some_and(|secret| secret.start < shown.end)
    };
    for hunk in similar::group_diff_ops(similar::capture_diff_slices(Algorithm::Myers, &out.old, &out.new), CONTEXT) {
        let rewrites = |operation: &&DiffOp| matches!(operation.tag(), DiffTag::Delete | DiffTag::Replace);
        if let Some(operation) = hunk.iter().filter(rewrites).find(|operation| shows_secret(operation)) {
            let line = operation.old_range().start + 1;
            return Err(Problem::new(format!(
                "line {line} changes and holds part of a Secret, which a diff would show"
            ))
            .help("use --check without --diff, or give the Secret lines of its own that end in a line break"));
        }
        if hunk.iter().any(shows_secret) {
            hunk.split(|operation| operation.tag() == DiffTag::Equal).for_each(|changes| out.hunk(changes));
        } else {
            out.hunk(&hunk);
        }
    }
    Ok(out.bytes)
}

struct Writer<'t> {
    bytes: Vec<u8>,
    coloured: bool,
    old: Vec<&'t [u8]>,
    new: Vec<&'t [u8]>,
}

impl Writer<'_> {
    fn hunk(&mut self, operations: &[DiffOp]) {
        let Some(first) = operations.first() else { return };
        // An empty range is named by the line before it.
        let span = |range: fn(&DiffOp) -> Range<usize>| {
            let length: usize = operations.iter().map(|operation| range(operation).len()).sum();
            format!("{},{length}", range(first).start + usize::from(length > 0))
        };
        let header = format!("-{} +{} @@\n", span(DiffOp::old_range), span(DiffOp::new_range));
        self.line(AnsiColor::Cyan.on_default(), "@@ ", header.as_bytes());
        for operation in operations {
            if operation.tag() == DiffTag::Equal {
                operation.old_range().for_each(|at| self.line(Style::new(), " ", self.old[at]));
            } else {
                operation.old_range().for_each(|at| self.line(AnsiColor::Red.on_default(), "-", self.old[at]));
                operation.new_range().for_each(|at| self.line(AnsiColor::Green.on_default(), "+", self.new[at]));
            }
        }
    }

    fn line(&mut self, style: Style, prefix: &str, line: &[u8]) {
        let style = if self.coloured { style } else { Style::new() };
        self.bytes.extend(format!("{style}{prefix}").bytes());
        self.bytes.extend_from_slice(line.strip_suffix(b"\n").unwrap_or(line));
        self.bytes.extend(format!("{style:#}\n").bytes());
        if !line.ends_with(b"\n") {
            self.bytes.extend_from_slice(b"\\ No newline at end of file\n");
        }
    }
}
