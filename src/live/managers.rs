//! The entries of an object's `metadata.managedFields`.

use super::tool::Tool;
use super::tools::{KUBECTL, MANAGERS_WITHOUT_ROW, OTHER_THAN_KUBECTL};
use crate::k8s::Resource;
use crate::yaml::Node;

/// One entry of `managedFields`.
pub struct Manager<'d> {
    pub name: &'d str,
    pub is_server_side: bool,
    /// It went through a subresource, as `kubectl scale` does. No deploy tool does that.
    pub used_subresource: bool,
    pub time: &'d str,
    pub fields: Option<Node<'d>>,
}

impl<'d> Manager<'d> {
    /// All but those of the status.
    pub fn all(resource: &Resource<'d>) -> Vec<Self> {
        let mut managers = Vec::new();
        for entry in resource.node.find_items(&["metadata", "managedFields"]) {
            let subresource = entry.find_text(&["subresource"]);
            if subresource == Some("status") {
                continue;
            }
            managers.push(Self {
                name: entry.find_text(&["manager"]).unwrap_or_default(),
                is_server_side: entry.find_text(&["operation"]) == Some("Apply"),
                used_subresource: subresource.is_some(),
                time: entry.find_text(&["time"]).unwrap_or_default(),
                fields: entry.find(&["fieldsV1"]),
            });
        }
        managers
    }

    /// The row of `tools` that has this manager's name, and if possible its operation too.
    pub fn row_among(&self, tools: &[Tool]) -> Option<usize> {
        if self.used_subresource {
            return None;
        }
        let has_name = |tool: &Tool| tool.managers.contains(&self.name);
        let is_exact = |tool: &Tool| has_name(tool) && tool.is_server_side == self.is_server_side;
        let exact = tools.iter().position(is_exact);
        // Before Kubernetes 1.19, the name `kubectl` also stood for edits by hand.
        if self.name == "kubectl" {
            return exact;
        }
        exact.or_else(|| tools.iter().position(has_name))
    }

    /// Whether its fields come from manifests. Any other manager is a controller or a person.
    pub fn is_deploy_tool(&self) -> bool {
        if self.used_subresource {
            return false;
        }
        self.row_among(OTHER_THAN_KUBECTL).is_some()
            || self.row_among(KUBECTL).is_some()
            || MANAGERS_WITHOUT_ROW
                .iter()
                .any(|prefix| self.name.starts_with(prefix))
    }

    /// The length of the text of its fields, as a measure of how many it has.
    pub fn size(&self) -> usize {
        match self.fields {
            Some(fields) => fields.end_mark().offset() - fields.mark().offset(),
            None => 0,
        }
    }
}
