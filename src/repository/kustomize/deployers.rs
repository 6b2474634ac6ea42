//! The folders that Flux and Argo CD build, and how they edit a folder's kustomization first.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::field_spec::FieldSpec;
use super::merge::{Schema, merged};
use super::reading::Layer;
use super::repository::Repository;
use super::step::{BuildStep, Transformation};
use super::value::BuiltValue;
use crate::k8s::group_of;

pub const FLUX: &str = "kustomize.toolkit.fluxcd.io";

/// One folder as Flux or Argo CD builds it.
pub struct DeployedFolder {
    pub folder: PathBuf,
    /// In the form of a kustomization.
    pub edits: Vec<Layer>,
    /// Flux merges an entry of `images` into the one of that name. Argo CD replaces it.
    merges_images: bool,
    /// If the folder has no kustomization, those below it count too.
    is_recursive: bool,
    /// What happens after kustomize.
    pub last_steps: Vec<(BuildStep, usize)>,
}

fn picked(from: &BuiltValue, keys: &[(&str, &str)]) -> Vec<(String, BuiltValue)> {
    keys.iter()
        .filter_map(|(own, key)| Some((key.to_string(), from.get(own)?.clone())))
        .collect()
}

const SHARED: [(&str, &str); 4] = [
    ("namePrefix", "namePrefix"),
    ("nameSuffix", "nameSuffix"),
    ("patches", "patches"),
    ("components", "components"),
];

fn of_flux(spec: &BuiltValue, folder: PathBuf, by: usize) -> DeployedFolder {
    let more = [
        ("targetNamespace", "namespace"),
        ("images", "images"),
        ("patchesStrategicMerge", "patchesStrategicMerge"),
    ];
    let edits = picked(spec, &[&SHARED[..], &more].concat())
        .into_iter()
        .collect();
    let common = ["labels", "annotations"].into_iter().filter_map(|map| {
        let pairs = Transformation::Pairs(spec.field("commonMetadata").get(map)?.clone());
        Some(BuildStep::Transform(
            pairs,
            vec![FieldSpec::everywhere(&format!("metadata/{map}"))],
            &[],
        ))
    });
    let last_steps = spec
        .get("postBuild")
        .map(|_| BuildStep::Substitute)
        .into_iter()
        .chain(common)
        .map(|step| (step, by));
    DeployedFolder {
        folder,
        edits: vec![(edits, by)],
        merges_images: true,
        is_recursive: true,
        last_steps: last_steps.collect(),
    }
}

/// `[OLD=]NEW[:TAG][@DIGEST]` as an entry of `images`.
fn image_entry(text: &BuiltValue) -> Option<BuiltValue> {
    let (old, new) = text.as_before().scalar().map(|text| {
        text.split_once('=')
            .map_or((None, text), |(old, new)| (Some(old), new))
    })?;
    let (tagged, digest) = new.split_once('@').unwrap_or((new, ""));
    let (name, tag) = tagged
        .rsplit_once(':')
        .filter(|(_, tag)| !tag.contains('/'))
        .unwrap_or((tagged, ""));
    let fields = [
        ("name", old.unwrap_or(name)),
        ("newName", name),
        ("newTag", tag),
        ("digest", digest),
    ];
    let entry = fields
        .into_iter()
        .filter(|(_, text)| *text != "*")
        .map(|(key, text)| (key, BuiltValue::from(text)));
    Some(
        entry
            .chain(text.blame().map(|_| ("newTag", text.clone())))
            .collect(),
    )
}

/// Each of `sources` overrides the fields of those before it.
fn of_argo(sources: &[Layer], folder: PathBuf) -> DeployedFolder {
    let all = sources.iter().fold(BuiltValue::Null, |all, (source, _)| {
        merged(&all, source, Schema::Absent)
    });
    let options = all.field("kustomize");
    let more = [
        ("namespace", "namespace"),
        ("commonAnnotations", "commonAnnotations"),
        ("replicas", "replicas"),
    ];
    let mut fields = picked(options, &[&SHARED[..], &more].concat());
    let selects = !options.field("labelWithoutSelector").is_true();
    let labels = |pairs: &BuiltValue| {
        let switches = [
            ("includeSelectors", selects),
            (
                "includeTemplates",
                options.field("labelIncludeTemplates").is_true(),
            ),
        ];
        let switches = switches
            .map(|(key, is_on)| (key, BuiltValue::from(if is_on { "true" } else { "false" })));
        BuiltValue::list([switches
            .into_iter()
            .chain([("pairs", pairs.clone())])
            .collect()])
    };
    fields.extend(
        options
            .get("commonLabels")
            .map(|pairs| ("labels".to_owned(), labels(pairs))),
    );
    fields.extend(options.get("images").map(|images| {
        (
            "images".to_owned(),
            BuiltValue::list(images.items().iter().filter_map(image_entry)),
        )
    }));
    // Each field is blamed on the last file that states it.
    let stated_by = |key: &str| {
        let key = if key == "labels" { "commonLabels" } else { key };
        sources
            .iter()
            .rfind(|(source, _)| source.field("kustomize").get(key).is_some())
            .unwrap_or(&sources[0])
            .1
    };
    let edits = fields
        .into_iter()
        .map(|(key, value)| (BuiltValue::from_iter([(&*key, value)]), stated_by(&key)));
    let edits = [(BuiltValue::Null, sources[0].1)]
        .into_iter()
        .chain(edits)
        .collect();
    let is_recursive = all.field("directory").field("recurse").is_true();
    DeployedFolder {
        folder,
        edits,
        merges_images: false,
        is_recursive,
        last_steps: Vec::new(),
    }
}

/// The folder that `path` names from the root of the repository. Without git, any folder above the input may be that.
fn folder_of(repository: &Repository<'_, '_>, input: usize, path: &str) -> Option<PathBuf> {
    let source = repository.release.sources[input];
    let mut roots = source
        .real_path
        .as_ref()?
        .ancestors()
        .skip(1)
        .filter(|it| source.work_tree.as_ref().is_none_or(|root| root == it));
    // A path that is just the root usually means another repository.
    let is_ours = |root: &Path, folder: &PathBuf| match folder == root {
        true => repository.folders.contains_key(folder),
        false => repository.below(folder).next().is_some(),
    };
    roots.find_map(|root| {
        repository
            .real_path(root, path.trim_start_matches('/'))
            .filter(|folder| is_ours(root, folder))
    })
}

/// `objects` are the Flux Kustomizations and the Applications, each with its input.
pub fn find(repository: &Repository<'_, '_>, objects: &[Layer]) -> Vec<DeployedFolder> {
    let (release, mut found) = (repository.release, Vec::new());
    // The `.argocd-source` files by folder, and then by app. The one for all apps has no name.
    let mut overrides = BTreeMap::<_, BTreeMap<_, _>>::new();
    let mut applications = Vec::new();
    for (input, source) in release
        .sources
        .iter()
        .enumerate()
        .filter(|(_, source)| source.chart.is_none())
    {
        let Some(path) = &source.real_path else {
            continue;
        };
        let name = path.file_name().and_then(|name| {
            name.to_str()?
                .strip_prefix(".argocd-source")?
                .strip_suffix(".yaml")
        });
        if let Some((app, (_, body))) =
            name.zip(name.and_then(|_| repository.values(input)?.into_iter().next()))
        {
            overrides
                .entry(path.with_file_name(""))
                .or_default()
                .insert(app.trim_start_matches('-'), (body, input));
        }
    }
    for (object, input) in objects {
        let (spec, input) = (object.field("spec"), *input);
        let path_in =
            |holder: &BuiltValue| Some(holder.get("path")?.as_before().scalar()?.to_owned());
        if group_of(object.text("apiVersion").unwrap_or_default()) == FLUX {
            // A patch of one has no source.
            let path = path_in(spec).or(spec.get("sourceRef").map(|_| ".".to_owned()));
            let folder = path.and_then(|path| folder_of(repository, input, &path));
            found.extend(folder.map(|folder| of_flux(spec, folder, input)));
            continue;
        }
        for source in spec
            .field("sources")
            .items()
            .iter()
            .chain(spec.get("source"))
        {
            let name = object
                .field("metadata")
                .text("name")
                .unwrap_or_default()
                .to_owned();
            let folder = path_in(source).and_then(|path| folder_of(repository, input, &path));
            applications.extend(folder.map(|folder| (folder, name, Some((source.clone(), input)))));
        }
    }

    // An Application that is defined elsewhere still reads the files in its folder.
    let known: HashSet<_> = applications
        .iter()
        .flat_map(|(folder, name, _)| {
            [
                (folder.clone(), name.clone()),
                (folder.clone(), String::new()),
            ]
        })
        .collect();
    for (folder, apps) in &overrides {
        let names = apps
            .keys()
            .filter(|name| !name.is_empty() || apps.len() == 1)
            .map(|name| (folder.clone(), name.to_string()));
        applications.extend(
            names
                .filter(|app| !known.contains(app))
                .map(|(folder, name)| (folder, name, None)),
        );
    }
    for (folder, name, source) in applications {
        let files = ["", &name].map(|app| {
            overrides
                .get(&folder)
                .and_then(|apps| apps.get(app))
                .cloned()
        });
        if repository.folders.contains_key(&folder)
            || repository.find(&folder, "Chart.yaml").is_none()
        {
            found.push(of_argo(
                &source
                    .into_iter()
                    .chain(files.into_iter().flatten())
                    .collect::<Vec<_>>(),
                folder,
            ));
        }
    }
    found
}

impl DeployedFolder {
    /// Whether it builds anything else than kustomize alone would.
    pub fn edits_anything(&self) -> bool {
        self.edits
            .iter()
            .any(|(edits, _)| edits.entries().next().is_some())
            || !self.last_steps.is_empty()
    }

    /// The folder's kustomization, or else the one that stands for its files, and then the edits to it.
    pub fn layers(&self, repository: &Repository<'_, '_>, own: Option<&Layer>) -> Vec<Layer> {
        let mut layers = vec![
            own.cloned()
                .unwrap_or_else(|| (self.implied(repository), self.edits[0].1)),
        ];
        for (edits, by) in &self.edits {
            let (mut own_images, mut images) =
                (layers[0].0.field("images").items().to_vec(), Vec::new());
            for entry in edits.field("images").items() {
                let place = own_images
                    .iter()
                    .position(|own| own.text("name") == entry.text("name"));
                let own = place
                    .map(|place| own_images.remove(place))
                    .filter(|_| self.merges_images);
                images.push(merged(&own.unwrap_or_default(), entry, Schema::Absent));
            }
            let with = |body: &BuiltValue, images| {
                merged(
                    body,
                    &BuiltValue::from_iter([("images", BuiltValue::list(images))]),
                    Schema::Absent,
                )
            };
            layers[0].0 = with(&layers[0].0, own_images);
            layers.push((with(edits, images), *by));
        }
        layers
    }

    fn implied(&self, repository: &Repository<'_, '_>) -> BuiltValue {
        let mut resources = indexmap::IndexSet::new();
        for (path, input) in repository
            .below(&self.folder)
            .filter(|(path, _)| self.is_recursive || path.parent() == Some(&self.folder))
        {
            let above = path.ancestors().take_while(|above| *above != self.folder);
            let base = above
                .filter(|above| repository.folders.contains_key(*above))
                .last();
            resources.extend(
                base.or(repository.release.sources[input]
                    .chart
                    .is_none()
                    .then_some(path)),
            );
        }
        BuiltValue::from_iter([(
            "resources",
            BuiltValue::list(
                resources
                    .into_iter()
                    .map(|path| BuiltValue::from(&*path.to_string_lossy())),
            ),
        )])
    }
}
