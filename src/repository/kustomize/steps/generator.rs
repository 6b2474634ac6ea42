//! An entry of `configMapGenerator` or `secretGenerator`.

use super::merge::{self, Lists};
use super::target::PatchTarget;
use crate::input::InputId;
use crate::k8s::ConfigKind;
use crate::repository::kustomize::built_resource::{BuiltResource, ResourceOrigin};
use crate::repository::kustomize::doubt::{Doubt, DoubtCause, Match};
use crate::repository::kustomize::resource_set::{ResourceSet, Retention};
use crate::repository::kustomize::value::{BuiltValue, PathSegment};

pub struct Generator {
    store: ConfigKind,
    /// The `name` and the `namespace` of what it makes.
    identity: BuiltValue,
    /// The `labels` and the `annotations` of what it makes.
    keys: BuiltValue,
    /// `None` for a Secret, and for data that comes from files.
    data: Option<BuiltValue>,
    behavior: Behavior,
    /// `Hashed` or `Generated`.
    cause: DoubtCause,
}

/// What it does to a resource of the same name from a base.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Behavior {
    Create,
    Merge,
    Replace,
}

impl Generator {
    /// `shared_options` are the kustomization's `generatorOptions`.
    pub fn new(store: ConfigKind, entry: &BuiltValue, shared_options: &BuiltValue) -> Self {
        let options = entry.field("options");
        let has_no_hash = options.field("disableNameSuffixHash").is_true()
            || shared_options.field("disableNameSuffixHash").is_true();
        let cause = if has_no_hash {
            DoubtCause::Generated
        } else {
            DoubtCause::Hashed
        };
        let behavior = match entry.text("behavior") {
            Some("merge") => Behavior::Merge,
            Some("replace") => Behavior::Replace,
            _ => Behavior::Create,
        };
        let identity = BuiltValue::from_iter([
            ("name", entry.field("name").clone()),
            ("namespace", entry.field("namespace").clone()),
        ]);
        Self {
            store,
            identity,
            keys: options.with_keys(|key| key == "labels" || key == "annotations"),
            data: known_data(store, entry),
            behavior,
            cause,
        }
    }

    pub fn apply(&self, resources: &mut ResourceSet, by: InputId) {
        let kind = self.store.kind();
        if self.behavior != Behavior::Create {
            let target = PatchTarget::named("v1", kind, &self.identity);
            let count = resources.visit_matches(&target, by, |resource, matched| {
                self.fill(resource, matched, by);
                Retention::Keep
            });
            if count > 0 {
                return;
            }
        }
        let mut resource = BuiltResource::generated("v1", kind, self.identity.clone());
        self.fill(&mut resource, Match::Surely, by);
        resources.push(resource);
    }

    fn fill(&self, resource: &mut BuiltResource, matched: Match, by: InputId) {
        let doubt = Doubt::new(self.cause, by);
        resource.generator = match (resource.origin, resource.generator) {
            (ResourceOrigin::File(_), _) => Some(Doubt::changed_by(by)),
            // A hash that was turned off in the base stays off.
            (_, Some(earlier)) if earlier.cause == DoubtCause::Generated => Some(earlier),
            _ => Some(doubt),
        };
        resource.edit_matched(matched, by, None, |editor| {
            editor.update(&PathSegment::path(&["data"]), |old| match &self.data {
                None => old.doubted(doubt),
                Some(data) if self.behavior == Behavior::Merge => merge::overlaid(old, data),
                Some(data) => data.clone(),
            });
            let metadata = PathSegment::path(&["metadata"]);
            merge::merge_at(editor, &metadata, &self.keys, Lists::Replaced);
        });
    }
}

/// The data of a ConfigMap that has only `literals`.
fn known_data(store: ConfigKind, entry: &BuiltValue) -> Option<BuiltValue> {
    let has = |field| !entry.field(field).is_null();
    if store == ConfigKind::Secret || has("files") || has("envs") || has("env") {
        return None;
    }
    let pairs = entry
        .texts("literals")
        .filter_map(|literal| literal.split_once('='));
    let unquoted = pairs.map(|(key, value)| (key, value.trim_matches(['"', '\'']).into()));
    Some(unquoted.collect())
}
