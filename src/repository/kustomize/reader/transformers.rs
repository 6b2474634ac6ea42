//! Reads the fields that change every resource: `namespace`, affixes, labels, annotations and `images`.

use super::KustomizationReader;
use super::references::YamlSource;
use crate::k8s::Field;
use crate::repository::kustomize::doubt::Doubt;
use crate::repository::kustomize::layer::{Layer, LayerEntry, entries};
use crate::repository::kustomize::steps::{
    BuildAction, FieldSpec, ImageRules, Transformation, Transformer,
};
use crate::repository::kustomize::value::BuiltValue;

impl KustomizationReader<'_, '_> {
    pub(super) fn read_namespace_and_affixes(&mut self, layers: &[Layer]) {
        if let Some((entry, namespace)) = last_stated(layers, "namespace") {
            let transformation = Transformation::SetNamespace(namespace.into());
            let specs = vec![FieldSpec::in_metadata("namespace")];
            self.push_transformer(entry, transformation, specs, &["namespace"]);
        }
        if let Some((entry, prefix)) = last_stated(layers, "namePrefix") {
            let transformation = Transformation::AddAffixes {
                prefix: prefix.to_owned(),
                suffix: String::new(),
            };
            let specs = vec![FieldSpec::in_metadata("name")];
            self.push_transformer(entry, transformation, specs, &["namePrefix"]);
        }
        if let Some((entry, suffix)) = last_stated(layers, "nameSuffix") {
            let transformation = Transformation::AddAffixes {
                prefix: String::new(),
                suffix: suffix.to_owned(),
            };
            let specs = vec![FieldSpec::in_metadata("name")];
            self.push_transformer(entry, transformation, specs, &["nameSuffix"]);
        }
    }

    /// Reads an entry of `labels`.
    pub(super) fn read_labels(&mut self, entry: LayerEntry<'_>) {
        let mut specs = FieldSpec::read_list(entry.value.field("fields"));
        specs.push(FieldSpec::in_metadata("labels"));
        let sections: &[_] = if entry.value.field("includeSelectors").is_true() {
            specs.extend(FieldSpec::of_templates(Field::Labels));
            specs.extend(FieldSpec::of_selectors());
            &["labels", "commonLabels"]
        } else if entry.value.field("includeTemplates").is_true() {
            specs.extend(FieldSpec::of_templates(Field::Labels));
            &["labels", "templateLabels"]
        } else {
            &["labels"]
        };
        let pairs = entry.leading_to(entry.value.field("pairs"));
        if has_keys(pairs) {
            self.push_keys(pairs, specs, sections);
        }
    }

    /// Reads `commonLabels` and `commonAnnotations`.
    pub(super) fn read_common_keys(&mut self, layers: &[Layer]) {
        for layer in layers {
            let labels = layer.field("commonLabels");
            if has_keys(labels) {
                let mut specs = vec![FieldSpec::in_metadata("labels")];
                specs.extend(FieldSpec::of_templates(Field::Labels));
                specs.extend(FieldSpec::of_selectors());
                self.push_keys(labels, specs, &["commonLabels"]);
            }
        }
        for layer in layers {
            let annotations = layer.field("commonAnnotations");
            if has_keys(annotations) {
                let mut specs = vec![FieldSpec::in_metadata("annotations")];
                specs.extend(FieldSpec::of_templates(Field::Annotations));
                self.push_keys(annotations, specs, &["commonAnnotations"]);
            }
        }
    }

    pub(super) fn read_images(&mut self, layers: &[Layer]) {
        let rules = entries(layers, &["images", "imageTags"]);
        if !rules.is_empty() {
            let transformation = Transformation::SetImages(ImageRules::new(&rules));
            let entry = layers[0].field("images");
            self.push_transformer(entry, transformation, Vec::new(), &["images"]);
        }
    }

    /// `managedByLabel` adds a label whose value has the version of kustomize.
    pub(super) fn read_build_metadata(&mut self, layer: &Layer) {
        let mut options = layer.fields.texts("buildMetadata");
        if options.any(|option| option == "managedByLabel") {
            let unknown = BuiltValue::Null.doubted(Doubt::changed_by(layer.by));
            let labels = BuiltValue::from_iter([("app.kubernetes.io/managed-by", unknown)]);
            let entry = layer.field("buildMetadata").leading_to(&labels);
            self.push_keys(entry, vec![FieldSpec::in_metadata("labels")], &[]);
        }
    }

    /// Reads an entry of `configurations`, whose file gives the transformers more fields to write.
    pub(super) fn read_configuration(&mut self, entry: LayerEntry<'_>) {
        let source = YamlSource::File(entry.text());
        let documents = match self.load(self.folder, source, entry.by) {
            Ok(documents) => documents,
            Err(dead_end) => {
                self.push_opaque(entry, dead_end);
                return;
            }
        };
        for document in &documents {
            for (section, list) in document.value.entries() {
                let mut specs = FieldSpec::read_list(list);
                // `nameReference` has a list for each kind that is referred to.
                for item in list.items() {
                    specs.extend(FieldSpec::read_list(item.field("fieldSpecs")));
                }
                let section = section.to_string();
                self.push(entry, BuildAction::Configure { section, specs });
            }
        }
    }

    /// `keys` is a map of labels or annotations.
    fn push_keys(
        &mut self,
        keys: LayerEntry<'_>,
        specs: Vec<FieldSpec>,
        sections: &'static [&'static str],
    ) {
        let transformation = Transformation::AddKeys(keys.value.clone());
        self.push_transformer(keys, transformation, specs, sections);
    }

    pub(super) fn push_transformer(
        &mut self,
        entry: LayerEntry<'_>,
        transformation: Transformation,
        specs: Vec<FieldSpec>,
        sections: &'static [&'static str],
    ) {
        let transformer = Transformer {
            transformation,
            specs,
            sections,
        };
        self.push(entry, BuildAction::Transform(transformer));
    }
}

/// What Flux or Argo CD states for `field` replaces the kustomization's own.
fn last_stated<'v>(layers: &'v [Layer], field: &str) -> Option<(LayerEntry<'v>, &'v str)> {
    for layer in layers.iter().rev() {
        if let Some(text) = layer.fields.text(field) {
            return Some((layer.field(field), text));
        }
    }
    None
}

fn has_keys(map: LayerEntry<'_>) -> bool {
    map.value.entries().len() > 0
}
