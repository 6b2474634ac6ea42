//! The KRM function protocol of kustomize and kpt: a `ResourceList` in, and the same one out.

use std::collections::HashSet;

use serde_json::json;

use super::result::Run;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Error};
use crate::input::{InputDocument, Release};
use crate::k8s::Resource;
use crate::yaml::{Document, Edits, Node, PathStep};

const KIND: &str = "ResourceList";

/// The document in which an orchestrator hands over its resources.
pub struct ResourceList<'r> {
    pub entry: &'r InputDocument<'r>,
    pub document: &'r Document<'r>,
    root: Node<'r>,
}

impl<'r> ResourceList<'r> {
    /// The first document that is more than comments, if it is a `ResourceList` and came on stdin.
    pub fn find(release: &'r Release<'r>) -> Option<Self> {
        let is_one_stream = matches!(release.sources, [only] if only.path.is_none());
        if !is_one_stream {
            return None;
        }
        for entry in release.documents() {
            if entry.plain_type().is_some_and(|(_, kind)| kind != KIND) {
                return None;
            }
            let document = entry.document().ok()?;
            let Some(root) = document.root() else {
                continue;
            };
            if !Resource::new(root, Vec::new(), None)?.is("config.kubernetes.io", KIND) {
                return None;
            }
            return Some(Self {
                entry,
                document,
                root,
            });
        }
        None
    }

    pub fn function_config(&self) -> Result<Config, Diagnostic> {
        let Some(node) = self.root.find(&["functionConfig"]) else {
            return Ok(Config::default());
        };
        let extent = node.mark().offset()..node.end_mark().offset();
        Config::from_function_config(node, self.entry.source)
            .map_err(|problem| self.entry.source.diagnose_with_line(problem, extent))
    }

    /// Makes `edits` to the list, with the run's new resources among the `items` and its messages among the `results`.
    pub fn respond<'d>(&'d self, mut edits: Edits<'d>, run: &mut Run) -> Result<(), Error> {
        for created in &run.created {
            edits
                .at(&[PathStep::Key("items")])
                .append(created.body.clone().into());
        }
        run.created_are_placed = true;
        let earlier = self.root.find_items(&["results"]);
        let mut reported: HashSet<_> = earlier.filter_map(|result| result.to_json().ok()).collect();
        for message in run.messages.judge()? {
            let result = result(message);
            if reported.insert(result.clone()) {
                edits.at(&[PathStep::Key("results")]).append(result.into());
            }
        }
        if !edits.is_empty() {
            let splices = self
                .document
                .edit(&edits)
                .map_err(|problem| self.entry.source.diagnose(problem))?;
            run.splices[self.entry.input].splice(..0, splices);
        }
        Ok(())
    }
}

fn result(message: &Diagnostic) -> serde_json::Value {
    let severity = if message.is_note() { "info" } else { "warning" };
    let mut result = json!({"message": message.summary(), "severity": severity});
    if let Some(resource) = &message.0.resource {
        result["resourceRef"] = json!(resource);
    }
    result
}
