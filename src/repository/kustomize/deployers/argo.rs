//! What an Argo CD Application, and the `.argocd-source` files, do to the folders that it names.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::folder::{DeployedFolder, find_folder, stated_path};
use super::objects::DeployerObject;
use crate::repository::kustomize::documents;
use crate::repository::kustomize::file_tree::FileTree;
use crate::repository::kustomize::layer::Layer;
use crate::repository::kustomize::steps::{ImageReference, overlaid};
use crate::repository::kustomize::value::BuiltValue;
use crate::stream::InputId;

/// The fields of a source's `kustomize` that a kustomization has too, with the same name and form.
const SHARED_FIELDS: [&str; 7] = [
    "commonAnnotations",
    "components",
    "namePrefix",
    "nameSuffix",
    "namespace",
    "patches",
    "replicas",
];

/// The Application's name in the name of `.argocd-source.yaml`, which is for all of them.
const EVERY_APPLICATION: &str = "";

/// A source of an Application, or an `.argocd-source` file, which overrides the fields of one.
#[derive(Clone)]
struct SourceFields {
    fields: BuiltValue,
    by: InputId,
}

/// The `.argocd-source` files by their folder, and then by the name of their Application.
type Overrides = BTreeMap<PathBuf, BTreeMap<String, SourceFields>>;

/// One folder that one Application deploys.
struct ApplicationFolder {
    folder: PathBuf,
    application: String,
    /// `None` if the Application is not in this repository.
    source: Option<SourceFields>,
}

pub fn deployed_folders(
    tree: &FileTree<'_, '_>,
    applications: &[&DeployerObject],
) -> Vec<DeployedFolder> {
    let overrides = read_overrides(tree);
    let mut named = Vec::new();
    for application in applications {
        named.extend(folders_of(tree, application));
    }
    named.extend(folders_of_unseen_applications(&overrides, &named));

    let mut deployed = Vec::new();
    for named in named {
        if is_chart(tree, &named.folder) {
            continue;
        }
        let mut sources = Vec::from_iter(named.source);
        if let Some(files) = overrides.get(&named.folder) {
            for name in [EVERY_APPLICATION, &named.application] {
                if let Some(file) = files.get(name) {
                    sources.push(file.clone());
                }
            }
        }
        deployed.push(deployed_folder(named.folder, &sources));
    }
    deployed
}

fn folders_of(tree: &FileTree<'_, '_>, application: &DeployerObject) -> Vec<ApplicationFolder> {
    let by = application.by;
    let name = application.body.field("metadata").text("name");
    let spec = application.body.field("spec");
    let mut sources: Vec<_> = spec.field("sources").items().iter().collect();
    if let Some(source) = spec.get("source") {
        sources.push(source);
    }

    let mut folders = Vec::new();
    for source in sources {
        if let Some(path) = stated_path(source)
            && let Some(folder) = find_folder(tree, by, path)
        {
            let fields = source.clone();
            folders.push(ApplicationFolder {
                folder,
                application: name.unwrap_or_default().to_owned(),
                source: Some(SourceFields { fields, by }),
            });
        }
    }
    folders
}

/// An Application that is defined elsewhere still reads the `.argocd-source` files in its folder.
fn folders_of_unseen_applications(
    overrides: &Overrides,
    seen: &[ApplicationFolder],
) -> Vec<ApplicationFolder> {
    let mut used_files = HashSet::new();
    for named in seen {
        used_files.insert((&named.folder, named.application.as_str()));
        used_files.insert((&named.folder, EVERY_APPLICATION));
    }
    let mut folders = Vec::new();
    for (folder, files) in overrides {
        for application in files.keys() {
            let goes_with_others = application == EVERY_APPLICATION && files.len() > 1;
            if !goes_with_others && !used_files.contains(&(folder, application.as_str())) {
                folders.push(ApplicationFolder {
                    folder: folder.clone(),
                    application: application.clone(),
                    source: None,
                });
            }
        }
    }
    folders
}

fn read_overrides(tree: &FileTree<'_, '_>) -> Overrides {
    let mut overrides = Overrides::new();
    for (by, source) in tree.files.sources.iter().enumerate() {
        if source.chart.is_none()
            && let Some(path) = &source.real_path
            && let Some(application) = overridden_application(path)
            && let Some(document) = documents::first_of_input(tree.files, by)
        {
            let fields = document.value;
            let files = overrides.entry(path.with_file_name("")).or_default();
            files.insert(application.to_owned(), SourceFields { fields, by });
        }
    }
    overrides
}

/// The `APP` of a file named `.argocd-source-APP.yaml`.
fn overridden_application(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    let name = name.strip_prefix(".argocd-source")?.strip_suffix(".yaml")?;
    Some(name.trim_start_matches('-'))
}

fn is_chart(tree: &FileTree<'_, '_>, folder: &Path) -> bool {
    tree.kustomization_in(folder).is_none() && tree.find(folder, "Chart.yaml").is_some()
}

/// Each of `sources` overrides the fields of those before it. There is at least one.
fn deployed_folder(folder: PathBuf, sources: &[SourceFields]) -> DeployedFolder {
    let mut source = BuiltValue::Null;
    for later in sources {
        source = overlaid(&source, &later.fields);
    }
    let options = source.field("kustomize");

    // Each field is a layer of its own, so that a message names the last file that states it.
    let mut edits = Vec::new();
    for (option, value) in options.entries() {
        let field = match &**option {
            "commonLabels" => ("labels", labels_entries(value, options)),
            "images" => {
                let entries = value.items().iter().filter_map(images_entry);
                ("images", BuiltValue::list(entries))
            }
            shared if SHARED_FIELDS.contains(&shared) => (shared, value.clone()),
            _ => continue,
        };
        let states_option =
            |source: &&SourceFields| source.fields.field("kustomize").get(option).is_some();
        let last_to_state = sources.iter().rfind(states_option).unwrap_or(&sources[0]);
        edits.push(Layer {
            fields: BuiltValue::from_iter([field]),
            by: last_to_state.by,
        });
    }
    DeployedFolder {
        folder,
        by: sources[0].by,
        edits,
        combine_images: |_own, edit| edit.clone(),
        is_recursive: source.field("directory").field("recurse").is_true(),
        last_steps: Vec::new(),
    }
}

/// Argo CD's `commonLabels` as a kustomization's `labels`.
fn labels_entries(pairs: &BuiltValue, options: &BuiltValue) -> BuiltValue {
    let mut entry = BuiltValue::from_iter([("pairs", pairs.clone())]);
    if !options.field("labelWithoutSelector").is_true() {
        entry.set("includeSelectors", "true".into());
    }
    if options.field("labelIncludeTemplates").is_true() {
        entry.set("includeTemplates", "true".into());
    }
    BuiltValue::list([entry])
}

/// `[OLD=]NEW[:TAG][@DIGEST]` as an entry of `images`.
fn images_entry(value: &BuiltValue) -> Option<BuiltValue> {
    let text = value.as_before().scalar()?;
    let (old_name, new) = match text.split_once('=') {
        Some((old_name, new)) => (Some(old_name), new),
        None => (None, text),
    };
    let new = ImageReference::parse(new);
    let mut entry = BuiltValue::Null;
    for (key, part) in [
        ("name", old_name.unwrap_or(new.name)),
        ("newName", new.name),
        ("newTag", new.tag.unwrap_or_default()),
        ("digest", new.digest.unwrap_or_default()),
    ] {
        if part != "*" {
            entry.set(key, part.into());
        }
    }
    // An unknown field makes the image that the entry matches unknown.
    if value.doubt().is_some() {
        entry.set("newTag", value.clone());
    }
    Some(entry)
}
