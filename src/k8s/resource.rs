//! The resources in a document, with lists opened.

use std::ops::Range;

use super::keys;
use crate::diagnostic::ResourceId;
use crate::yaml::{Mark, Node, PathStep, ScalarType};

/// The group of kustomize's own files, which never reach a cluster.
pub const KUSTOMIZE_GROUP: &str = "kustomize.config.k8s.io";

const TEMPLATE_OBJECTS: &str = "objects";

#[derive(Clone)]
pub struct Resource<'d> {
    pub node: Node<'d>,
    /// From the document's root.
    pub path: Vec<PathStep<'d>>,
    pub api_version: &'d str,
    pub kind: &'d str,
    /// As the manifest states it.
    pub namespace: Option<&'d str>,
    /// SOPS's checksum covers it, even the values that are not encrypted.
    pub is_encrypted: bool,
}

pub enum Found<'d> {
    Resource(Resource<'d>),
    Kindless(Mark),
}

pub fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// The entry of `ownerReferences` that names the controller of `resource`.
pub fn controller_of(resource: Node<'_>) -> Option<Node<'_>> {
    let mut references = resource.find_items(&["metadata", "ownerReferences"]);
    references.find(|reference| reference.find_text(&["controller"]) == Some("true"))
}

/// What `root` holds: itself, the items of a list, or the objects of an OpenShift Template.
pub fn find_resources(root: Node<'_>) -> Vec<Found<'_>> {
    let mut found = Vec::new();
    visit(root, Vec::new(), None, &mut found);
    found
}

fn visit<'d>(
    node: Node<'d>,
    path: Vec<PathStep<'d>>,
    list: Option<&Resource<'d>>,
    found: &mut Vec<Found<'d>>,
) {
    let Some(resource) = Resource::new(node, path, list) else {
        return found.push(Found::Kindless(node.mark()));
    };
    let key = if resource.is_template_of_objects() {
        TEMPLATE_OBJECTS
    } else {
        "items"
    };
    // kubectl takes whatever has a list of objects in `items` for a list, whatever its kind.
    let holds_resources =
        |items: &Node<'_>| match resource.kind.ends_with("List") || key == TEMPLATE_OBJECTS {
            true => items.is_list() || items.is_null(),
            false => items.is_list() && items.items().all(|item| item.is_map() || item.is_null()),
        };
    let Some(items) = node.get(key).filter(holds_resources) else {
        return found.push(Found::Resource(resource));
    };
    for (index, item) in items
        .items()
        .enumerate()
        .filter(|(_, item)| !item.is_null())
    {
        visit(
            item,
            [
                &resource.path[..],
                &[PathStep::Key(key), PathStep::Index(index)],
            ]
            .concat(),
            Some(&resource),
            found,
        );
    }
}

impl<'d> Resource<'d> {
    /// `None` if `node` has no kind, and `list` implies none.
    pub fn new(node: Node<'d>, path: Vec<PathStep<'d>>, list: Option<&Self>) -> Option<Self> {
        let stated = |key| {
            let value = node
                .get(key)
                .filter(|value| value.scalar_type() == Some(ScalarType::Text))?;
            value.text().filter(|text| !text.is_empty())
        };
        // The API server leaves the type off the items of a `<Kind>List`.
        let implied = list.filter(|list| {
            node.is_map() && !matches!(list.kind, "List" | "ResourceList" | "Template")
        });
        let kind = stated("kind")
            .or(implied.map(|list| list.kind.strip_suffix("List").unwrap_or(list.kind)))?;
        let api_version = stated("apiVersion")
            .or(implied.map(|list| list.api_version))
            .unwrap_or_default();
        let is_encrypted =
            node.find(&["sops", "mac"]).is_some() || list.is_some_and(|list| list.is_encrypted);
        Some(Self {
            node,
            path,
            api_version,
            kind,
            namespace: node.find_text(&["metadata", "namespace"]),
            is_encrypted,
        })
    }

    /// An OpenShift Template with a marker of its own stays one resource, whose keys the marker sends to the pods.
    fn is_template_of_objects(&self) -> bool {
        let has_marker = |map: Node<'_>| map.entries().into_keys().any(keys::never_travels);
        self.kind == "Template"
            && matches!(self.group(), "template.openshift.io" | "")
            && !self
                .node
                .find(&["metadata", "annotations"])
                .is_some_and(has_marker)
    }

    /// Its bytes within its input.
    pub fn extent(&self) -> Range<usize> {
        self.node.mark().offset()..self.node.end_mark().offset()
    }

    pub fn group(&self) -> &'d str {
        group_of(self.api_version)
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group() == group
    }

    pub fn name(&self) -> Option<&'d str> {
        self.node.find_text(&["metadata", "name"])
    }

    pub fn label(&self, key: &str) -> Option<&'d str> {
        self.node.find(&["metadata", "labels"])?.get(key)?.text()
    }

    pub fn annotation(&self, key: &str) -> Option<Node<'d>> {
        self.node.find(&["metadata", "annotations"])?.get(key)
    }

    pub fn id(&self) -> ResourceId {
        ResourceId {
            api_version: self.api_version.to_owned(),
            kind: self.kind.to_owned(),
            name: self
                .name()
                .or_else(|| self.node.find_text(&["metadata", "generateName"]))
                .unwrap_or_default()
                .to_owned(),
            namespace: self.namespace.map(str::to_owned),
        }
    }
}
