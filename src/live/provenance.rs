//! Who set each field of a running object, by its deploy tool's record and by `managedFields`.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value as Json;

use super::managers::{Deployer, Manager};
use super::schema;
use super::tools::Apply;
use crate::k8s::{MetadataPath, Resource};
use crate::yaml::{Node, PathStep, Problem};

/// The API server takes no larger request, so no real record is larger.
const MOST_RECORD_BYTES: usize = 3 << 20;

/// The fields of an object. A list's items go by `schema::item_key`.
#[derive(Default)]
struct Tree {
    children: HashMap<String, Tree>,
    /// A record's value, if it is text.
    text: Option<String>,
    /// The managers of this field own all that is within it.
    is_atomic: bool,
    owners: Owners,
}

#[derive(Clone, Copy, Default)]
struct Owners {
    tool: bool,
    /// A deploy tool that no longer deploys it.
    former_tool: bool,
    /// A person or a controller.
    other: bool,
    /// One of the last two, through kubectl.
    kubectl: bool,
}

impl Tree {
    fn of_record(name: &str, json: &Json) -> Self {
        let child = |key: &str, name: &str, value| (key.to_owned(), Self::of_record(name, value));
        let children = match json {
            Json::Object(map) => map
                .iter()
                .map(|(key, value)| child(key, key, value))
                .collect(),
            Json::Array(items) => items
                .iter()
                .enumerate()
                .map(|(index, item)| child(&key_of(name, index, item), name, item))
                .collect(),
            _ => HashMap::new(),
        };
        Self {
            children,
            text: json.as_str().map(str::to_owned),
            ..Self::default()
        }
    }

    fn add(&mut self, name: &str, fields: Node<'_>, by: Owners) {
        let (own, entries) = (&mut self.owners, fields.written_pairs());
        own.tool |= by.tool;
        own.former_tool |= by.former_tool;
        own.other |= by.other;
        own.kubectl |= by.kubectl;
        self.is_atomic |= entries.is_empty() && !schema::is_never_atomic(name);
        for (selector, below) in entries {
            let (key, name) = match selector.split_at_checked(2) {
                Some(("f:", key)) => (key.to_owned(), key),
                Some(("k:", keys)) => (
                    key_of(name, 0, &serde_json::from_str(keys).unwrap_or_default()),
                    name,
                ),
                _ => continue,
            };
            self.children.entry(key).or_default().add(name, below, by);
        }
    }
}

fn key_of(list: &str, index: usize, item: &Json) -> String {
    let text = |value: &Json| {
        Cow::Owned(
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned),
        )
    };
    schema::item_key(list, index, |key| item.get(key).map(text)).into_owned()
}

#[derive(Default)]
pub struct Provenance {
    record: Option<Tree>,
    managed: Option<Tree>,
    /// Some manager is a deploy tool.
    has_tool_fields: bool,
    /// The tool owns just what the manifest stated. A client-side tool also owns the defaults.
    is_exact: bool,
}

impl Provenance {
    pub fn of(running: &Resource<'_>, deployer: Deployer<'_>) -> Result<Self, Problem> {
        let mut found = Self::default();
        if let Some((key, node)) = deployer
            .tool
            .record
            .and_then(|key| Some((key, running.annotation(key)?)))
        {
            let damaged =
                |cause: String| Problem::at(node.mark(), format!("{key} is damaged: {cause}"));
            let text = node.utf8_text(key)?.trim();
            if text.len() > MOST_RECORD_BYTES {
                return Err(damaged(
                    "it is larger than any object that the API server accepts".to_owned(),
                ));
            } else if !text.is_empty() {
                let json =
                    serde_json::from_str(text).map_err(|error| damaged(error.to_string()))?;
                found.record = Some(Tree::of_record("", &json));
            }
        }
        for manager in Manager::all(running) {
            let Some(fields) = manager.fields else {
                continue;
            };
            let (tool, deploys) = (deployer.is(&manager), manager.is_deploy_tool());
            let kubectl = !tool && manager.name.starts_with("kubectl");
            let by = Owners {
                tool,
                former_tool: deploys && !tool,
                other: !deploys && !tool,
                kubectl,
            };
            found.managed.get_or_insert_default().add("", fields, by);
            found.has_tool_fields |= tool || deploys;
            found.is_exact |= tool && manager.is_server_side;
        }
        Ok(found)
    }

    /// Whether anything says what the last release declared.
    pub fn is_known(&self) -> bool {
        self.record.is_some() || self.has_tool_fields
    }

    pub fn root(&self) -> TrackedField<'_> {
        TrackedField {
            of: self,
            listed: self.record.as_ref(),
            managed: self.managed.as_ref(),
        }
    }

    /// The place that is `levels` above a site of the running object.
    pub fn above(&self, site: &MetadataPath<'_>, levels: usize) -> TrackedField<'_> {
        let (mut place, mut name) = (self.root(), "");
        for (depth, step) in site.path[..site.path.len().saturating_sub(levels)]
            .iter()
            .enumerate()
        {
            place = match *step {
                PathStep::Key(key) | PathStep::LeadingKey(key) => {
                    name = key;
                    place.child(key)
                }
                PathStep::Index(index) => {
                    place.child(&schema::key_of_item(name, index, site.trail()[depth + 1]))
                }
            };
        }
        place
    }
}

/// How much is known about the values that the API server adds to a part of an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Additions {
    /// It adds only the defaults in `schema`, as in a pod template.
    Known,
    /// It adds more to a Pod, and no manager owns those.
    Unowned,
    Unknown,
}

/// One field.
#[derive(Clone, Copy)]
pub struct TrackedField<'p> {
    of: &'p Provenance,
    listed: Option<&'p Tree>,
    managed: Option<&'p Tree>,
}

impl TrackedField<'_> {
    pub fn child(self, key: &str) -> Self {
        let managed = self
            .managed
            .and_then(|tree| tree.children.get(key).or(tree.is_atomic.then_some(tree)));
        Self {
            listed: self.listed.and_then(|tree| tree.children.get(key)),
            managed,
            ..self
        }
    }

    fn owners(self) -> Owners {
        self.managed.map(|tree| tree.owners).unwrap_or_default()
    }

    /// Whether the tool's record has it.
    pub fn is_listed(self) -> bool {
        self.listed.is_some()
    }

    /// Whether it can only be set whole.
    pub fn is_atomic(self) -> bool {
        self.managed.is_some_and(|tree| tree.is_atomic)
    }

    /// Whether it came from a manifest.
    pub fn is_declared(self) -> bool {
        if self.of.record.is_some() {
            self.is_listed()
        } else {
            self.owners().tool || self.owners().former_tool
        }
    }

    /// Whether someone has changed it to `text` since the last release.
    pub fn is_edited_to(self, text: &str) -> bool {
        let listed = self.listed.and_then(|tree| tree.text.as_deref());
        listed.map_or(self.owners().other && !self.owners().tool, |listed| {
            listed != text
        })
    }

    /// Whether stating another value makes the deploy fail.
    pub fn conflicts(self, apply: Apply) -> bool {
        apply == Apply::ServerSide
            && self.is_atomic()
            && (self.owners().other || self.owners().former_tool)
    }

    /// Whether the deploy removes it, given that the manifest lacks it and that it is not a known default.
    pub fn is_removed(self, apply: Apply, additions: Additions) -> bool {
        let Owners {
            tool,
            former_tool,
            other,
            kubectl,
        } = self.owners();
        let may_be_default = additions == Additions::Unknown && !self.of.is_exact;
        let is_declared = |owned| {
            if self.of.record.is_some() {
                self.is_listed()
            } else {
                owned && !may_be_default
            }
        };
        let is_sole = !other && !former_tool;
        match apply {
            Apply::ClientSide => is_declared(tool),
            Apply::ServerSide | Apply::Forced => is_declared(tool) && is_sole,
            Apply::ForcedOverKubectl => is_declared(tool) && is_sole || kubectl,
            // What a mutating webhook added has no manager, and is added again.
            Apply::Whole => {
                is_declared(tool || former_tool)
                    || other
                    || self.of.managed.is_none() && additions == Additions::Known
            }
        }
    }
}
