//! `--in-place`: replaces all the files that change or none, and never one that changed after it was read.

#[cfg(unix)]
mod attributes;
mod folder_locks;
pub mod interrupt;
mod obstacles;
mod replacement;
pub mod staged;
mod transaction;

use std::collections::BTreeSet;

use self::interrupt::Deferral;
use self::replacement::{Aftermath, FileReplacement};
use crate::diagnostic::{Diagnostic, Error, Source};
use crate::files::failure;
use crate::input::{InputId, parallel};
use crate::output::manifests;
use crate::run::Run;
use crate::yaml::Problem;

/// Waiting for the disk to store one file takes as long as parsing this many bytes.
const BYTES_PER_FLUSH: usize = 16 << 10;

/// No file is replaced until the new content of all of them has been written. Returns how many were.
pub fn rewrite(sources: &[Source], run: &Run) -> Result<usize, Error> {
    let deferral = Deferral::begin().map_err(|error| {
        let cause = failure::cause(&error);
        let message = format!("cannot catch signals, so no file was changed: {cause}");
        Diagnostic::from(Problem::new(message))
    })?;

    let inputs: Vec<InputId> = InputId::first(sources.len()).collect();
    let cost = inputs.len().saturating_mul(BYTES_PER_FLUSH);
    let staged = parallel::map(&inputs, cost, |&input| {
        if deferral.is_interrupted() {
            return Ok(None);
        }
        stage(sources, run, input)
    });
    stop_if_interrupted(&deferral)?;
    let replacements: Vec<_> = failure::gather(staged)?.into_iter().flatten().collect();

    let folders: BTreeSet<_> = replacements
        .iter()
        .filter_map(|replacement| replacement.staged.target().parent())
        .collect();
    let _locks = folder_locks::acquire(&folders, &deferral);
    failure::gather(replacements.iter().map(check_original))?;
    stop_if_interrupted(&deferral)?;

    // From here on, a signal waits until the last file is done.
    let count = replacements.len();
    transaction::replace_all(replacements)?;
    Ok(count)
}

/// Writes the new content of one input to a temporary file. `None` if the input does not change.
fn stage<'s>(
    sources: &'s [Source],
    run: &Run,
    input: InputId,
) -> Result<Option<FileReplacement<'s>>, Diagnostic> {
    let source = &sources[input];
    let Some(path) = &source.path else {
        return Ok(None);
    };
    let Some(content) = manifests::edited(run, sources, input)? else {
        return Ok(None);
    };
    match FileReplacement::stage(source, path, source.encoding.encode(content)) {
        Ok(replacement) => Ok(Some(replacement)),
        Err(error) => Err(error.explain(source, Aftermath::NothingChanged)),
    }
}

fn check_original(replacement: &FileReplacement<'_>) -> Result<(), Diagnostic> {
    replacement
        .check_original_at(replacement.staged.target())
        .map_err(|error| error.explain(replacement.source, Aftermath::NothingChanged))
}

fn stop_if_interrupted(deferral: &Deferral) -> Result<(), Diagnostic> {
    if deferral.is_interrupted() {
        return Err(Problem::new("interrupted, so no file was changed").into());
    }
    Ok(())
}
