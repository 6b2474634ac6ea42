//! kustomize's built-in transformers, which set labels, annotations, names, namespaces and images in every resource.

use super::field_spec::{Configurations, FieldSpec};
use super::image::ImageRules;
use crate::input::InputId;
use crate::repository::kustomize::built_resource::BuiltResource;
use crate::repository::kustomize::editor::{Editor, FieldEffect};
use crate::repository::kustomize::resource_set::ResourceSet;
use crate::repository::kustomize::value::{BuiltValue, PathSegment, ValuePath, child_path};

pub struct Transformer {
    pub transformation: Transformation,
    /// Where it writes.
    pub specs: Vec<FieldSpec>,
    /// The sections of `configurations` that add to `specs`.
    pub sections: &'static [&'static str],
}

pub enum Transformation {
    /// Adds the entries of this map to labels or annotations.
    AddKeys(BuiltValue),
    AddAffixes {
        prefix: String,
        suffix: String,
    },
    SetNamespace(BuiltValue),
    /// Sets the namespace only where none is stated.
    DefaultNamespace(BuiltValue),
    SetImages(ImageRules),
}

impl Transformer {
    pub fn apply(&self, resources: &mut ResourceSet, configurations: &Configurations, by: InputId) {
        let mut specs: Vec<_> = self.specs.iter().collect();
        for section in self.sections {
            specs.extend(configurations.section(section));
        }
        for resource in resources.iter_mut() {
            let paths = self.paths_in(resource, &specs);
            self.record_conditions(resource, &specs, by);
            self.write(resource, &paths, by);
        }
        if self.adds_affixes() {
            resources.forget_names();
        }
    }

    fn adds_affixes(&self) -> bool {
        matches!(self.transformation, Transformation::AddAffixes { .. })
    }

    fn paths_in(&self, resource: &BuiltResource, specs: &[&FieldSpec]) -> Vec<ValuePath> {
        if resource.kind() == "Namespace" {
            match self.transformation {
                Transformation::AddAffixes { .. } => return Vec::new(),
                Transformation::SetNamespace(_) | Transformation::DefaultNamespace(_) => {
                    return vec![PathSegment::path(&["metadata", "name"])];
                }
                Transformation::AddKeys(_) | Transformation::SetImages(_) => {}
            }
        }
        let mut paths = Vec::new();
        for spec in specs {
            paths.extend(spec.paths_in(resource));
        }
        if let Transformation::SetImages(_) = self.transformation {
            paths.extend(resource.body.find(&|path, _| is_container_image(path)));
        }
        paths.sort();
        paths.dedup();
        paths
    }

    /// Records the labels and annotations on which the result depends, so that no stamp adds or removes them.
    /// For example, a field spec with no `create` takes effect only once its map is there.
    fn record_conditions(&self, resource: &mut BuiltResource, specs: &[&FieldSpec], by: InputId) {
        for spec in specs {
            let depends_on_old_value = !spec.creates || self.adds_affixes();
            if !depends_on_old_value || !spec.is_in_labels_or_annotations() {
                continue;
            }
            for path in spec.possible_paths_in(resource) {
                let effect = match resource.body.at(&path) {
                    Some(_) => FieldEffect::Relies,
                    None => FieldEffect::Reads,
                };
                resource.edit(by, |editor| editor.record(&path, effect));
            }
        }
    }

    fn write(&self, resource: &mut BuiltResource, paths: &[ValuePath], by: InputId) {
        let mut write_each = |write: &dyn Fn(&mut Editor<'_>, &[PathSegment])| {
            resource.edit(by, |editor| {
                for path in paths {
                    write(editor, path);
                }
            });
        };
        match &self.transformation {
            Transformation::AddKeys(keys) => {
                write_each(&|editor, path| add_keys(editor, path, keys))
            }
            Transformation::AddAffixes { prefix, suffix } => write_each(&|editor, path| {
                editor.update(path, |old| match old.scalar() {
                    Some(text) => format!("{prefix}{text}{suffix}").as_str().into(),
                    None => old.clone(),
                });
            }),
            Transformation::SetNamespace(namespace) => write_each(&|editor, path| {
                editor.update(path, |_| namespace.clone());
            }),
            Transformation::DefaultNamespace(namespace) => write_each(&|editor, path| {
                editor.update(path, |old| match old {
                    BuiltValue::Null => namespace.clone(),
                    stated => stated.clone(),
                });
            }),
            Transformation::SetImages(rules) => set_images(resource, paths, rules),
        }
    }
}

fn add_keys(editor: &mut Editor<'_>, map: &[PathSegment], keys: &BuiltValue) {
    for (key, value) in keys.entries() {
        let text = match value {
            BuiltValue::Unknown(..) => value.clone(),
            known => known.scalar().unwrap_or_default().into(),
        };
        editor.put(&child_path(map, PathSegment::Name(key.clone())), text);
    }
}

/// Each image is a step of its own, since the rules may come from several files.
fn set_images(resource: &mut BuiltResource, paths: &[ValuePath], rules: &ImageRules) {
    for path in paths {
        if let Some(old) = resource.body.at(path)
            && let Some(new) = rules.apply(old)
        {
            resource.edit(new.by, |editor| editor.update(path, |_| new.image));
        }
    }
}

/// `images` reaches every list of containers, wherever it is.
fn is_container_image(path: &[PathSegment]) -> bool {
    let [.., list, PathSegment::Index(_), field] = path else {
        return false;
    };
    field.name() == "image" && matches!(list.name(), "containers" | "initContainers")
}
