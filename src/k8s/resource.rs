//! The resources in a document, with lists opened.

use std::ops::Range;

use super::keys;
use crate::diagnostic::ResourceId;
use crate::yaml::{Node, PathStep, ScalarType};

/// The group of kustomize's own files, which never reach a cluster.
pub const KUSTOMIZE_GROUP: &str = "kustomize.config.k8s.io";

#[derive(Clone)]
pub struct Resource<'d> {
    pub node: Node<'d>,
    /// The way from the document's root. It is empty unless the resource is in a list.
    pub path: Vec<PathStep<'d>>,
    pub api_version: &'d str,
    pub kind: &'d str,
    /// As the manifest states it.
    pub namespace: Option<&'d str>,
    /// SOPS has encrypted the document. Its checksum covers even the values that are not encrypted.
    pub is_encrypted: bool,
}

/// What stands where a resource is expected.
pub enum FoundResource<'d> {
    Resource(Resource<'d>),
    Kindless(Node<'d>),
}

/// What `root` holds: itself, the items of a list, or the objects of an OpenShift Template.
pub fn find_resources(root: Node<'_>) -> Vec<FoundResource<'_>> {
    let mut found = Vec::new();
    add_resources(root, Vec::new(), None, &mut found);
    found
}

/// `list` is the list or Template that holds `node`, if any does.
fn add_resources<'d>(
    node: Node<'d>,
    path: Vec<PathStep<'d>>,
    list: Option<&Resource<'d>>,
    found: &mut Vec<FoundResource<'d>>,
) {
    let Some(resource) = Resource::new(node, path, list) else {
        found.push(FoundResource::Kindless(node));
        return;
    };
    let Some((key, items)) = resource.nested_resources() else {
        found.push(FoundResource::Resource(resource));
        return;
    };
    for (index, item) in items.items().enumerate() {
        if !item.is_null() {
            let steps = [PathStep::Key(key), PathStep::Index(index)];
            let item_path = [&resource.path[..], &steps].concat();
            add_resources(item, item_path, Some(&resource), found);
        }
    }
}

impl<'d> Resource<'d> {
    /// `None` if `node` has no kind, and the `list` that holds it implies none.
    pub fn new(node: Node<'d>, path: Vec<PathStep<'d>>, list: Option<&Self>) -> Option<Self> {
        let mut kind = nonempty_text(node, "kind");
        let mut api_version = nonempty_text(node, "apiVersion");
        // The API server leaves the type off the items of a list such as `PodList`.
        if let Some(list) = list
            && node.is_map()
            && !matches!(list.kind, "List" | "ResourceList" | "Template")
        {
            kind.get_or_insert(list.kind.strip_suffix("List").unwrap_or(list.kind));
            api_version.get_or_insert(list.api_version);
        }
        let kind = kind?;
        let is_in_encrypted_list = list.is_some_and(|list| list.is_encrypted);
        Some(Self {
            node,
            path,
            api_version: api_version.unwrap_or_default(),
            kind,
            namespace: node.find_text(&["metadata", "namespace"]),
            is_encrypted: is_in_encrypted_list || node.find(&["sops", "mac"]).is_some(),
        })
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

    /// The range of its bytes within its input.
    pub fn extent(&self) -> Range<usize> {
        self.node.mark().offset()..self.node.end_mark().offset()
    }

    pub fn id(&self) -> ResourceId {
        let generate_name = || self.node.find_text(&["metadata", "generateName"]);
        let name = self.name().or_else(generate_name).unwrap_or_default();
        ResourceId {
            api_version: self.api_version.to_owned(),
            kind: self.kind.to_owned(),
            name: name.to_owned(),
            namespace: self.namespace.map(str::to_owned),
        }
    }

    /// The list of resources that this one only wraps, with its key. `None` for an ordinary resource.
    fn nested_resources(&self) -> Option<(&'static str, Node<'d>)> {
        let is_template = self.is_template_of_objects();
        let key = if is_template { "objects" } else { "items" };
        let items = self.node.get(key)?;
        let holds_resources = if is_template || self.kind.ends_with("List") {
            items.is_list() || items.is_null()
        } else {
            // kubectl takes whatever has a list of objects in `items` for a list, whatever its kind.
            items.is_list() && items.items().all(|item| item.is_map() || item.is_null())
        };
        holds_resources.then_some((key, items))
    }

    /// Whether this is an OpenShift Template whose objects are stamped one by one. A Template with
    /// a marker of its own stays one resource, so that the marker can send its keys to the pods.
    fn is_template_of_objects(&self) -> bool {
        if self.kind != "Template" || !matches!(self.group(), "template.openshift.io" | "") {
            return false;
        }
        match self.node.find(&["metadata", "annotations"]) {
            Some(annotations) => !annotations.entries().into_keys().any(keys::never_travels),
            None => true,
        }
    }
}

/// `apps` for `apps/v1`, and the empty group for `v1`.
pub fn group_of(api_version: &str) -> &str {
    // On a text this short, a plain scan costs a fraction of `split_once`.
    match api_version.bytes().position(|byte| byte == b'/') {
        Some(slash) => &api_version[..slash],
        None => "",
    }
}

/// The entry of `ownerReferences` that names the controller of `resource`.
pub fn controller_of(resource: Node<'_>) -> Option<Node<'_>> {
    let mut references = resource.find_items(&["metadata", "ownerReferences"]);
    references.find(|reference| reference.find_text(&["controller"]) == Some("true"))
}

/// Unlike `Node::find_text`, this passes over a number or a boolean.
fn nonempty_text<'d>(map: Node<'d>, key: &str) -> Option<&'d str> {
    let value = map.get(key)?;
    if value.scalar_type() != Some(ScalarType::Text) {
        return None;
    }
    value.text().filter(|text| !text.is_empty())
}
