//! What a Flux Kustomization does to the folder that it names.

use super::folder::{DeployedFolder, find_folder, stated_path};
use super::objects::DeployerObject;
use crate::repository::kustomize::file_tree::FileTree;
use crate::repository::kustomize::layer::Layer;
use crate::repository::kustomize::steps::{
    BuildAction, BuildStep, FieldSpec, Transformation, Transformer, overlaid,
};
use crate::repository::kustomize::value::BuiltValue;
use crate::stream::InputId;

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
    let spec = object.body.field("spec");
    let by = object.by;
    let path = match stated_path(spec) {
        Some(path) => path,
        None if spec.get("sourceRef").is_some() => ".",
        // With no source either, it is only a patch for a Flux Kustomization.
        None => return None,
    };

    let mut fields = spec.with_keys(|key| SHARED_FIELDS.contains(&key));
    if let Some(namespace) = spec.get("targetNamespace") {
        fields.set("namespace", namespace.clone());
    }
    Some(DeployedFolder {
        folder: find_folder(tree, by, path)?,
        by,
        edits: vec![Layer { fields, by }],
        combine_images: overlaid,
        is_recursive: true,
        last_steps: steps_after_kustomize(spec, by),
    })
}

fn steps_after_kustomize(spec: &BuiltValue, by: InputId) -> Vec<BuildStep> {
    let mut steps = Vec::new();
    if spec.get("postBuild").is_some() {
        let action = BuildAction::Substitute;
        steps.push(BuildStep { action, by });
    }
    // `commonMetadata` never reaches pod templates.
    for map in ["labels", "annotations"] {
        if let Some(keys) = spec.field("commonMetadata").get(map) {
            let action = BuildAction::Transform(Transformer {
                transformation: Transformation::AddKeys(keys.clone()),
                specs: vec![FieldSpec::in_metadata(map)],
                sections: &[],
            });
            steps.push(BuildStep { action, by });
        }
    }
    steps
}
