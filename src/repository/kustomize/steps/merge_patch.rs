//! A strategic merge patch.

use super::merge::{self, Lists};
use super::target::PatchTarget;
use crate::input::{Address, InputId};
use crate::k8s::group_of;
use crate::repository::kustomize::built_resource::{BuiltResource, ResourceOrigin};
use crate::repository::kustomize::doubt::{Doubt, DoubtCause, Match};
use crate::repository::kustomize::resource_set::{ResourceSet, Retention};
use crate::repository::kustomize::value::{BuiltValue, PathSegment};

/// The versions whose schemas every kustomize has.
const VERSIONS_WITH_SCHEMA: [&str; 3] = ["v1", "apps/v1", "batch/v1"];

pub struct MergePatch {
    pub target: PatchTarget,
    /// Where the patch is, if it has a file of its own.
    pub address: Option<Address>,
    /// With no `target`, it names one resource, and kustomize fails if that is not there.
    must_match: bool,
    written: BuiltValue,
    /// `written` without the fields that only say what the patch is for.
    changes: BuiltValue,
}

/// The resource that a patch names, and that its build lacks.
#[derive(Clone)]
pub struct MissingTarget {
    pub group: String,
    pub kind: String,
    pub name: String,
}

/// The schemas that tell kustomize which lists to merge.
#[derive(Clone, Copy, Default)]
pub enum Schemas {
    #[default]
    BuiltIn,
    /// A kustomization's `openapi` replaces them.
    Custom,
}

impl MergePatch {
    /// `entry` is the item of `patches`, which may have a `target` and `options`.
    pub fn new(written: BuiltValue, entry: &BuiltValue, address: Option<Address>) -> Self {
        let selection = entry.field("target");
        let target = if selection.is_null() {
            let api_version = written.text("apiVersion").unwrap_or_default();
            let kind = written.text("kind").unwrap_or_default();
            PatchTarget::named(api_version, kind, written.field("metadata"))
        } else {
            PatchTarget::of_patch(selection)
        };
        Self {
            target,
            address,
            must_match: selection.is_null(),
            changes: changes_in(&written, entry.field("options")),
            written,
        }
    }

    /// `unseen_from` is the input that brings resources from outside the repository, if any does.
    pub fn apply(
        &self,
        resources: &mut ResourceSet,
        schemas: Schemas,
        unseen_from: Option<InputId>,
        by: InputId,
    ) -> Option<MissingTarget> {
        if merge::directive(&self.changes) == Some("delete") {
            self.delete(resources, by);
            return None;
        }
        let count = resources.visit_matches(&self.target, by, |resource, matched| {
            let has_schema = VERSIONS_WITH_SCHEMA.contains(&resource.api_version());
            let lists = match schemas {
                Schemas::Custom => Lists::MergedOrReplaced(Doubt::changed_by(by)),
                Schemas::BuiltIn if has_schema => Lists::Merged,
                Schemas::BuiltIn => Lists::Replaced,
            };
            resource.edit_matched(matched, by, self.address, |editor| {
                merge::merge_at(editor, &[], &self.changes, lists);
            });
            Retention::Keep
        });
        if count > 0 {
            return None;
        }
        let Some(unseen_from) = unseen_from else {
            return self.must_match.then(|| self.missing_target());
        };
        if let Some(address) = self.address {
            resources.push(self.stand_in(address, unseen_from));
        }
        None
    }

    fn missing_target(&self) -> MissingTarget {
        let api_version = self.written.text("apiVersion").unwrap_or_default();
        let kind = self.written.text("kind").unwrap_or_default();
        let name = self.written.field("metadata").text("name");
        MissingTarget {
            group: group_of(api_version).to_owned(),
            kind: kind.to_owned(),
            name: name.unwrap_or_default().to_owned(),
        }
    }

    fn delete(&self, resources: &mut ResourceSet, by: InputId) {
        resources.visit_matches(&self.target, by, |resource, matched| {
            if matched == Match::Surely {
                return Retention::Delete;
            }
            // A checksum cannot rest on a ConfigMap or a Secret that may be gone.
            if resource.store().is_some() {
                resource.generator = Some(Doubt::changed_by(by));
            }
            Retention::Keep
        });
    }

    /// The patch as all that is known of a resource from outside the repository.
    fn stand_in(&self, address: Address, unseen_from: InputId) -> BuiltResource {
        let mut body = merge::without_directives(&self.written);
        // With a `target`, the name in the patch means nothing.
        if let Some(name) = body.at_mut(&PathSegment::path(&["metadata", "name"])) {
            *name = match self.target.exact_name() {
                Some(exact) => exact.into(),
                None => name.doubted(Doubt::new(DoubtCause::Unseen, unseen_from)),
            };
        }
        BuiltResource::new(ResourceOrigin::Patch(address), body)
    }
}

fn changes_in(patch: &BuiltValue, options: &BuiltValue) -> BuiltValue {
    let metadata = patch.field("metadata").with_keys(|key| match key {
        "namespace" => false,
        "name" => options.field("allowNameChange").is_true(),
        _ => true,
    });
    let mut changes = patch.with_keys(|key| match key {
        "apiVersion" => false,
        "kind" => options.field("allowKindChange").is_true(),
        _ => true,
    });
    changes.set("metadata", metadata);
    changes
}
