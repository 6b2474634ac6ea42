//! Turns one kustomization into steps. Whatever cannot be read may change anything that it applies to.

use std::collections::HashMap;
use std::path::Path;

use super::field_spec::FieldSpec;
use super::image::ImageRules;
use super::repository::{Named, Repository, inline_values};
use super::step::{BuildStep, Transformation, Unseen};
use super::target::PatchTarget;
use super::value::{Blame, BuiltValue, Why};
use crate::k8s::Store;
use crate::repository::files::FileRole;
use crate::stream::Address;
use crate::yaml::Mark;

const KNOWN_FIELDS: &str = "apiVersion bases buildMetadata commonAnnotations commonLabels components \
    configMapGenerator configurations crds generatorOptions generators helmChartInflationGenerator helmCharts \
    helmGlobals images imageTags kind labels metadata namePrefix nameSuffix namespace openapi patches patchesJson6902 \
    patchesStrategicMerge replacements replicas resources secretGenerator sortOptions transformers validators vars";

/// A kustomization, or what Flux or Argo CD adds to one, with the input that has it.
pub type Layer = (BuiltValue, usize);

/// What reading the kustomizations has shown about other files.
#[derive(Default)]
pub struct FileUses {
    pub roles: HashMap<usize, FileRole>,
    /// The kustomizations that only gather the configs of plugins.
    pub of_plugins: Vec<usize>,
}

pub struct KustomizationReader<'a, 'r> {
    pub repository: &'a Repository<'a, 'r>,
    /// The folder and the content of every kustomization.
    pub all: &'a [(&'a Path, Layer)],
    pub folder: &'a Path,
    pub uses: &'a mut FileUses,
    /// The input that has the entry at hand.
    pub by: usize,
    pub steps: Vec<(BuildStep, usize)>,
}

/// Where a patch or a plugin's config is.
#[derive(Clone, Copy)]
enum Place<'t> {
    Inline(&'t str),
    File(&'t str),
}

impl<'t> Place<'t> {
    /// For a field that takes either.
    fn guess(text: &'t str) -> Self {
        if text.contains('\n') || text.starts_with('{') {
            Self::Inline(text)
        } else {
            Self::File(text)
        }
    }

    fn of(entry: &'t BuiltValue, inline_field: &str) -> Self {
        entry.text("path").map_or(
            Self::Inline(entry.text(inline_field).unwrap_or_default()),
            Self::File,
        )
    }
}

fn is_remote(path: &str) -> bool {
    path.contains("://")
        || ["git@", "git::", "github.com", "gitlab.com", "bitbucket.org"]
            .iter()
            .any(|it| path.starts_with(it))
}

impl KustomizationReader<'_, '_> {
    /// The steps are in the order in which kustomize takes them.
    pub fn read(mut self, layers: &[Layer]) -> Vec<(BuildStep, usize)> {
        let (own, _) = &layers[0];
        self.each(layers, &["resources", "bases"], |reader, path| {
            reader.resource(path.scalar().unwrap_or_default())
        });
        self.each(layers, &["configurations"], |reader, path| {
            reader.configuration(path.scalar().unwrap_or_default())
        });
        for (field, store) in [
            ("configMapGenerator", Store::ConfigMap),
            ("secretGenerator", Store::Secret),
        ] {
            self.each(layers, &[field], |reader, entry| {
                reader.generate(store, entry, own.field("generatorOptions"))
            });
        }
        self.each(
            layers,
            &["helmCharts", "helmChartInflationGenerator"],
            Self::chart,
        );
        self.each(layers, &["generators"], |reader, entry| {
            reader.plugins(entry, Self::generator)
        });
        self.each(layers, &["components"], |reader, path| {
            match reader.find(path.scalar().unwrap_or_default()) {
                Some(Named::Kustomization(component)) => {
                    reader.push(BuildStep::Component(component))
                }
                _ => {
                    reader.unseen(path.scalar().unwrap_or_default());
                    reader.push(BuildStep::Anything(PatchTarget::default()));
                }
            }
        });
        self.transformers(layers);
        self.each(layers, &["transformers"], |reader, entry| {
            reader.plugins(entry, Self::transformer)
        });
        self.each(layers, &["vars"], |reader, variable| {
            reader.push(BuildStep::Variable(
                PatchTarget::selecting(variable.field("objref")),
                variable.clone(),
            ))
        });
        if own
            .texts("buildMetadata")
            .any(|option| option == "managedByLabel")
        {
            let pairs = BuiltValue::from_iter([(
                "app.kubernetes.io/managed-by",
                BuiltValue::Null.doubted(Blame {
                    why: Why::Changes,
                    by: self.by,
                }),
            )]);
            self.push(BuildStep::Transform(
                Transformation::Pairs(pairs),
                vec![FieldSpec::everywhere("metadata/labels")],
                &[],
            ));
        }
        if own.entries().any(|(key, _)| {
            !KNOWN_FIELDS
                .split(' ')
                .any(|known| known.eq_ignore_ascii_case(key))
        }) {
            self.push(BuildStep::Anything(PatchTarget::default()));
        }
        self.steps
    }

    /// Hands `read` each item of these lists.
    fn each(
        &mut self,
        layers: &[Layer],
        lists: &[&str],
        mut read: impl FnMut(&mut Self, &BuiltValue),
    ) {
        for ((body, by), list) in lists
            .iter()
            .flat_map(|list| layers.iter().map(move |layer| (layer, list)))
        {
            self.by = *by;
            body.field(list)
                .items()
                .iter()
                .for_each(|item| read(self, item));
        }
        self.by = layers[0].1;
    }

    fn push(&mut self, step: BuildStep) {
        self.steps.push((step, self.by));
    }

    fn find(&self, path: &str) -> Option<Named> {
        (!is_remote(path)).then(|| self.repository.find(self.folder, path))?
    }

    fn file(&self, place: Place<'_>) -> Option<usize> {
        let Place::File(path) = place else {
            return None;
        };
        if let Named::File(input) = self.find(path)? {
            Some(input)
        } else {
            None
        }
    }

    fn load(&self, place: Place<'_>) -> Option<Vec<(Mark, BuiltValue)>> {
        if let Place::Inline(text) = place {
            inline_values(text, self.by)
        } else {
            self.repository.values(self.file(place)?)
        }
    }

    fn resource(&mut self, path: &str) {
        match self.find(path) {
            Some(Named::File(input)) => self.push(BuildStep::File(input)),
            Some(Named::Kustomization(base)) => self.push(BuildStep::Base(base)),
            None => self.unseen(path),
        }
    }

    fn unseen(&mut self, path: &str) {
        self.push(BuildStep::Unseen(if is_remote(path) {
            Unseen::Remote(path.to_owned())
        } else {
            Unseen::Other
        }));
    }

    fn chart(&mut self, entry: &BuiltValue) {
        let name = entry
            .text("name")
            .or(entry.text("chartName"))
            .unwrap_or_default();
        self.push(BuildStep::Unseen(Unseen::Chart(name.to_owned())));
    }

    fn configuration(&mut self, path: &str) {
        let Some(documents) = self.load(Place::File(path)) else {
            return self.push(BuildStep::Anything(PatchTarget::default()));
        };
        for (section, specs) in documents
            .iter()
            .flat_map(|(_, document)| document.entries())
        {
            // `nameReference` has a list for each kind that is referred to.
            let nested = specs
                .items()
                .iter()
                .flat_map(|item| FieldSpec::all_in(item.field("fieldSpecs")));
            self.push(BuildStep::Configure(
                section.to_string(),
                FieldSpec::all_in(specs).chain(nested).collect(),
            ));
        }
    }

    /// Hands each document to `read`. One that is unreadable is null, and so of no known kind.
    fn plugins(&mut self, entry: &BuiltValue, read: fn(&mut Self, &BuiltValue)) {
        let (entry, outer) = (entry.scalar().unwrap_or_default(), self.folder);
        let mut entries = vec![entry];
        if let Some(Named::Kustomization(index)) = self.find(entry) {
            let (folder, (body, _)) = &self.all[index];
            self.uses.of_plugins.push(index);
            // Anything but a plain list could change the configs.
            if body
                .entries()
                .all(|(key, _)| ["apiVersion", "kind", "resources"].contains(&&**key))
            {
                (self.folder, entries) = (folder, body.texts("resources").collect());
            }
        }
        let configs: Vec<_> = entries
            .into_iter()
            .map(|entry| self.load(Place::guess(entry)))
            .collect();
        self.folder = outer;
        for configs in configs {
            match configs {
                Some(configs) => configs.iter().for_each(|(_, config)| read(self, config)),
                None => read(self, &BuiltValue::Null),
            }
        }
    }

    fn generate(&mut self, store: Store, entry: &BuiltValue, shared_options: &BuiltValue) {
        for source in entry
            .texts("files")
            .chain(entry.texts("envs"))
            .chain(entry.text("env"))
        {
            let input = self.file(Place::File(
                source.split_once('=').map_or(source, |(_, path)| path),
            ));
            self.uses
                .roles
                .extend(input.map(|input| (input, FileRole::GeneratorData)));
        }
        let is_hashed = ![entry.field("options"), shared_options]
            .iter()
            .any(|it| it.field("disableNameSuffixHash").is_true());
        self.push(BuildStep::Generate(store, entry.clone(), is_hashed));
    }

    /// A plugin may make any resource, or merge its data into one that is there.
    fn generator(&mut self, config: &BuiltValue) {
        let stores = match config
            .text("kind")
            .filter(|_| config.text("apiVersion") == Some("builtin"))
        {
            Some("HelmChartInflationGenerator") => return self.chart(config),
            Some(kind @ ("ConfigMapGenerator" | "SecretGenerator")) => {
                let entry = config
                    .entries()
                    .chain(config.field("metadata").entries())
                    .map(|(key, it)| (key.clone(), it.clone()));
                let store = if kind == "SecretGenerator" {
                    Store::Secret
                } else {
                    Store::ConfigMap
                };
                return self.generate(store, &entry.collect(), &BuiltValue::Null);
            }
            _ => [Store::ConfigMap, Store::Secret],
        };
        self.push(BuildStep::Unseen(Unseen::Other));
        stores
            .into_iter()
            .for_each(|store| self.push(BuildStep::Anything(PatchTarget::of_kind(store.kind()))));
    }

    fn transformers(&mut self, layers: &[Layer]) {
        self.each(layers, &["patchesStrategicMerge"], |reader, entry| {
            reader.patch(
                Place::guess(entry.scalar().unwrap_or_default()),
                &BuiltValue::Null,
            )
        });
        self.each(layers, &["patches"], |reader, entry| {
            reader.patch(Place::of(entry, "patch"), entry)
        });
        // What Flux or Argo CD states replaces the kustomization's own.
        let last = |field| {
            layers
                .iter()
                .rev()
                .find_map(|(body, by)| Some((body.text(field)?, *by)))
        };
        let (name, namespace) = (
            || vec![FieldSpec::everywhere("metadata/name")],
            vec![FieldSpec::everywhere("metadata/namespace")],
        );
        self.steps.extend(last("namespace").map(|(to, by)| {
            (
                BuildStep::Transform(
                    Transformation::Namespace(to.into(), false),
                    namespace,
                    &["namespace"],
                ),
                by,
            )
        }));
        self.steps.extend(last("namePrefix").map(|(text, by)| {
            (
                BuildStep::Transform(
                    Transformation::Affixes(text.into(), "".into()),
                    name(),
                    &["namePrefix"],
                ),
                by,
            )
        }));
        self.steps.extend(last("nameSuffix").map(|(text, by)| {
            (
                BuildStep::Transform(
                    Transformation::Affixes("".into(), text.into()),
                    name(),
                    &["nameSuffix"],
                ),
                by,
            )
        }));

        self.each(layers, &["labels"], |reader, entry| {
            let (selects, templates) = (
                entry.field("includeSelectors").is_true(),
                entry.field("includeTemplates").is_true(),
            );
            let sections: &[_] = match (selects, templates) {
                (true, _) => &["labels", "commonLabels"],
                (_, true) => &["labels", "templateLabels"],
                _ => &["labels"],
            };
            reader.pairs(
                "labels",
                entry.field("pairs"),
                sections,
                entry.field("fields"),
            );
        });
        for (map, section) in [
            ("labels", &["commonLabels"]),
            ("annotations", &["commonAnnotations"]),
        ] {
            for (body, by) in layers {
                self.by = *by;
                self.pairs(map, body.field(section[0]), section, &BuiltValue::Null);
            }
        }
        self.each(layers, &["patchesJson6902"], |reader, entry| {
            reader.patch(Place::of(entry, "patch"), entry)
        });
        self.each(layers, &["replicas"], Self::replicas);
        let mut images = Vec::new();
        self.each(layers, &["images", "imageTags"], |reader, entry| {
            images.push((entry.clone(), reader.by))
        });
        if !images.is_empty() {
            self.push(BuildStep::Transform(
                Transformation::Images(ImageRules::new(images)),
                Vec::new(),
                &["images"],
            ));
        }
        self.each(layers, &["replacements"], Self::replacements);
    }

    fn pairs(
        &mut self,
        map: &str,
        pairs: &BuiltValue,
        sections: &'static [&'static str],
        more: &BuiltValue,
    ) {
        if pairs.entries().next().is_some() {
            let mut specs: Vec<_> = FieldSpec::all_in(more)
                .chain([FieldSpec::everywhere(&format!("metadata/{map}"))])
                .collect();
            specs.extend(FieldSpec::of_templates(map).filter(|_| sections != ["labels"]));
            specs.extend(
                FieldSpec::of_selectors()
                    .into_iter()
                    .filter(|_| sections.contains(&"commonLabels")),
            );
            self.push(BuildStep::Transform(
                Transformation::Pairs(pairs.clone()),
                specs,
                sections,
            ));
        }
    }

    fn replicas(&mut self, entry: &BuiltValue) {
        let named = PatchTarget::selecting(&BuiltValue::from_iter([(
            "name",
            entry.field("name").clone(),
        )]));
        self.push(BuildStep::Replicas(named, entry.field("count").clone()));
    }

    fn transformer(&mut self, config: &BuiltValue) {
        let Some(kind) = config
            .text("kind")
            .filter(|_| config.text("apiVersion") == Some("builtin"))
        else {
            // podstamp as a KRM function changes nothing that a stamp rests on.
            if config.text("apiVersion") != Some("podstamp/v1") {
                self.push(BuildStep::Anything(PatchTarget::default()));
            }
            return;
        };
        let (text, mut specs) = (
            |name| config.text(name).unwrap_or_default().to_owned(),
            Vec::from_iter(FieldSpec::all_in(config.field("fieldSpecs"))),
        );
        let action = match kind.trim_end_matches("Transformer") {
            "Patch" => return self.patch(Place::of(config, "patch"), config),
            "PatchJson6902" => return self.patch(Place::of(config, "jsonOp"), config),
            "PatchStrategicMerge" => {
                let places = config
                    .texts("paths")
                    .map(Place::guess)
                    .chain(config.text("patches").map(Place::Inline));
                return places.for_each(|place| self.patch(place, &BuiltValue::Null));
            }
            "Replacement" => {
                return config
                    .field("replacements")
                    .items()
                    .iter()
                    .for_each(|entry| self.replacements(entry));
            }
            "ReplicaCount" => return self.replicas(config.field("replica")),
            "ImageTag" => Transformation::Images(ImageRules::new(vec![(
                config.field("imageTag").clone(),
                self.by,
            )])),
            "Namespace" => {
                specs.push(FieldSpec::everywhere("metadata/namespace"));
                Transformation::Namespace(
                    config.field("metadata").field("namespace").clone(),
                    config.field("unsetOnly").is_true(),
                )
            }
            "Label" => Transformation::Pairs(config.field("labels").clone()),
            "Annotations" => Transformation::Pairs(config.field("annotations").clone()),
            "Prefix" | "Suffix" | "PrefixSuffix" => {
                Transformation::Affixes(text("prefix"), text("suffix"))
            }
            _ => return self.push(BuildStep::Anything(PatchTarget::default())),
        };
        self.push(BuildStep::Transform(action, specs, &[]));
    }

    /// `entry` may hold a `target` and `options`.
    fn patch(&mut self, place: Place<'_>, entry: &BuiltValue) {
        let (input, selector) = (self.file(place), entry.field("target"));
        input
            .into_iter()
            .for_each(|input| _ = self.uses.roles.entry(input).or_insert(FileRole::Patch));
        let Some(patches) = self.load(place) else {
            return self.push(BuildStep::Anything(PatchTarget::of_patch(selector)));
        };
        for (mark, whole) in patches {
            if matches!(whole, BuiltValue::List(_)) {
                self.push(BuildStep::JsonPatch(PatchTarget::of_patch(selector), whole));
                continue;
            }
            let text = |name| whole.text(name).unwrap_or_default();
            let target = match selector {
                BuiltValue::Null => {
                    PatchTarget::named(text("apiVersion"), text("kind"), whole.field("metadata"))
                }
                _ => PatchTarget::of_patch(selector),
            };
            // These only say what the patch is for.
            let without = |map: &BuiltValue, [always, key]: [&str; 2], option| -> Vec<_> {
                let is_kept = |name: &str| {
                    name != always
                        && (name != key || entry.field("options").field(option).is_true())
                };
                map.entries()
                    .filter(|(name, _)| is_kept(name))
                    .map(|(name, value)| (name.clone(), value.clone()))
                    .collect()
            };
            let metadata = BuiltValue::from_iter(without(
                whole.field("metadata"),
                ["namespace", "name"],
                "allowNameChange",
            ));
            let patch = without(&whole, ["apiVersion", "kind"], "allowKindChange")
                .into_iter()
                .chain([("metadata".into(), metadata)])
                .collect();
            self.push(BuildStep::Merge {
                target,
                patch,
                whole,
                address: input.map(|input| Address { input, mark }),
            });
        }
    }

    fn replacements(&mut self, entry: &BuiltValue) {
        let documents = match entry.text("path").map(|path| self.load(Place::File(path))) {
            None => vec![entry.clone()],
            Some(None) => return self.push(BuildStep::Anything(PatchTarget::default())),
            Some(Some(documents)) => documents
                .into_iter()
                .map(|(_, document)| document)
                .collect(),
        };
        for document in &documents {
            for one in if let BuiltValue::List(all) = document {
                &all[..]
            } else {
                std::slice::from_ref(document)
            } {
                let target = |entry: &BuiltValue| {
                    PatchTarget::selecting(entry.field("select"))
                        .rejecting(entry.field("reject").items())
                };
                let targets = one.field("targets").items().iter().map(target).collect();
                self.push(BuildStep::Replace(
                    PatchTarget::selecting(one.field("source")),
                    one.clone(),
                    targets,
                ));
            }
        }
    }
}
