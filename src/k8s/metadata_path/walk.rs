//! Finds the metadata in a resource, by following its kind's paths or by searching it.
//!
//! A walk moves one `MetadataPath` down and up, and clones it only for each result, so that a
//! deep path is not copied at each level.

use super::MetadataPath;
use super::syntax::{ANNOTATION_MAPS, CREATABLE_HOLDERS, key_of};
use crate::yaml::{Node, PathStep, Problem};

/// Takes each result of a walk. An error ends the walk.
pub type Visitor<'v, 'd> = &'v mut dyn FnMut(MetadataPath<'d>) -> Result<(), Problem>;

impl<'d> MetadataPath<'d> {
    /// The resource's own metadata.
    pub fn own(resource: Node<'d>) -> Result<Self, Problem> {
        let mut metadata = Self::root(resource);
        metadata.enter(PathStep::Key("metadata"), resource.get("metadata"));
        metadata.check_is_map()?;
        Ok(metadata)
    }

    /// The results of `each_along`.
    pub fn along(resource: Node<'d>, paths: &[&'d str]) -> Result<Vec<Self>, Problem> {
        let mut found = Vec::new();
        Self::each_along(resource, paths, &mut |metadata| {
            found.push(metadata);
            Ok(())
        })?;
        Ok(found)
    }

    /// Visits the metadata that `paths` lead to. An absent component or template has none.
    pub fn each_along(
        resource: Node<'d>,
        paths: &[&'d str],
        visit: Visitor<'_, 'd>,
    ) -> Result<(), Problem> {
        for path in paths {
            let mut steps: Vec<_> = path.split('.').collect();
            let mut walker = Self::root(resource);
            walker.sole_map_key = steps.pop_if(|last| ANNOTATION_MAPS.contains(last));
            walker.follow(&steps, &mut |metadata| {
                if let Some(holder) = metadata.holder()
                    && is_pod_template(holder)
                {
                    let message = format!("the path {path} ends at a pod template");
                    let help = "end it at the template's `.metadata`";
                    return Err(Problem::at(holder.mark(), message).help(help));
                }
                visit(metadata)
            })?;
        }
        Ok(())
    }

    /// Visits the metadata of every map below `resource` that holds `spec.containers`.
    pub fn search(resource: Node<'d>, visit: Visitor<'_, 'd>) -> Result<(), Problem> {
        Self::root(resource).search_below(visit)
    }

    fn root(resource: Node<'d>) -> Self {
        // Each list has room for a Deployment's path, so that it need not grow step by step.
        let mut trail = Vec::with_capacity(4);
        trail.push(resource);
        Self {
            path: Vec::with_capacity(4),
            identity: String::with_capacity(24),
            trail,
            sole_map_key: None,
            creatable_steps: 0,
            config_paths: None,
        }
    }

    fn search_below(&mut self, visit: Visitor<'_, 'd>) -> Result<(), Problem> {
        let node = self.nearest();
        let is_root = self.path.is_empty();
        if !is_root && is_pod_template(node) {
            return self.follow(&["metadata"], visit);
        }
        for (key, value) in node.entries() {
            if !(is_root && matches!(key, "metadata" | "status")) {
                self.search_child(PathStep::Key(key), value, visit)?;
            }
        }
        for (index, item) in node.items().enumerate() {
            self.search_child(PathStep::Index(index), item, visit)?;
        }
        Ok(())
    }

    fn search_child(
        &mut self,
        step: PathStep<'d>,
        child: Node<'d>,
        visit: Visitor<'_, 'd>,
    ) -> Result<(), Problem> {
        if !child.is_map() && !child.is_list() {
            return Ok(());
        }
        self.within(step, Some(child), |walker| walker.search_below(visit))
    }

    fn follow(&mut self, steps: &[&'d str], visit: Visitor<'_, 'd>) -> Result<(), Problem> {
        self.check_is_map()?;
        match steps {
            [] => visit(self.clone()),
            ["*", rest @ ..] => self.follow_each_value(rest, visit),
            [step, rest @ ..] => self.follow_key(step, rest, visit),
        }
    }

    fn follow_each_value(
        &mut self,
        rest: &[&'d str],
        visit: Visitor<'_, 'd>,
    ) -> Result<(), Problem> {
        let Some(map) = self.holder() else {
            return Ok(());
        };
        for (key, value) in map.entries() {
            if !value.is_null() {
                let step = PathStep::Key(key);
                self.within(step, Some(value), |walker| walker.follow(rest, visit))?;
            }
        }
        Ok(())
    }

    fn follow_key(
        &mut self,
        step: &'d str,
        rest: &[&'d str],
        visit: Visitor<'_, 'd>,
    ) -> Result<(), Problem> {
        let key = key_of(step);
        let value = self.holder().and_then(|map| map.find(&[key]));
        let is_creatable_holder = rest.is_empty() && CREATABLE_HOLDERS.contains(&step);
        let may_create = step.ends_with('?') || is_creatable_holder;
        if value.is_none() && !may_create {
            return Ok(());
        }
        let creatable_steps = if may_create {
            self.creatable_steps + 1
        } else {
            0
        };
        let list_levels = (step.len() - key.len()) / "[]".len();
        self.within(PathStep::Key(key), value, |walker| {
            walker.creatable_steps = creatable_steps;
            walker.follow_each_item(list_levels, rest, visit)
        })
    }

    /// Follows `rest` from each item of `list_levels` nested lists. `steps[][]` has two.
    fn follow_each_item(
        &mut self,
        list_levels: usize,
        rest: &[&'d str],
        visit: Visitor<'_, 'd>,
    ) -> Result<(), Problem> {
        if list_levels == 0 {
            return self.follow(rest, visit);
        }
        let list = self.nearest();
        if !list.is_list() {
            return Err(list.mistyped(&self.identity, "a list"));
        }
        for (index, item) in list.items().enumerate() {
            if !item.is_null() {
                self.within(PathStep::Index(index), Some(item), |walker| {
                    walker.follow_each_item(list_levels - 1, rest, visit)
                })?;
            }
        }
        Ok(())
    }

    /// Goes one step down, runs `action`, and comes back up.
    fn within<T>(
        &mut self,
        step: PathStep<'d>,
        node: Option<Node<'d>>,
        action: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let identity_length = self.identity.len();
        let trail_length = self.trail.len();
        let creatable_steps = self.creatable_steps;

        self.enter(step, node);
        let result = action(self);

        self.path.pop();
        self.identity.truncate(identity_length);
        self.trail.truncate(trail_length);
        self.creatable_steps = creatable_steps;
        result
    }

    fn enter(&mut self, step: PathStep<'d>, node: Option<Node<'d>>) {
        let is_at_root = self.path.is_empty();
        match step {
            PathStep::Key(key) | PathStep::LeadingKey(key) => {
                if !is_at_root {
                    self.identity.push('.');
                }
                self.identity.push_str(key);
            }
            PathStep::Index(index) => match node.and_then(name_of_item) {
                Some(name) => self.identity += &format!("[name={name}]"),
                None => self.identity += &format!("[{index}]"),
            },
        }
        // A new `metadata` goes before the template's `spec`, where people write it.
        if step == PathStep::Key("metadata") && !is_at_root {
            self.path.push(PathStep::LeadingKey("metadata"));
        } else {
            self.path.push(step);
        }
        if let Some(node) = node
            && !node.is_null()
        {
            self.trail.push(node);
        }
        self.creatable_steps = 0;
    }

    fn check_is_map(&self) -> Result<(), Problem> {
        match self.holder() {
            Some(node) if !node.is_map() => Err(node.mistyped(&self.identity, "a map")),
            _ => Ok(()),
        }
    }
}

fn is_pod_template(node: Node<'_>) -> bool {
    let containers = node.find(&["spec", "containers"]);
    containers.is_some_and(Node::is_list)
}

/// Ray names its worker groups with `groupName`.
fn name_of_item(item: Node<'_>) -> Option<&str> {
    let name = item.find_text(&["name"]);
    name.or_else(|| item.find_text(&["groupName"]))
}
