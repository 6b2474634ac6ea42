//! Reads the documents of a file, or of text within a kustomization, as values.

use super::value::{BuiltValue, ImagePolicies};
use crate::input::InputId;
use crate::k8s::{self, FoundResource};
use crate::repository::files::RepositoryFiles;
use crate::yaml::{self, Document, Mark, Node};

/// A document, or an item of a `List`.
pub struct DocumentValue {
    pub value: BuiltValue,
    pub mark: Mark,
}

/// `None` if any document does not parse.
pub fn of_input(files: &RepositoryFiles<'_>, input: InputId) -> Option<Vec<DocumentValue>> {
    let policies = ImagePolicies::find(&files.sources[input].bytes, input);
    let mut values = Vec::new();
    for entry in files.documents_of(input) {
        values.extend(values_in(entry.document().ok()?, policies));
    }
    Some(values)
}

/// `None` if the input is empty, or any document does not parse.
pub fn first_of_input(files: &RepositoryFiles<'_>, input: InputId) -> Option<DocumentValue> {
    of_input(files, input)?.into_iter().next()
}

/// The first document that is not empty.
pub fn first_root<'f>(files: &'f RepositoryFiles<'_>, input: InputId) -> Option<Node<'f>> {
    let mut documents = files.documents_of(input).iter();
    documents.find_map(|entry| entry.document().ok()?.root())
}

/// Like `of_input`, for text within the input `by`. The marks count from the start of `text`.
pub fn of_text(text: &str, by: InputId) -> Option<Vec<DocumentValue>> {
    let policies = ImagePolicies::find(text.as_bytes(), by);
    let mut values = Vec::new();
    for chunk in yaml::split(text.as_bytes()) {
        values.extend(values_in(&chunk.parse().ok()?, policies));
    }
    Some(values)
}

/// The readable resources of an input whose group and kind are `wanted`.
pub fn of_kinds(
    files: &RepositoryFiles<'_>,
    input: InputId,
    wanted: impl Fn(&str, &str) -> bool,
) -> Vec<DocumentValue> {
    let policies = ImagePolicies::find(&files.sources[input].bytes, input);
    let mut values = Vec::new();
    for entry in files.documents_of(input) {
        if let Some((group, kind)) = entry.plain_type()
            && !wanted(group, kind)
        {
            continue;
        }
        if let Ok(document) = entry.document() {
            values.extend(values_in(document, policies));
        }
    }
    values.retain(|DocumentValue { value, .. }| {
        let group = k8s::group_of(value.text("apiVersion").unwrap_or_default());
        wanted(group, value.text("kind").unwrap_or_default())
    });
    values
}

fn values_in(document: &Document<'_>, policies: Option<ImagePolicies<'_>>) -> Vec<DocumentValue> {
    let Some(root) = document.root() else {
        return Vec::new();
    };
    let mut values = Vec::new();
    for found in k8s::find_resources(root) {
        let node = match found {
            FoundResource::Resource(resource) => resource.node,
            // A JSON patch has no kind, and a kustomization needs none.
            FoundResource::Kindless(_) => root,
        };
        values.push(DocumentValue {
            value: BuiltValue::from_node(node, policies),
            mark: node.mark(),
        });
    }
    values
}
