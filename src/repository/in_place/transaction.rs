//! Puts the staged files in place, and puts the originals back if one of them fails.

use super::replacement::{Aftermath, FileReplacement, ReplaceError};
use crate::diagnostic::{Diagnostic, Error, Source};
use crate::yaml::Problem;

pub fn replace_all(replacements: Vec<FileReplacement<'_>>) -> Result<(), Error> {
    let mut transaction = Transaction::default();
    for replacement in replacements {
        let source = replacement.source;
        let Err(error) = transaction.replace(replacement) else {
            continue;
        };
        let left_changed = transaction.undo();
        let aftermath = if left_changed.is_empty() {
            Aftermath::NothingChanged
        } else {
            Aftermath::SomeChanged
        };
        let mut errors = vec![error.explain(source, aftermath)];
        errors.extend(left_changed);
        return Err(Error::of_many(errors));
    }
    Ok(())
}

/// The files that have been replaced so far.
#[derive(Default)]
struct Transaction<'s> {
    /// Each original now lies under the temporary file's name.
    swapped: Vec<FileReplacement<'s>>,
    /// Each original is gone, since its file system cannot swap two files.
    renamed: Vec<&'s Source>,
}

impl<'s> Transaction<'s> {
    fn replace(&mut self, replacement: FileReplacement<'s>) -> Result<(), ReplaceError> {
        if replacement.staged.swap()? {
            // Checking the original after the swap leaves no moment in which a save could go unseen.
            let checked = replacement.check_original_at(replacement.staged.temporary());
            self.swapped.push(replacement);
            return checked;
        }
        replacement.check_original_at(replacement.staged.target())?;
        replacement.staged.commit()?;
        self.renamed.push(replacement.source);
        Ok(())
    }

    /// Puts the originals back, and returns an error for each file that stays changed.
    fn undo(self) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for source in self.renamed {
            errors.push(stays_changed(source, "this file system cannot undo that"));
        }
        for replacement in self.swapped.into_iter().rev() {
            if !replacement.swap_back() {
                let original = replacement.staged.keep();
                let why = format!("cannot be put back; the old file is {}", original.display());
                errors.push(stays_changed(replacement.source, &why));
            }
        }
        errors
    }
}

fn stays_changed(source: &Source, why: &str) -> Diagnostic {
    source.diagnose(Problem::new(format!("it was already replaced, and {why}")))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;

    use super::*;

    /// No run can be made to meet a save between its last check and its renames.
    #[test]
    fn a_save_among_the_renames_is_kept_and_the_other_files_are_put_back() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["a", "b", "c"];
        let sources = names.map(|name| Source::new(name, b"old".to_vec().into()).unwrap());
        let stage = |source| {
            let Source { name, bytes, .. }: &Source = source;
            fs::write(folder.path().join(name), &**bytes).unwrap();
            FileReplacement::stage(source, &folder.path().join(name), b"new".to_vec())
                .ok()
                .unwrap()
        };
        let replacements = sources.iter().map(stage).collect();
        fs::write(folder.path().join("b"), "own").unwrap();

        let error = replace_all(replacements).unwrap_err().to_string();
        assert!(
            error.starts_with("b: it changed after it was read, so no file was changed"),
            "{error}"
        );
        assert_eq!(
            names.map(|name| fs::read_to_string(folder.path().join(name)).unwrap()),
            ["old", "own", "old"]
        );
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), names.len());
    }
}
