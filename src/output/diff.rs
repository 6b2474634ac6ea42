//! `--diff`: a unified diff of each input that changes.

mod file_name;
mod line_changes;
mod masking;
mod secrets;
mod unified;

use self::line_changes::{DiffLines, LineChange};
use self::masking::safe_lines;
use self::secrets::SecretComments;
use self::unified::{CONTEXT, FileDiff};
use super::manifests;
use crate::diagnostic::{Diagnostic, Notice, Source, Topic};
use crate::input::with_ids;
use crate::run::Run;
use crate::yaml::{Encoding, Problem};

#[derive(Default)]
pub struct Diffs {
    /// One for each input that changes.
    pub texts: Vec<Vec<u8>>,
    /// These say which of them cannot be applied.
    pub messages: Vec<Diagnostic>,
}

pub fn of_run(run: &Run, sources: &[Source], coloured: bool) -> Result<Diffs, Diagnostic> {
    let mut diffs = Diffs::default();
    for (input, source) in with_ids(sources) {
        let Some(edited) = manifests::edited(run, sources, input)? else {
            continue;
        };
        let lines = DiffLines::of(&source.bytes, &edited);
        let changes = lines.changes(&line_changes::cuts(source, &run.splices[input], &edited));
        let diff_hiding = |comments| without_secrets(source, &edited, &lines, &changes, comments);
        let mut diff = diff_hiding(SecretComments::AmongSecrets);
        if diff.is_masked() {
            // An edit may come between `env` and the comment at the end of its line.
            diff = diff_hiding(SecretComments::All);
        }
        if source.encoding != Encoding::Utf8 {
            diffs.messages.push(source.locate(utf16_warning()));
        }
        if diff.is_masked() {
            diffs.messages.push(source.locate(masked_note()));
        }
        diffs.texts.push(diff.to_text(coloured));
    }
    Ok(diffs)
}

/// The edited text is searched too, since an edit to an alias writes the aliased value out again.
fn without_secrets<'t>(
    source: &'t Source,
    edited: &'t [u8],
    lines: &DiffLines<'t>,
    changes: &'t [LineChange],
    comments: SecretComments,
) -> FileDiff<'t> {
    let mut wanted_old = Vec::new();
    let mut wanted_new = Vec::new();
    for change in changes {
        let first = change.old.start.saturating_sub(CONTEXT);
        let end = lines.old.len().min(change.old.end + CONTEXT);
        wanted_old.push(first..end);
        wanted_new.push(change.new.clone());
    }
    FileDiff {
        name: file_name::for_header(source),
        old: safe_lines(&source.bytes, &lines.old, &wanted_old, comments),
        new: safe_lines(edited, &lines.new, &wanted_new, comments),
        changes,
    }
}

fn utf16_warning() -> Notice {
    let problem = Problem::new("the file is UTF-16, so `patch` cannot apply its diff");
    Topic::Utf16Diff.warning(problem.help("use --in-place"))
}

fn masked_note() -> Notice {
    let message = "a changed line holds part of a Secret, or a value of `env` or `vars`, which is \
                   shown as `***`, so this diff is for reading only";
    let help = "to make the change, use --in-place or leave out --diff";
    Topic::MaskedDiff.note(Problem::new(message).help(help))
}
