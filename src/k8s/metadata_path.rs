//! Finds the places in a resource that hold its pods' annotations and labels.
//!
//! A path is keys separated by dots. `key[]` is each item of a list, `*` each value of a map, and
//! `key?` a wrapper that may be created. It ends at the map that holds `annotations` and
//! `labels`, or at the annotation map itself for a kind whose pods take no labels.

use super::field::Field;
use crate::yaml::{Node, PathStep, Problem};

/// Holders that may be created as the last step of a path.
const HOLDERS: [&str; 3] = ["metadata", "podMetadata", "inheritedMetadata"];
const ANNOTATION_MAPS: [&str; 2] = ["annotations", "podAnnotations"];

/// One such place.
#[derive(Clone)]
pub struct MetadataPath<'d> {
    /// From the resource to the holder of the maps.
    pub path: Vec<PathStep<'d>>,
    /// Like `path`, but with list items by name, so that it holds from one release to the next.
    pub identity: String,
    /// The resource, then the node at each step of `path`, for as long as there is one.
    trail: Vec<Node<'d>>,
    annotation_map: Option<&'d str>,
    /// How many steps at the end of `path` may be created.
    creatable: usize,
    config: Option<&'static ConfigPaths>,
}

/// Where a kind with no pod spec names ConfigMaps and Secrets. These paths start at a site's holder, and each `^`
/// in front goes up one level.
pub struct ConfigPaths {
    /// To maps that are shaped like a pod spec or a container.
    pub holders: &'static [&'static str],
    /// To plain names.
    pub config_maps: &'static [&'static str],
    pub secrets: &'static [&'static str],
}

/// Takes each site that is found. An error ends the walk.
pub type Visit<'v, 'd> = &'v mut dyn FnMut(MetadataPath<'d>) -> Result<(), Problem>;

/// Checks a path from a config file.
pub fn check_path(path: &str) -> Result<(), String> {
    let is_step = |step: &str| {
        let key = step
            .strip_suffix('?')
            .unwrap_or(step.trim_end_matches("[]"));
        step == "*" || !key.is_empty() && !key.contains(['[', ']', '*', '?', ' ', '/'])
    };
    if !path.split('.').all(is_step) {
        return Err(format!(
            "{path:?} is not a path such as spec.workers[].pod.metadata"
        ));
    }
    if path.split('.').any(|step| {
        matches!(
            step.trim_end_matches(['[', ']', '?']),
            "selector" | "volumeClaimTemplates"
        )
    }) {
        return Err(format!(
            "{path:?} leads into a selector or a volume claim template, which are never edited"
        ));
    }
    Ok(())
}

/// The init containers and containers of a pod spec.
pub fn containers(pod_spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    pod_spec
        .find_items(&["initContainers"])
        .chain(pod_spec.find_items(&["containers"]))
}

/// The nodes that `path` leads to from `start`. What has another shape is passed over.
pub fn nodes_at<'d>(start: Node<'d>, path: &str) -> Vec<Node<'d>> {
    let steps = path
        .split_terminator('.')
        .flat_map(|step| step.split('['))
        .filter(|step| !step.is_empty());
    steps.fold(vec![start], |nodes, step| match step {
        "]" => nodes.iter().flat_map(|node| node.items()).collect(),
        "*" => nodes
            .iter()
            .flat_map(|node| node.entries().into_values())
            .collect(),
        key => nodes.iter().filter_map(|node| node.find(&[key])).collect(),
    })
}

fn is_template(node: Node<'_>) -> bool {
    node.find(&["spec", "containers"])
        .is_some_and(Node::is_list)
}

impl<'d> MetadataPath<'d> {
    fn root(resource: Node<'d>) -> Self {
        // Room for the usual path spares growing it step by step.
        let (path, identity, mut trail) = (
            Vec::with_capacity(4),
            String::with_capacity(24),
            Vec::with_capacity(4),
        );
        trail.push(resource);
        Self {
            path,
            identity,
            trail,
            annotation_map: None,
            creatable: 0,
            config: None,
        }
    }

    /// The resource's own metadata.
    pub fn own(resource: Node<'d>) -> Result<Self, Problem> {
        let mut site = Self::root(resource);
        site.enter(PathStep::Key("metadata"), resource.get("metadata"));
        site.check_is_map().map(|()| site)
    }

    /// The sites that `walk` visits.
    pub fn collect(
        walk: impl FnOnce(Visit<'_, 'd>) -> Result<(), Problem>,
    ) -> Result<Vec<Self>, Problem> {
        let mut found = Vec::new();
        walk(&mut |site| {
            found.push(site);
            Ok(())
        })?;
        Ok(found)
    }

    /// The sites that `paths` lead to. Absent components and templates have none.
    pub fn along(resource: Node<'d>, paths: &[&'d str]) -> Result<Vec<Self>, Problem> {
        Self::collect(|visit| Self::each_along(resource, paths, visit))
    }

    pub fn each_along(
        resource: Node<'d>,
        paths: &[&'d str],
        visit: Visit<'_, 'd>,
    ) -> Result<(), Problem> {
        for path in paths {
            let mut steps: Vec<_> = path.split('.').collect();
            let annotation_map = steps.pop_if(|last| ANNOTATION_MAPS.contains(last));
            Self {
                annotation_map,
                ..Self::root(resource)
            }
            .descend(&steps, &mut |site| {
                if let Some(template) = site.holder().filter(|&holder| is_template(holder)) {
                    return Err(Problem::at(
                        template.mark(),
                        format!("the path {path} ends at a pod template"),
                    )
                    .help("end it at the template's `.metadata`"));
                }
                visit(site)
            })?;
        }
        Ok(())
    }

    /// Visits the metadata of every map below `resource` that holds `spec.containers`.
    pub fn search(resource: Node<'d>, visit: Visit<'_, 'd>) -> Result<(), Problem> {
        Self::root(resource).search_below(visit)
    }

    fn search_below(&mut self, visit: Visit<'_, 'd>) -> Result<(), Problem> {
        let (node, is_root) = (self.nearest(), self.path.is_empty());
        if is_template(node) && !is_root {
            return self.descend(&["metadata"], visit);
        }
        let entries = node
            .entries()
            .into_iter()
            .filter(|(key, _)| !(is_root && matches!(*key, "metadata" | "status")));
        let items = node
            .items()
            .enumerate()
            .map(|(index, item)| (PathStep::Index(index), item));
        let children = entries
            .map(|(key, value)| (PathStep::Key(key), value))
            .chain(items);
        children
            .filter(|(_, child)| child.is_map() || child.is_list())
            .try_for_each(|(step, child)| {
                self.within(step, Some(child), |site| site.search_below(visit))
            })
    }

    fn descend(&mut self, steps: &[&'d str], visit: Visit<'_, 'd>) -> Result<(), Problem> {
        self.check_is_map()?;
        let Some((&step, rest)) = steps.split_first() else {
            return visit(self.clone());
        };
        if step == "*" {
            let entries = self
                .holder()
                .map(Node::entries)
                .unwrap_or_default()
                .into_iter();
            return entries
                .filter(|(_, value)| !value.is_null())
                .try_for_each(|(key, value)| {
                    self.within(PathStep::Key(key), Some(value), |site| {
                        site.descend(rest, visit)
                    })
                });
        }
        let key = step
            .strip_suffix('?')
            .unwrap_or(step.trim_end_matches("[]"));
        let value = self.holder().and_then(|node| node.find(&[key]));
        let may_create = step.ends_with('?') || rest.is_empty() && HOLDERS.contains(&step);
        if value.is_none() && !may_create {
            return Ok(());
        }
        let creatable = if may_create { self.creatable + 1 } else { 0 };
        self.within(PathStep::Key(key), value, |site| {
            site.creatable = creatable;
            site.descend_lists(step[key.len()..].len() / "[]".len(), rest, visit)
        })
    }

    /// Goes on from each item of `levels` nested lists.
    fn descend_lists(
        &mut self,
        levels: usize,
        rest: &[&'d str],
        visit: Visit<'_, 'd>,
    ) -> Result<(), Problem> {
        let (Some(levels), list) = (levels.checked_sub(1), self.nearest()) else {
            return self.descend(rest, visit);
        };
        if !list.is_list() {
            return Err(list.mistyped(&self.identity, "a list"));
        }
        list.items()
            .enumerate()
            .filter(|(_, item)| !item.is_null())
            .try_for_each(|(index, item)| {
                self.within(PathStep::Index(index), Some(item), |site| {
                    site.descend_lists(levels, rest, visit)
                })
            })
    }

    /// Runs `then` one step further down. A walk moves one site, so that a deep path is not copied at each level.
    fn within<T>(
        &mut self,
        step: PathStep<'d>,
        node: Option<Node<'d>>,
        then: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (identity, trail, creatable) = (self.identity.len(), self.trail.len(), self.creatable);
        self.enter(step, node);
        let result = then(self);
        self.path.pop();
        self.identity.truncate(identity);
        self.trail.truncate(trail);
        self.creatable = creatable;
        result
    }

    fn enter(&mut self, step: PathStep<'d>, node: Option<Node<'d>>) {
        let is_top = self.path.is_empty();
        // Ray names its worker groups with `groupName`.
        let name = || {
            node.and_then(|item| {
                item.find_text(&["name"])
                    .or_else(|| item.find_text(&["groupName"]))
            })
        };
        match step {
            PathStep::Key(key) | PathStep::LeadingKey(key) => {
                self.identity.extend([if is_top { "" } else { "." }, key])
            }
            PathStep::Index(index) => {
                self.identity +=
                    &name().map_or(format!("[{index}]"), |name| format!("[name={name}]"))
            }
        }
        self.path
            .push(if step == PathStep::Key("metadata") && !is_top {
                PathStep::LeadingKey("metadata")
            } else {
                step
            });
        self.trail.extend(node.filter(|node| !node.is_null()));
        self.creatable = 0;
    }

    fn check_is_map(&self) -> Result<(), Problem> {
        self.holder()
            .filter(|node| !node.is_map())
            .map_or(Ok(()), |node| Err(node.mistyped(&self.identity, "a map")))
    }

    fn ancestor(&self, levels: usize) -> Option<Node<'d>> {
        self.trail
            .get(self.path.len().checked_sub(levels)?)
            .copied()
    }

    /// How many steps at the end of the path lead to nothing but the holder, and would be created again.
    pub(super) fn removable_levels(&self) -> usize {
        let is_sole = |levels| {
            self.ancestor(levels)
                .is_some_and(|wrapper| wrapper.entries().len() == 1)
        };
        (0..self.creatable)
            .take_while(|&levels| levels == 0 || is_sole(levels))
            .count()
    }

    /// Whether it is the resource's own metadata.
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

    /// The holder's key for `field`, unless the kind has no such map.
    pub fn key(&self, field: Field) -> Option<&'d str> {
        match (self.annotation_map, field) {
            (None, _) => Some(field.key()),
            (map, Field::Annotations) => map,
            (Some(_), Field::Labels) => None,
        }
    }

    fn is_template_metadata(&self) -> bool {
        matches!(
            self.path.last(),
            Some(PathStep::Key("metadata") | PathStep::LeadingKey("metadata"))
        )
    }

    /// The pod spec beside the metadata. Operators that build their own pods have none.
    pub fn pod_spec(&self) -> Option<Node<'d>> {
        self.ancestor(1)
            .filter(|_| self.is_template_metadata())?
            .find(&["spec"])
    }

    pub(super) fn with_config(self, config: Option<&'static ConfigPaths>) -> Self {
        Self { config, ..self }
    }

    /// The pod spec, and the maps in which the kind has a pod spec's or a container's fields.
    pub fn config_holders(&self) -> Vec<Node<'d>> {
        self.pod_spec()
            .into_iter()
            .chain(self.config_nodes(|config| config.holders))
            .collect()
    }

    /// The ConfigMaps that the kind lists by name alone.
    pub fn config_map_names(&self) -> impl Iterator<Item = &'d str> {
        self.config_nodes(|config| config.config_maps)
            .filter_map(|name| name.find_text(&[]))
    }

    pub fn secret_names(&self) -> impl Iterator<Item = &'d str> {
        self.config_nodes(|config| config.secrets)
            .filter_map(|name| name.find_text(&[]))
    }

    fn config_nodes(
        &self,
        paths: fn(&ConfigPaths) -> &'static [&'static str],
    ) -> impl Iterator<Item = Node<'d>> {
        self.config
            .map(paths)
            .unwrap_or_default()
            .iter()
            .flat_map(|path| {
                let steps = path.trim_start_matches('^');
                self.ancestor(path.len() - steps.len())
                    .map(|start| nodes_at(start, steps))
                    .unwrap_or_default()
            })
    }

    /// The name and the image of each container.
    pub fn images(&self) -> impl Iterator<Item = (Option<&'d str>, Option<&'d str>)> + use<'d> {
        let all = self.pod_spec().into_iter().flat_map(containers);
        all.map(|container| {
            (
                container.find_text(&["name"]),
                container.find_text(&["image"]),
            )
        })
    }

    /// The selector beside the template.
    pub fn selector(&self) -> Option<Node<'d>> {
        self.ancestor(2)
            .filter(|_| self.is_template_metadata())?
            .find(&["selector"])
    }
}
