//! Tells manifests from input that is something else.

use super::documents::{FileRole, InputDocument, Release};
use crate::diagnostic::{Diagnostic, Source};
use crate::k8s::Kinds;
use crate::yaml::Problem;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Emptiness {
    Allowed,
    Refused,
}

impl Release<'_> {
    /// Fails if what one argument brought has content but no resource: it is not manifests at all.
    pub fn require_manifests(&self, emptiness: Emptiness) -> Result<(), Diagnostic> {
        let (mut rest, mut first) = (self.entries(), 0);
        for sources in self.sources[..self.targets].chunk_by(|a, b| a.argument == b.argument) {
            let entries;
            (entries, rest) = rest.split_at(
                rest.partition_point(|entry| entry.source.argument == sources[0].argument),
            );
            // A chart or a kustomization is no empty input, and a hook may name any file.
            let is_excused = |(input, source): (usize, &&Source)| match self.role(input) {
                FileRole::Manifest | FileRole::Patch => false,
                FileRole::Other => !source.is_found,
                _ => true,
            };
            let is_excused = (first..).zip(sources).any(is_excused);
            if !is_excused
                && !holds_resource(entries.iter().filter(|entry| self.is_manifest(entry)))?
                && emptiness == Emptiness::Refused
            {
                let problem = Problem::new(format!(
                    "the input {}, which --strict refuses",
                    if sources[0].is_found {
                        "holds no manifest"
                    } else {
                        "is empty"
                    }
                ));
                return Err(sources[0]
                    .diagnose(problem.help("check the command or the file that it came from")));
            }
            first += sources.len();
        }
        Ok(())
    }
}

/// `false` if `entries` are empty, and an error if they hold only other things.
fn holds_resource<'e, 'r: 'e>(
    entries: impl Iterator<Item = &'e InputDocument<'r>>,
) -> Result<bool, Diagnostic> {
    let mut stray = None;
    for entry in entries {
        if entry.plain_type().is_some() {
            return Ok(true);
        }
        match entry
            .document()
            .map_err(|problem| entry.syntax_error(problem, &Kinds::default()))?
            .root()
        {
            Some(root) if root.find_text(&["kind"]).is_some() => return Ok(true),
            root => stray = stray.or(root.map(|root| (entry.source, root.mark()))),
        }
    }
    let Some((source, mark)) = stray else {
        return Ok(false);
    };
    Err(source.diagnose(
        Problem::at(
            mark,
            "this input holds no Kubernetes resource: no document has a `kind`",
        )
        .help(
            "check where it came from; Helm values go to --values, and --exclude leaves a file out",
        ),
    ))
}
