//! Turns one kustomization into steps. Whatever cannot be read may change anything that it applies to.

mod patches;
mod plugins;
mod references;
mod resources;
mod transformers;

use std::collections::HashMap;
use std::path::Path;

use super::file_tree::FileTree;
use super::ids::KustomizationId;
use super::layer::{Layer, LayerEntry, entries};
use super::steps::{BuildAction, BuildStep, PatchTarget, Variable};
use crate::k8s::Store;
use crate::repository::files::FileRole;
use crate::stream::InputId;

const KNOWN_FIELDS: [&str; 34] = [
    "apiVersion",
    "bases",
    "buildMetadata",
    "commonAnnotations",
    "commonLabels",
    "components",
    "configMapGenerator",
    "configurations",
    "crds",
    "generatorOptions",
    "generators",
    "helmChartInflationGenerator",
    "helmCharts",
    "helmGlobals",
    "images",
    "imageTags",
    "kind",
    "labels",
    "metadata",
    "namePrefix",
    "nameSuffix",
    "namespace",
    "openapi",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "replacements",
    "replicas",
    "resources",
    "secretGenerator",
    "sortOptions",
    "transformers",
    "validators",
    "vars",
];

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
    reader.check_fields(&layers[0]);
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
            self.read_generator(Store::ConfigMap, entry, generator_options);
        }
        for entry in entries(layers, &["secretGenerator"]) {
            self.read_generator(Store::Secret, entry, generator_options);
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

    /// A field that podstamp does not know may do anything.
    fn check_fields(&mut self, layer: &Layer) {
        let is_known = |key: &str| {
            let mut known_fields = KNOWN_FIELDS.iter();
            known_fields.any(|known| known.eq_ignore_ascii_case(key))
        };
        if let Some((key, _)) = layer.fields.entries().find(|(key, _)| !is_known(key)) {
            self.push_opaque(layer.field(key));
        }
    }

    fn push(&mut self, entry: LayerEntry<'_>, action: BuildAction) {
        let by = entry.by;
        self.steps.push(BuildStep { action, by });
    }

    /// Adds a step that may change anything in any resource.
    fn push_opaque(&mut self, entry: LayerEntry<'_>) {
        self.push(entry, BuildAction::Opaque(PatchTarget::everything()));
    }
}
