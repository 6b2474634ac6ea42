//! Reads `generators` and `transformers`. Their configs name a built-in plugin, or a program that may do anything.

use super::KustomizationReader;
use super::references::YamlSource;
use crate::k8s::ConfigKind;
use crate::repository::kustomize::file_tree::Referent;
use crate::repository::kustomize::layer::LayerEntry;
use crate::repository::kustomize::steps::{
    DeadEnd, FieldSpec, ImageRules, PatchTarget, Transformation, UnfollowedCause, UnfollowedStep,
};
use crate::repository::kustomize::value::BuiltValue;

impl KustomizationReader<'_, '_> {
    pub(super) fn read_generator_plugins(&mut self, entry: LayerEntry<'_>) {
        for loaded in self.load_configs(entry) {
            let config = match loaded {
                Ok(config) => config,
                Err(dead_end) => {
                    self.push_unknown_generator(entry, dead_end);
                    continue;
                }
            };
            let config = entry.leading_to(&config);
            match built_in_kind(config.value) {
                Some("HelmChartInflationGenerator") => self.read_chart(config),
                Some("ConfigMapGenerator") => {
                    self.read_built_in_generator(ConfigKind::ConfigMap, config)
                }
                Some("SecretGenerator") => self.read_built_in_generator(ConfigKind::Secret, config),
                _ => self.push_unknown_generator(config, unknown_plugin(config)),
            }
        }
    }

    pub(super) fn read_transformer_plugins(&mut self, entry: LayerEntry<'_>) {
        for loaded in self.load_configs(entry) {
            let config = match loaded {
                Ok(config) => config,
                Err(dead_end) => {
                    self.push_opaque(entry, dead_end);
                    continue;
                }
            };
            let config = entry.leading_to(&config);
            // podstamp as a KRM function changes nothing that a stamp rests on.
            if config.value.text("apiVersion") == Some("podstamp/v1") {
                continue;
            }
            match built_in_kind(config.value) {
                Some(kind) => self.read_built_in_transformer(kind, config),
                None => self.push_opaque(config, unknown_plugin(config)),
            }
        }
    }

    /// The configs that `entry` holds or names.
    fn load_configs(&mut self, entry: LayerEntry<'_>) -> Vec<Result<BuiltValue, DeadEnd>> {
        let mut folder = self.folder;
        let mut sources = vec![entry.text()];
        if let Ok(Referent::Kustomization(id)) = self.find(self.folder, entry.text()) {
            self.uses.plugin_kustomizations.push(id);
            let file = &self.tree.kustomizations[id];
            if !only_lists_resources(&file.layer.fields) {
                return vec![Err(DeadEnd::new(UnfollowedCause::Plugin, entry.text()))];
            }
            folder = file.folder;
            sources = file.layer.fields.texts("resources").collect();
        }
        let mut configs = Vec::new();
        for source in sources {
            match self.load(folder, YamlSource::guess(source), entry.by) {
                Ok(documents) => configs.extend(documents.into_iter().map(|found| Ok(found.value))),
                Err(dead_end) => configs.push(Err(dead_end)),
            }
        }
        configs
    }

    /// Such a config is like an entry of `configMapGenerator`, with its name and namespace in `metadata`.
    fn read_built_in_generator(&mut self, store: ConfigKind, config: LayerEntry<'_>) {
        let mut flattened = config.value.clone();
        for (key, value) in config.value.field("metadata").entries() {
            flattened.set(key, value.clone());
        }
        self.read_generator(store, config.leading_to(&flattened), &BuiltValue::Null);
    }

    /// A plugin may make any resource, or merge its data into a ConfigMap or a Secret that is there.
    fn push_unknown_generator(&mut self, entry: LayerEntry<'_>, dead_end: DeadEnd) {
        let mut step = UnfollowedStep::adding_resources(dead_end);
        for store in [ConfigKind::ConfigMap, ConfigKind::Secret] {
            step.may_change.push(PatchTarget::of_kind(store.kind()));
        }
        self.push_unfollowed(entry, step);
    }

    fn read_built_in_transformer(&mut self, kind: &str, config: LayerEntry<'_>) {
        let field = |name| config.leading_to(config.value.field(name));
        match kind.trim_end_matches("Transformer") {
            "Patch" => self.read_patch(config, "patch"),
            "PatchJson6902" => self.read_patch(config, "jsonOp"),
            "PatchStrategicMerge" => self.read_strategic_merge_config(config),
            "Replacement" => {
                for replacement in config.value.field("replacements").items() {
                    self.read_replacements(config.leading_to(replacement));
                }
            }
            "ReplicaCount" => self.read_replicas(field("replica")),
            "ImageTag" => {
                let rules = ImageRules::new(&[field("imageTag")]);
                self.push_configured(config, Transformation::SetImages(rules));
            }
            "Namespace" => self.read_namespace_config(config),
            "Label" => {
                let labels = config.value.field("labels").clone();
                self.push_configured(config, Transformation::AddKeys(labels));
            }
            "Annotations" => {
                let annotations = config.value.field("annotations").clone();
                self.push_configured(config, Transformation::AddKeys(annotations));
            }
            "Prefix" | "Suffix" | "PrefixSuffix" => {
                let prefix = config.value.text("prefix").unwrap_or_default().to_owned();
                let suffix = config.value.text("suffix").unwrap_or_default().to_owned();
                self.push_configured(config, Transformation::AddAffixes { prefix, suffix });
            }
            _ => self.push_opaque(config, unknown_plugin(config)),
        }
    }

    fn read_strategic_merge_config(&mut self, config: LayerEntry<'_>) {
        let with_no_target = config.leading_to(&BuiltValue::Null);
        for path in config.value.texts("paths") {
            self.read_patch_from(YamlSource::guess(path), with_no_target);
        }
        if let Some(text) = config.value.text("patches") {
            self.read_patch_from(YamlSource::Inline(text), with_no_target);
        }
    }

    fn read_namespace_config(&mut self, config: LayerEntry<'_>) {
        let namespace = config.value.field("metadata").field("namespace").clone();
        let transformation = if config.value.field("unsetOnly").is_true() {
            Transformation::DefaultNamespace(namespace)
        } else {
            Transformation::SetNamespace(namespace)
        };
        let mut specs = FieldSpec::read_list(config.value.field("fieldSpecs"));
        specs.push(FieldSpec::in_metadata("namespace"));
        self.push_transformer(config, transformation, specs, &[]);
    }

    /// Adds a transformer that writes only where its config's `fieldSpecs` say.
    fn push_configured(&mut self, config: LayerEntry<'_>, transformation: Transformation) {
        let specs = FieldSpec::read_list(config.value.field("fieldSpecs"));
        self.push_transformer(config, transformation, specs, &[]);
    }
}

fn unknown_plugin(config: LayerEntry<'_>) -> DeadEnd {
    let kind = config.value.text("kind").unwrap_or("a config with no kind");
    DeadEnd::new(UnfollowedCause::Plugin, kind)
}

fn built_in_kind(config: &BuiltValue) -> Option<&str> {
    match config.text("apiVersion") {
        Some("builtin") => config.text("kind"),
        _ => None,
    }
}

/// Any other field could change the configs that the kustomization gathers.
fn only_lists_resources(kustomization: &BuiltValue) -> bool {
    let mut fields = kustomization.entries();
    fields.all(|(key, _)| matches!(&**key, "apiVersion" | "kind" | "resources"))
}
