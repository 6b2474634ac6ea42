//! Who set each field of a running object, by the last manifest and by `managedFields`.

use super::deployer::Deployer;
use super::field_tree::{FieldTree, Owners};
use super::managers::Manager;
use super::schema;
use super::tool::Apply;
use crate::k8s::{MetadataPath, Resource};
use crate::yaml::{Node, PathStep, Problem};

/// The API server takes no larger request, so no real manifest is larger.
const MAX_MANIFEST_BYTES: usize = 3 << 20;

#[derive(Default)]
pub struct Provenance {
    /// From the annotation in which the deploy tool keeps it, such as `last-applied-configuration`.
    last_manifest: Option<FieldTree>,
    managed: Option<FieldTree>,
    /// Some manager is a deploy tool.
    has_tool_fields: bool,
    /// The tool owns just what the manifest stated. A client-side tool also owns the defaults.
    is_ownership_exact: bool,
}

/// One field of the running object, with what is known about who set it.
#[derive(Clone, Copy)]
pub struct TrackedField<'p> {
    provenance: &'p Provenance,
    in_last_manifest: Option<&'p FieldTree>,
    managed: Option<&'p FieldTree>,
    /// `managed` is that of an atomic list or map around it, and so does not say that this field was stated.
    is_within_atomic: bool,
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

impl Provenance {
    pub fn of(running: &Resource<'_>, deployer: Deployer<'_>) -> Result<Self, Problem> {
        let mut provenance = Self::default();
        if let Some(key) = deployer.tool.last_manifest
            && let Some(annotation) = running.annotation(key)
        {
            provenance.last_manifest = read_last_manifest(key, annotation)?;
        }
        for manager in Manager::all(running) {
            provenance.add_manager(&manager, deployer);
        }
        Ok(provenance)
    }

    /// For an earlier manifest, all of which was declared.
    pub fn of_manifest(manifest: &Resource<'_>) -> Result<Self, Problem> {
        let fields = FieldTree::of_manifest("", &manifest.node.to_json()?);
        Ok(Self {
            last_manifest: Some(fields),
            ..Self::default()
        })
    }

    fn add_manager(&mut self, manager: &Manager<'_>, deployer: Deployer<'_>) {
        let Some(fields) = manager.fields else {
            return;
        };
        let mut owners = Owners::default();
        if deployer.is(manager) {
            owners.tool = true;
            self.is_ownership_exact |= manager.is_server_side;
        } else {
            owners.former_tool = manager.is_deploy_tool();
            owners.other = !owners.former_tool;
            owners.kubectl = manager.name.starts_with("kubectl");
        }
        self.has_tool_fields |= owners.tool || owners.former_tool;
        let managed = self.managed.get_or_insert_default();
        managed.add_managed("", fields, owners);
    }

    /// Whether anything says what the last release declared.
    pub fn is_known(&self) -> bool {
        self.last_manifest.is_some() || self.has_tool_fields
    }

    fn root(&self) -> TrackedField<'_> {
        TrackedField {
            provenance: self,
            in_last_manifest: self.last_manifest.as_ref(),
            managed: self.managed.as_ref(),
            is_within_atomic: false,
        }
    }

    /// The field that `keys` lead to, such as `["spec", "replicas"]`.
    pub fn at(&self, keys: &[&str]) -> TrackedField<'_> {
        keys.iter().fold(self.root(), |field, key| field.child(key))
    }

    /// The map that holds the annotations and labels at `path`.
    pub fn metadata_at(&self, path: &MetadataPath<'_>) -> TrackedField<'_> {
        self.follow(&path.path, path.trail())
    }

    /// The pod template whose metadata is at `path`.
    pub fn template_at(&self, path: &MetadataPath<'_>) -> TrackedField<'_> {
        let length = path.path.len().saturating_sub(1);
        self.follow(&path.path[..length], path.trail())
    }

    /// `trail` has the running object, and then its node at each step.
    fn follow(&self, steps: &[PathStep<'_>], trail: &[Node<'_>]) -> TrackedField<'_> {
        let mut field = self.root();
        let mut name = "";
        for (depth, step) in steps.iter().enumerate() {
            match *step {
                PathStep::Key(key) | PathStep::LeadingKey(key) => {
                    name = key;
                    field = field.child(key);
                }
                PathStep::Index(index) => {
                    let item = trail[depth + 1];
                    field = field.child(&schema::key_of_item(name, index, item));
                }
            }
        }
        field
    }
}

/// `None` if the annotation is empty.
fn read_last_manifest(key: &str, annotation: Node<'_>) -> Result<Option<FieldTree>, Problem> {
    let damaged =
        |cause: &str| Problem::at(annotation.mark(), format!("{key} is damaged: {cause}"));
    let text = annotation.utf8_text(key)?.trim();
    if text.is_empty() {
        return Ok(None);
    }
    if text.len() > MAX_MANIFEST_BYTES {
        return Err(damaged(
            "it is larger than any object that the API server accepts",
        ));
    }
    let manifest = serde_json::from_str(text).map_err(|error| damaged(&error.to_string()))?;
    Ok(Some(FieldTree::of_manifest("", &manifest)))
}

impl TrackedField<'_> {
    pub fn child(self, key: &str) -> Self {
        let mut managed = self.managed.and_then(|tree| tree.children.get(key));
        let is_within_atomic = managed.is_none() && self.is_atomic();
        if is_within_atomic {
            managed = self.managed;
        }
        Self {
            is_within_atomic,
            provenance: self.provenance,
            in_last_manifest: self
                .in_last_manifest
                .and_then(|tree| tree.children.get(key)),
            managed,
        }
    }

    fn owners(self) -> Owners {
        self.managed.map(|tree| tree.owners).unwrap_or_default()
    }

    pub fn is_in_last_manifest(self) -> bool {
        self.in_last_manifest.is_some()
    }

    /// Whether it can only be set whole.
    pub fn is_atomic(self) -> bool {
        self.managed.is_some_and(|tree| tree.is_atomic)
    }

    /// Whether it came from a manifest.
    pub fn is_declared(self) -> bool {
        if self.provenance.last_manifest.is_some() {
            self.is_in_last_manifest()
        } else {
            self.owners().tool || self.owners().former_tool
        }
    }

    /// Like `is_declared`, but never for what may be a default that the tool only seems to own.
    pub fn is_surely_declared(self) -> bool {
        if self.provenance.last_manifest.is_some() {
            return self.is_in_last_manifest();
        }
        self.provenance.is_ownership_exact && self.owners().tool && !self.is_within_atomic
    }

    /// Whether a release or a person is known to have set it. Otherwise the cluster may have added it.
    pub fn has_known_author(self) -> bool {
        self.is_declared() || self.owners().other
    }

    /// Whether anything says what the last release of the object declared.
    pub fn is_history_known(self) -> bool {
        self.provenance.is_known()
    }

    /// Whether someone has changed it to `text` since the last release.
    pub fn is_edited_to(self, text: &str) -> bool {
        match self.in_last_manifest.and_then(|tree| tree.text.as_deref()) {
            Some(declared) => declared != text,
            None => self.owners().other && !self.owners().tool,
        }
    }

    /// Whether stating another value makes the deploy fail.
    pub fn conflicts(self, apply: Apply) -> bool {
        apply == Apply::ServerSide && self.is_atomic() && self.has_another_owner()
    }

    fn has_another_owner(self) -> bool {
        self.owners().other || self.owners().former_tool
    }

    /// Whether the deploy removes it, given that the manifest lacks it and that it is not a known default.
    pub fn is_removed(self, apply: Apply, additions: Additions) -> bool {
        let owners = self.owners();
        let was_stated = |is_owned: bool| {
            if self.provenance.last_manifest.is_some() {
                return self.is_in_last_manifest();
            }
            let may_be_default =
                additions == Additions::Unknown && !self.provenance.is_ownership_exact;
            is_owned && !may_be_default
        };
        let is_only_the_tools = was_stated(owners.tool) && !self.has_another_owner();
        match apply {
            Apply::ClientSide => was_stated(owners.tool),
            Apply::ServerSide | Apply::Forced => is_only_the_tools,
            Apply::ForcedOverKubectl => is_only_the_tools || owners.kubectl,
            Apply::Whole if self.provenance.managed.is_none() && additions == Additions::Known => {
                true
            }
            // What a mutating webhook added has no manager, and is added again.
            Apply::Whole => was_stated(owners.tool || owners.former_tool) || owners.other,
        }
    }
}
