//! What an Argo CD Application, and the `.argocd-source` files, do to the folders that it names.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::application::Application;
use super::argo_edits;
use super::folder::{DeployedFolder, find_folder, is_templated, stated_path};
use super::objects::DeployerObject;
use crate::input::{Address, with_ids};
use crate::repository::kustomize::documents;
use crate::repository::kustomize::file_tree::FileTree;
use crate::repository::kustomize::layer::Layer;
use crate::repository::kustomize::steps::overlaid;
use crate::repository::kustomize::value::BuiltValue;
use crate::run::account::{UnbuiltCause, UnbuiltSource};

/// The Application's name in the name of `.argocd-source.yaml`, which is for all of them.
const EVERY_APPLICATION: &str = "";

/// A source of an Application, or an `.argocd-source` file, which overrides the fields of one.
#[derive(Clone)]
pub struct SourceFields {
    fields: BuiltValue,
    written_at: Address,
}

/// The `.argocd-source` files by their folder, and then by the name of their Application.
pub type Overrides = BTreeMap<PathBuf, BTreeMap<String, SourceFields>>;

/// One folder that one Application deploys.
struct ApplicationFolder {
    folder: PathBuf,
    application: String,
    /// `None` if the Application is not in this repository.
    source: Option<SourceFields>,
    is_too_large: bool,
}

pub fn deployed_folders(
    tree: &FileTree<'_, '_>,
    objects: &[&DeployerObject],
) -> Vec<DeployedFolder> {
    let overrides = read_overrides(tree);
    let mut named = Vec::new();
    for object in objects {
        let application = Application::of(object);
        for source in &application.sources {
            if !application.is_templated(source)
                && let Some(folder) = folder_of(tree, object, &application, source)
            {
                named.push(folder);
            }
        }
    }
    named.extend(folders_of_unseen_applications(&overrides, &named));

    let mut deployed = Vec::new();
    for named in named {
        if is_chart(tree, &named.folder) {
            continue;
        }
        let sources = named.with_overrides(&overrides);
        deployed.push(deployed_folder(tree, named, &sources));
    }
    deployed
}

pub fn unbuilt_source(
    tree: &FileTree<'_, '_>,
    overrides: &Overrides,
    object: &DeployerObject,
) -> Option<UnbuiltSource> {
    let application = Application::of(object);
    if application.sources.is_empty() {
        return Some(UnbuiltSource::new(UnbuiltCause::NotHere, None));
    }
    for source in &application.sources {
        let path = stated_path(source);
        if let Some(unbuilt) = needs_other_tool(source) {
            return Some(unbuilt);
        }
        if application.is_templated(source) || is_templated(source.field("path")) {
            return Some(UnbuiltSource::new(UnbuiltCause::Templated, path));
        }
        let Some(named) = folder_of(tree, object, &application, source) else {
            return Some(UnbuiltSource::new(UnbuiltCause::NotHere, path));
        };
        if is_chart(tree, &named.folder) {
            return Some(UnbuiltSource::new(UnbuiltCause::Chart, path));
        }
        let overridden = combined(&named.with_overrides(overrides));
        if let Some(unbuilt) = needs_other_tool(&overridden) {
            return Some(unbuilt);
        }
        if renders_jsonnet_files(tree, &named.folder, &overridden) {
            return Some(UnbuiltSource::new(UnbuiltCause::Jsonnet, path));
        }
    }
    None
}

fn needs_other_tool(source: &BuiltValue) -> Option<UnbuiltSource> {
    let path = stated_path(source);
    let address = source.text("repoURL");
    if source.text("chart").is_some() || !source.field("helm").is_null() {
        return Some(UnbuiltSource::new(
            UnbuiltCause::Chart,
            source.text("chart").or(path),
        ));
    }
    if address.is_some_and(|address| address.starts_with("oci://")) {
        return Some(UnbuiltSource::new(UnbuiltCause::Artifact, address));
    }
    let plugin = source.field("plugin");
    if !plugin.is_null() {
        return Some(UnbuiltSource::new(
            UnbuiltCause::Plugin,
            plugin.text("name").or(path),
        ));
    }
    // Argo CD itself writes `jsonnet: {}` into the source of a plain folder.
    if source.field("directory").field("jsonnet").entries().len() > 0 {
        return Some(UnbuiltSource::new(UnbuiltCause::Jsonnet, path));
    }
    None
}

/// In a folder with no kustomization, Argo CD renders the `.jsonnet` files beside the manifests.
fn renders_jsonnet_files(tree: &FileTree<'_, '_>, folder: &Path, source: &BuiltValue) -> bool {
    if tree.kustomization_in(folder).is_some() {
        return false;
    }
    let mut with_jsonnet = tree.files.gaps.folders_with_jsonnet();
    if is_recursive(source) {
        with_jsonnet.any(|found| found.starts_with(folder))
    } else {
        with_jsonnet.any(|found| found == folder)
    }
}

fn is_recursive(source: &BuiltValue) -> bool {
    source.field("directory").field("recurse").is_true()
}

impl ApplicationFolder {
    /// The source, and then the files that override its fields.
    fn with_overrides(&self, overrides: &Overrides) -> Vec<SourceFields> {
        let mut sources = Vec::from_iter(self.source.clone());
        if let Some(files) = overrides.get(&self.folder) {
            for name in [EVERY_APPLICATION, &self.application] {
                if let Some(file) = files.get(name) {
                    sources.push(file.clone());
                }
            }
        }
        sources
    }
}

/// Each of `sources` overrides the fields of those before it.
fn combined(sources: &[SourceFields]) -> BuiltValue {
    let mut fields = BuiltValue::Null;
    for source in sources {
        fields = overlaid(&fields, &source.fields);
    }
    fields
}

fn folder_of(
    tree: &FileTree<'_, '_>,
    object: &DeployerObject,
    application: &Application<'_>,
    source: &BuiltValue,
) -> Option<ApplicationFolder> {
    Some(ApplicationFolder {
        folder: find_folder(tree, object.address.input, stated_path(source)?)?,
        application: application.name.to_owned(),
        is_too_large: object.is_too_large,
        source: Some(SourceFields {
            fields: source.clone(),
            written_at: object.address,
        }),
    })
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
                    is_too_large: false,
                });
            }
        }
    }
    folders
}

pub fn read_overrides(tree: &FileTree<'_, '_>) -> Overrides {
    let mut overrides = Overrides::new();
    for (by, source) in with_ids(&tree.files.sources) {
        if source.chart.is_none()
            && let Some(path) = &source.real_path
            && let Some(application) = overridden_application(path)
            && let Some(document) = documents::first_of_input(tree.files, by)
        {
            let fields = document.value;
            let written_at = Address {
                input: by,
                mark: document.mark,
            };
            let files = overrides.entry(path.with_file_name("")).or_default();
            files.insert(application.to_owned(), SourceFields { fields, written_at });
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

/// There is at least one of `sources`.
fn deployed_folder(
    tree: &FileTree<'_, '_>,
    named: ApplicationFolder,
    sources: &[SourceFields],
) -> DeployedFolder {
    let source = combined(sources);
    let options = source.field("kustomize");
    let own = match tree.kustomization_in(&named.folder) {
        Some(id) => &tree.kustomizations[id].layer.fields,
        None => &BuiltValue::Null,
    };

    // Each field is a layer of its own, so that a message names the last file that states it.
    let mut edits = Vec::new();
    for (option, _) in options.entries() {
        let states_option =
            |source: &&SourceFields| source.fields.field("kustomize").get(option).is_some();
        let written_at = sources
            .iter()
            .rfind(states_option)
            .unwrap_or(&sources[0])
            .written_at;
        if let Some(fields) = argo_edits::as_kustomization(option, options, own, written_at.input) {
            edits.push(Layer::new(fields, written_at));
        }
    }
    DeployedFolder {
        folder: named.folder,
        is_too_large: named.is_too_large,
        named_at: sources[0].written_at,
        edits,
        edit_images: argo_edits::edit_images,
        is_recursive: is_recursive(&source),
        last_steps: Vec::new(),
    }
}
