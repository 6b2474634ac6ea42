//! What a Flux Kustomization does to the folder that it names.

use super::folder::{DeployedFolder, ImagesEntry, find_folder, is_templated, stated_path};
use super::objects::DeployerObject;
use crate::input::Address;
use crate::repository::kustomize::file_tree::FileTree;
use crate::repository::kustomize::layer::{Layer, LayerEntry};
use crate::repository::kustomize::steps::{
    BuildAction, BuildStep, FieldSpec, Transformation, Transformer, overlaid,
};
use crate::repository::kustomize::value::BuiltValue;
use crate::run::account::{UnbuiltCause, UnbuiltSource};

/// The fields of `spec` that a kustomization has too, under the same name.
const SHARED_FIELDS: [&str; 6] = [
    "components",
    "images",
    "namePrefix",
    "nameSuffix",
    "patches",
    "patchesStrategicMerge",
];

/// `None` if the folder is not in this repository.
pub fn deployed_folder(tree: &FileTree<'_, '_>, object: &DeployerObject) -> Option<DeployedFolder> {
    let Address { input: by, mark } = object.address;
    let spec = object.body.field("spec");
    let folder = find_folder(tree, by, path_of(spec)?)?;
    let mut fields = spec.with_keys(|key| SHARED_FIELDS.contains(&key));
    if let Some(namespace) = spec.get("targetNamespace") {
        fields.set("namespace", namespace.clone());
    }
    Some(DeployedFolder {
        folder,
        named_at: object.address,
        edits: vec![Layer::new(fields, object.address)],
        edit_images,
        is_recursive: true,
        is_too_large: object.is_too_large,
        last_steps: steps_after_kustomize(LayerEntry {
            value: spec,
            by,
            mark,
        }),
    })
}

pub fn unbuilt_source(tree: &FileTree<'_, '_>, object: &DeployerObject) -> Option<UnbuiltSource> {
    let spec = object.body.field("spec");
    let source = spec.field("sourceRef");
    if source
        .text("kind")
        .is_some_and(|kind| kind != "GitRepository")
    {
        return Some(UnbuiltSource::new(
            UnbuiltCause::Artifact,
            source.text("name"),
        ));
    }
    let Some(path) = path_of(spec) else {
        return Some(UnbuiltSource::new(UnbuiltCause::NotHere, None));
    };
    if is_templated(spec.field("path")) {
        return Some(UnbuiltSource::new(UnbuiltCause::Templated, Some(path)));
    }
    match find_folder(tree, object.address.input, path) {
        Some(_) => None,
        None => Some(UnbuiltSource::new(UnbuiltCause::NotHere, Some(path))),
    }
}

/// `None` if it has neither a path nor a source, and so is only a patch for a Flux Kustomization.
fn path_of(spec: &BuiltValue) -> Option<&str> {
    match stated_path(spec) {
        None if spec.get("sourceRef").is_some() => Some("."),
        stated => stated,
    }
}

/// Flux merges its entry into the folder's own of that name. A tag or a digest replaces both.
fn edit_images(images: &mut Vec<ImagesEntry>, mut edit: ImagesEntry) {
    let Some(own) = images.iter_mut().find(|own| own.name() == edit.name()) else {
        images.push(edit);
        return;
    };
    let states_version = edit.value.text("newTag").is_some() || edit.value.text("digest").is_some();
    let kept = own
        .value
        .with_keys(|key| !states_version || !matches!(key, "newTag" | "digest"));
    edit.value = overlaid(&kept, &edit.value);
    *own = edit;
}

fn steps_after_kustomize(spec: LayerEntry<'_>) -> Vec<BuildStep> {
    let mut steps = Vec::new();
    if spec.value.get("postBuild").is_some() {
        steps.push(BuildStep::new(spec, BuildAction::Substitute));
    }
    // `commonMetadata` never reaches pod templates.
    for map in ["labels", "annotations"] {
        if let Some(keys) = spec.value.field("commonMetadata").get(map) {
            let action = BuildAction::Transform(Transformer {
                transformation: Transformation::AddKeys(keys.clone()),
                specs: vec![FieldSpec::in_metadata(map)],
                sections: &[],
            });
            steps.push(BuildStep::new(spec, action));
        }
    }
    steps
}
