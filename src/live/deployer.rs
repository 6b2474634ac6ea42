//! Tells an object's deploy tool from `metadata.managedFields`, or else from the keys that tools leave on it.

use std::cmp::Reverse;

use super::managers::Manager;
use super::tool::Tool;
use super::tools::{KUBECTL, OTHER_THAN_KUBECTL, UNKNOWN};
use crate::k8s::{Resource, keys};
use crate::yaml::Node;

/// The tool that deploys an object now.
#[derive(Clone, Copy)]
pub struct Deployer<'d> {
    pub tool: &'static Tool,
    /// Its name in `managedFields`, if it is there.
    manager_name: Option<&'d str>,
}

impl<'d> Deployer<'d> {
    pub fn of(running: &Resource<'d>) -> Self {
        let managers = Manager::all(running);
        if let Some(deployer) = Self::latest(&managers, OTHER_THAN_KUBECTL, None) {
            return deployer;
        }
        let kubectl = Self::latest(&managers, KUBECTL, custom_field_manager(&managers));
        let last_applied = match kubectl {
            Some(_) => running.annotation(keys::LAST_APPLIED).and_then(Node::text),
            None => None,
        };
        Self::by_signs(running, OTHER_THAN_KUBECTL, last_applied)
            .or(kubectl)
            .or_else(|| Self::by_signs(running, KUBECTL, None))
            .unwrap_or(Self::without_manager(&UNKNOWN))
    }

    pub fn without_manager(tool: &'static Tool) -> Self {
        Self {
            tool,
            manager_name: None,
        }
    }

    /// The one of `tools` whose manager wrote last. `custom` counts as the manager of the first row.
    fn latest(
        managers: &[Manager<'d>],
        tools: &'static [Tool],
        custom: Option<&Manager<'d>>,
    ) -> Option<Self> {
        let mut candidates = Vec::new();
        for manager in managers {
            if let Some(row) = manager.row_among(tools) {
                candidates.push((manager, row));
            }
        }
        if let Some(manager) = custom {
            candidates.push((manager, 0));
        }
        let (manager, row) = candidates
            .into_iter()
            .max_by_key(|(manager, row)| (manager.time, Reverse(*row)))?;
        Some(Self {
            tool: &tools[row],
            manager_name: Some(manager.name),
        })
    }

    /// The first of `tools` that has left one of its keys on `running`.
    fn by_signs(
        running: &Resource<'_>,
        tools: &'static [Tool],
        last_applied: Option<&str>,
    ) -> Option<Self> {
        let has_sign = |key: &&str| {
            let annotation = running.annotation(key);
            let is_annotated = annotation.is_some_and(|value| value.text() != Some(""));
            if !is_annotated && running.label(key).is_none() {
                return false;
            }
            // A manifest that was exported from a cluster brings the signs of its earlier tool along.
            !last_applied.is_some_and(|manifest| manifest.contains(&format!("\"{key}\":")))
        };
        let tool = tools.iter().find(|tool| tool.signs.iter().any(has_sign))?;
        Some(Self::without_manager(tool))
    }

    /// Whether `manager` is this tool's entry in `managedFields`.
    pub fn is(&self, manager: &Manager<'_>) -> bool {
        let Some(name) = self.manager_name else {
            return manager.is_deploy_tool();
        };
        let is_old_edit_by_hand = name == "kubectl" && !manager.is_server_side;
        manager.name == name && !manager.used_subresource && !is_old_edit_by_hand
    }
}

/// The manager of `kubectl apply --server-side --field-manager NAME`. Controllers also apply a few
/// fields under names of their own, but a manifest has the most.
fn custom_field_manager<'m, 'd>(managers: &'m [Manager<'d>]) -> Option<&'m Manager<'d>> {
    managers
        .iter()
        .max_by_key(|manager| manager.size())
        .filter(|largest| largest.is_server_side && !largest.is_deploy_tool())
}
