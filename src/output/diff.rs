//! `--diff`: a unified diff of each input that changes.

mod file_name;
mod line_changes;
mod unified;

use std::ops::Range;

use self::line_changes::{LineChange, Lines};
use super::stream;
use crate::diagnostic::excerpt::states;
use crate::diagnostic::{Diagnostic, Source, Topic};
use crate::run::Run;
use crate::yaml::{Encoding, Problem};

/// The diff of each input that changes, and the warnings about them.
pub fn of_run(
    run: &Run,
    sources: &[Source],
    coloured: bool,
) -> Result<(Vec<Vec<u8>>, Vec<Diagnostic>), Diagnostic> {
    let mut diffs = Vec::new();
    let mut warnings = Vec::new();
    for (input, source) in sources.iter().enumerate() {
        let Some(edited) = stream::edited(run, sources, input)? else {
            continue;
        };
        if source.encoding != Encoding::Utf8 {
            let problem = Problem::new("the file is UTF-16, so `patch` cannot apply its diff")
                .help("use --in-place");
            warnings.push(source.locate(Topic::Utf16Diff.warning(problem)));
        }
        let lines = Lines::of(&source.bytes, &edited);
        let changes = lines.changes(&line_changes::cuts(source, &run.splices[input], &edited));
        let is_private = private_lines(source, &run.secrets[input], lines.old.len());
        for change in &changes {
            if let Some(line) = line_that_shows_a_secret(change, &lines, &is_private) {
                return Err(source.diagnose(would_show_a_secret(line)));
            }
        }
        let name = file_name::for_header(source);
        diffs.push(unified::write(
            &name,
            &lines,
            &changes,
            &is_private,
            coloured,
        ));
    }
    Ok((diffs, warnings))
}

/// For each of the `count` lines of `source`, whether one of `secrets` touches it.
fn private_lines(source: &Source, secrets: &[Range<usize>], count: usize) -> Vec<bool> {
    let mut is_private = vec![false; count];
    for secret in secrets {
        if !secret.is_empty() {
            let first = source.line(secret.start) - 1;
            let end = source.line(secret.end - 1).min(count);
            is_private[first..end].fill(true);
        }
    }
    is_private
}

fn line_that_shows_a_secret(
    change: &LineChange,
    lines: &Lines<'_>,
    is_private: &[bool],
) -> Option<usize> {
    if let Some(line) = change.old.clone().find(|&line| is_private[line]) {
        return Some(line);
    }
    // An edit to an aliased pod template writes all of it out again, with its `env`.
    let added = lines.new[change.new.clone()].concat();
    let has_env = ["-", "[", "#"]
        .iter()
        .any(|start| states(&added, "env", start));
    if has_env && states(&added, "value", "") {
        return Some(change.old.start);
    }
    None
}

fn would_show_a_secret(line: usize) -> Problem {
    let held = "part of a Secret, or a value of `env` or `vars`,";
    let number = line + 1;
    Problem::new(format!(
        "the change to line {number} would show {held} in the diff"
    ))
    .help("use --check without --diff, or give that part lines of its own")
}
