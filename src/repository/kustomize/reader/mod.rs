//! Turns one kustomization into steps. Whatever cannot be read may change anything that it applies to.

mod fields;
mod patches;
mod plugins;
mod references;
mod resources;
mod transformers;

use std::collections::HashMap;
use std::path::Path;

use super::documents;
use super::file_tree::FileTree;
use super::ids::KustomizationId;
use super::layer::{Layer, LayerEntry, entries};
use super::steps::{
    BuildAction, BuildStep, DeadEnd, PatchTarget, UnfollowedCause, UnfollowedStep, Variable,
};
use crate::input::InputId;
use crate::k8s::ConfigKind;
use crate::repository::files::FileRole;

/// What reading the kustomizations has shown about other files.
#[derive(Default)]
pub struct FileUses {
    pub roles: HashMap<InputId, FileRole>,
    /// The kustomizations that only gather the configs of plugins.
    pub plugin_kustomizations: Vec<KustomizationId>,
}

struct KustomizationReader<'a, 'r> {
    tree: &'a FileTree<'a, 'r>,
    /// The folder from which the kustomization's paths start.
    folder: &'a Path,
    uses: &'a mut FileUses,
    steps: Vec<BuildStep>,
}

/// The steps, in the order in which kustomize takes them. The first of `layers` is the folder's own kustomization.
pub fn read_steps(
    tree: &FileTree<'_, '_>,
    folder: &Path,
    layers: &[Layer],
    uses: &mut FileUses,
) -> Vec<BuildStep> {
    let mut reader = KustomizationReader {
        tree,
        folder,
        uses,
        steps: Vec::new(),
    };
    reader.gather_resources(layers);
    reader.transform_resources(layers);
    for layer in layers {
        reader.check_fields(layer);
    }
    reader.check_for_ytt_code(layers);
    reader.steps
}

impl KustomizationReader<'_, '_> {
    fn gather_resources(&mut self, layers: &[Layer]) {
        for entry in entries(layers, &["resources", "bases"]) {
            self.read_resource(entry);
        }
        for entry in entries(layers, &["configurations"]) {
            self.read_configuration(entry);
        }
        let generator_options = layers[0].fields.field("generatorOptions");
        for entry in entries(layers, &["configMapGenerator"]) {
            self.read_generator(ConfigKind::ConfigMap, entry, generator_options);
        }
        for entry in entries(layers, &["secretGenerator"]) {
            self.read_generator(ConfigKind::Secret, entry, generator_options);
        }
        for entry in entries(layers, &["helmCharts", "helmChartInflationGenerator"]) {
            self.read_chart(entry);
        }
        for entry in entries(layers, &["generators"]) {
            self.read_generator_plugins(entry);
        }
        for entry in entries(layers, &["components"]) {
            self.read_component(entry);
        }
    }

    fn transform_resources(&mut self, layers: &[Layer]) {
        for entry in entries(layers, &["patchesStrategicMerge"]) {
            self.read_bare_patch(entry);
        }
        for entry in entries(layers, &["patches"]) {
            self.read_patch(entry, "patch");
        }
        self.read_namespace_and_affixes(layers);
        for entry in entries(layers, &["labels"]) {
            self.read_labels(entry);
        }
        self.read_common_keys(layers);
        for entry in entries(layers, &["patchesJson6902"]) {
            self.read_patch(entry, "patch");
        }
        for entry in entries(layers, &["replicas"]) {
            self.read_replicas(entry);
        }
        self.read_images(layers);
        for entry in entries(layers, &["replacements"]) {
            self.read_replacements(entry);
        }
        for entry in entries(layers, &["transformers"]) {
            self.read_transformer_plugins(entry);
        }
        for entry in entries(layers, &["vars"]) {
            let variable = Variable::new(entry.value);
            self.push(entry, BuildAction::DefineVariable(variable));
        }
        self.read_build_metadata(&layers[0]);
    }

    /// A field that podstamp cannot read may do anything.
    fn check_fields(&mut self, layer: &Layer) {
        let Some(name) = fields::first_invalid(&layer.fields) else {
            return;
        };
        let mut entry = layer.field(name);
        if let Some(root) = documents::first_root(self.tree.files, layer.by)
            && root.mark() == layer.mark
        {
            entry.mark = root.key_mark(name);
        }
        let text = format!("the field {name}");
        self.push_opaque(
            entry,
            DeadEnd::new(UnfollowedCause::InvalidKustomization, &text),
        );
    }

    /// ytt may give a field any value, as with `newTag: #@ data.values.tag`.
    fn check_for_ytt_code(&mut self, layers: &[Layer]) {
        for layer in layers {
            if self.tree.files.has_ytt_code(layer.by) {
                let dead_end = DeadEnd::new(UnfollowedCause::InvalidFile, "the file");
                self.push_opaque(layer.field("kind"), dead_end);
            }
        }
    }

    fn push(&mut self, entry: LayerEntry<'_>, action: BuildAction) {
        self.steps.push(BuildStep::new(entry, action));
    }

    fn push_unfollowed(&mut self, entry: LayerEntry<'_>, step: UnfollowedStep) {
        self.push(entry, BuildAction::Unfollowed(step));
    }

    /// Adds a step that may change anything in any resource.
    fn push_opaque(&mut self, entry: LayerEntry<'_>, dead_end: DeadEnd) {
        self.push_unfollowed(
            entry,
            UnfollowedStep::changing(PatchTarget::everything(), dead_end),
        );
    }
}
