//! Tells an object's deploy tool from `metadata.managedFields`, or else from the keys that tools leave on it.

use super::tools::{KUBECTL, OTHER_MANAGERS, SPECIFIC, Tool, UNKNOWN};
use crate::k8s::{Resource, keys};
use crate::yaml::Node;

/// One entry of `managedFields`.
pub struct Manager<'d> {
    pub name: &'d str,
    pub is_server_side: bool,
    /// It went through a subresource, as `kubectl scale` does. No deploy tool does that.
    is_partial: bool,
    time: &'d str,
    pub fields: Option<Node<'d>>,
}

impl<'d> Manager<'d> {
    pub fn all(resource: &Resource<'d>) -> Vec<Self> {
        let entries = resource.node.find_items(&["metadata", "managedFields"]);
        let read = |entry: Node<'d>| Self {
            name: entry.find_text(&["manager"]).unwrap_or_default(),
            is_server_side: entry.find_text(&["operation"]) == Some("Apply"),
            is_partial: entry.find_text(&["subresource"]).is_some(),
            time: entry.find_text(&["time"]).unwrap_or_default(),
            fields: entry.find(&["fieldsV1"]),
        };
        entries
            .filter(|entry| entry.find_text(&["subresource"]) != Some("status"))
            .map(read)
            .collect()
    }

    fn tool(&self, tools: &'static [Tool]) -> Option<usize> {
        // Before 1.19, the name `kubectl` also stood for edits by hand, so the operation counts.
        let named = || {
            tools
                .iter()
                .enumerate()
                .filter(|(_, tool)| tool.managers.contains(&self.name) && !self.is_partial)
        };
        let exact = named().find(|(_, tool)| tool.is_server_side == self.is_server_side);
        exact
            .or(named().next().filter(|_| self.name != "kubectl"))
            .map(|(index, _)| index)
    }

    /// Whether its fields come from manifests. Any other manager is a controller or a person.
    pub fn is_deploy_tool(&self) -> bool {
        self.tool(SPECIFIC).or(self.tool(KUBECTL)).is_some()
            || !self.is_partial
                && OTHER_MANAGERS
                    .iter()
                    .any(|prefix| self.name.starts_with(prefix))
    }

    fn size(&self) -> usize {
        self.fields.map_or(0, |fields| {
            fields.end_mark().offset() - fields.mark().offset()
        })
    }
}

/// The tool that deploys an object now.
#[derive(Clone, Copy)]
pub struct Deployer<'d> {
    pub tool: &'static Tool,
    /// Its name in `managedFields`, if it is there.
    manager: Option<&'d str>,
}

impl<'d> Deployer<'d> {
    pub fn unnamed(tool: &'static Tool) -> Self {
        Self {
            tool,
            manager: None,
        }
    }

    pub fn of(running: &Resource<'d>) -> Self {
        let managers = Manager::all(running);
        // Controllers also apply a few fields under names of their own, but a manifest has the most.
        let custom = managers.iter().max_by_key(|manager| manager.size());
        let custom = custom.filter(|manager| manager.is_server_side && !manager.is_deploy_tool());
        let latest = |tools: &'static [Tool], custom: Option<&Manager<'d>>| {
            let known = managers
                .iter()
                .filter_map(|manager| Some((manager, manager.tool(tools)?)));
            let all = known.chain(custom.map(|manager| (manager, 0)));
            let (manager, index) =
                all.max_by_key(|(manager, index)| (manager.time, std::cmp::Reverse(*index)))?;
            Some(Self {
                tool: &tools[index],
                manager: Some(manager.name),
            })
        };
        let kubectl = latest(KUBECTL, custom);
        // A manifest that was exported from a cluster brings the signs of its earlier tool along.
        let applied = running
            .annotation(keys::LAST_APPLIED)
            .filter(|_| kubectl.is_some())
            .and_then(Node::text);
        let has_sign = |key: &&str| {
            (running
                .annotation(key)
                .is_some_and(|value| value.text() != Some(""))
                || running.label(key).is_some())
                && !applied.is_some_and(|manifest| manifest.contains(&format!("\"{key}\":")))
        };
        let signed = |tools: &'static [Tool]| {
            tools
                .iter()
                .find(|tool| tool.signs.iter().any(has_sign))
                .map(Self::unnamed)
        };
        let found = latest(SPECIFIC, None)
            .or_else(|| signed(SPECIFIC))
            .or(kubectl)
            .or_else(|| signed(KUBECTL));
        found.unwrap_or(Self::unnamed(&UNKNOWN))
    }

    pub fn is(&self, manager: &Manager<'_>) -> bool {
        let is_same = |name| {
            manager.name == name
                && !manager.is_partial
                && (name != "kubectl" || manager.is_server_side)
        };
        self.manager
            .map_or_else(|| manager.is_deploy_tool(), is_same)
    }
}
