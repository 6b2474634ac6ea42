//! Tells manifests from input that is something else.

use super::address::InputId;
use super::document::InputDocument;
use super::release::Release;
use crate::diagnostic::{Diagnostic, Source};
use crate::k8s::Kinds;
use crate::yaml::Problem;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Emptiness {
    Allowed,
    RefusedByStrict,
    /// A gate would otherwise pass on what a failed command leaves behind.
    RefusedByGate,
}

impl Release<'_> {
    /// Fails if what one argument brought has content but no resource: it is not manifests at all.
    pub fn require_manifests(&self, emptiness: Emptiness) -> Result<(), Diagnostic> {
        let all_inputs: Vec<_> = InputId::first(self.sources.len()).collect();
        let by_argument =
            all_inputs.chunk_by(|&a, &b| self.sources[a].argument == self.sources[b].argument);
        for inputs in by_argument {
            let first = &self.sources[inputs[0]];
            let is_blank = !first.came_from_walk && first.bytes.trim_ascii().is_empty();
            if is_blank && emptiness == Emptiness::RefusedByGate {
                return Err(refusal_of_emptiness(first, emptiness));
            }
            if inputs
                .iter()
                .any(|&input| self.treatments[input].excuses_lack_of_resources)
            {
                continue;
            }
            let documents = inputs.iter().flat_map(|&input| self.documents_of(input));
            let manifests = documents.filter(|document| self.is_manifest(document));
            if !holds_resource(manifests)? && emptiness != Emptiness::Allowed {
                return Err(refusal_of_emptiness(first, emptiness));
            }
        }
        Ok(())
    }
}

fn refusal_of_emptiness(source: &Source, emptiness: Emptiness) -> Diagnostic {
    let state = if source.came_from_walk {
        "holds no manifest"
    } else {
        "is empty"
    };
    let problem = match emptiness {
        Emptiness::RefusedByGate => Problem::new(format!(
            "the input {state}, so a requirement would prove nothing"
        )),
        _ => Problem::new(format!("the input {state}, which --strict refuses")),
    };
    source.diagnose(problem.help("check the command or the file that it came from"))
}

/// `false` if `documents` are empty, and an error if they hold only other things.
fn holds_resource<'d, 'r: 'd>(
    documents: impl Iterator<Item = &'d InputDocument<'r>>,
) -> Result<bool, Diagnostic> {
    let mut first_content = None;
    for document in documents {
        if document.plain_type().is_some() {
            return Ok(true);
        }
        let tree = document.document();
        let tree = tree.map_err(|problem| document.syntax_error(problem, &Kinds::default()))?;
        let Some(root) = tree.root() else {
            continue;
        };
        if root.find_text(&["kind"]).is_some() {
            return Ok(true);
        }
        first_content.get_or_insert((document.source, root.mark()));
    }
    let Some((source, mark)) = first_content else {
        return Ok(false);
    };
    let message = "this input holds no Kubernetes resource: no document has a `kind`";
    let help =
        "check where it came from; Helm values go to --values, and --exclude leaves a file out";
    Err(source.diagnose(Problem::at(mark, message).help(help)))
}
