//! The places in a resource that hold annotations and labels.

mod syntax;
mod walk;

pub use self::syntax::{ConfigPaths, check_path, nodes_at, required_part};
pub use self::walk::Visitor;
use super::field::Field;
use crate::yaml::{Node, PathStep};

/// The way from a resource to a *holder*: a map that has, or may get, `annotations` and `labels`.
/// An example is a Deployment's `spec.template.metadata`.
#[derive(Clone)]
pub struct MetadataPath<'d> {
    pub path: Vec<PathStep<'d>>,
    /// `path` as text, with list items by name, as in `spec.nodeSets[name=data].podTemplate.metadata`.
    /// It stays the same when the items are reordered.
    pub identity: String,
    /// The resource, and then the node at each step of `path`. It ends before the first absent one.
    trail: Vec<Node<'d>>,
    /// Set if the kind has no map for pod labels. It is the key of the annotations, such as `podAnnotations`.
    sole_map_key: Option<&'d str>,
    /// How many steps at the end of `path` podstamp may create.
    creatable_steps: usize,
    config_paths: Option<&'static ConfigPaths>,
}

impl<'d> MetadataPath<'d> {
    /// Whether it leads to the resource's own `metadata`.
    pub fn is_own(&self) -> bool {
        self.path == [PathStep::Key("metadata")]
    }

    /// The map that holds the annotations and labels, if it exists yet.
    pub fn holder(&self) -> Option<Node<'d>> {
        self.ancestor(0)
    }

    /// The nodes on the way that exist, from the resource down.
    pub fn trail(&self) -> &[Node<'d>] {
        &self.trail
    }

    /// The deepest node on the way that exists.
    pub fn nearest(&self) -> Node<'d> {
        self.trail[self.trail.len() - 1]
    }

    /// The holder's key for `field`, or `None` if the kind has no such map.
    pub fn key(&self, field: Field) -> Option<&'d str> {
        match (self.sole_map_key, field) {
            (None, _) => Some(field.key()),
            (Some(key), Field::Annotations) => Some(key),
            (Some(_), Field::Labels) => None,
        }
    }

    /// The pod spec beside the metadata. Operators that build their own pods have none.
    pub fn pod_spec(&self) -> Option<Node<'d>> {
        if !self.ends_in_metadata() {
            return None;
        }
        self.ancestor(1)?.find(&["spec"])
    }

    /// The selector beside the pod template.
    pub fn selector(&self) -> Option<Node<'d>> {
        if !self.ends_in_metadata() {
            return None;
        }
        self.ancestor(2)?.find(&["selector"])
    }

    /// The name and the image of each container.
    pub fn images(&self) -> impl Iterator<Item = (Option<&'d str>, Option<&'d str>)> + use<'d> {
        let containers = self.pod_spec().map(containers).into_iter().flatten();
        containers.map(|container| {
            let name = container.find_text(&["name"]);
            let image = container.find_text(&["image"]);
            (name, image)
        })
    }

    /// The nodes that `path` leads to from the holder. Each `^` in front goes up one level first.
    pub(super) fn relative_nodes(&self, path: &str) -> Vec<Node<'d>> {
        let steps = path.trim_start_matches('^');
        let levels_up = path.len() - steps.len();
        match self.ancestor(levels_up) {
            Some(start) => nodes_at(start, steps),
            None => Vec::new(),
        }
    }

    pub(super) fn config_paths(&self) -> Option<&'static ConfigPaths> {
        self.config_paths
    }

    pub(super) fn with_config_paths(self, config_paths: Option<&'static ConfigPaths>) -> Self {
        Self {
            config_paths,
            ..self
        }
    }

    /// How many maps at the end of the path may be removed once the holder is empty. Each of them
    /// holds nothing else, and podstamp would create it again for a new key.
    pub(super) fn removable_levels(&self) -> usize {
        for levels_up in 1..self.creatable_steps {
            let wrapper = self.ancestor(levels_up);
            if wrapper.is_none_or(|wrapper| wrapper.entries().len() != 1) {
                return levels_up;
            }
        }
        self.creatable_steps
    }

    fn ancestor(&self, levels_up: usize) -> Option<Node<'d>> {
        let depth = self.path.len().checked_sub(levels_up)?;
        self.trail.get(depth).copied()
    }

    fn ends_in_metadata(&self) -> bool {
        matches!(
            self.path.last(),
            Some(PathStep::Key("metadata") | PathStep::LeadingKey("metadata"))
        )
    }
}

/// The init containers and containers of a pod spec.
pub fn containers(pod_spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let init_containers = pod_spec.find_items(&["initContainers"]);
    init_containers.chain(pod_spec.find_items(&["containers"]))
}
