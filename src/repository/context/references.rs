//! Finds the paths that a kustomization, a plugin's config, or an object of Flux or Argo CD names.
//!
//! It only decides what is read. What an entry means is for `kustomize/` to say, so a path too many does no harm.

use std::path::{Path, PathBuf};

use memchr::memmem;

use crate::diagnostic::Source;
use crate::files::argument::{KUSTOMIZATION_NAMES, is_kustomization};
use crate::k8s::{self, FoundResource, Resource};
use crate::yaml::{self, Node, Outline};

/// The fields that hold a path or a list of paths, at any depth of a kustomization or a built-in plugin's config.
const PATH_FIELDS: [&str; 8] = [
    "bases",
    "components",
    "configurations",
    "crds",
    "patchesStrategicMerge",
    "path",
    "paths",
    "resources",
];
/// A generator's fields, in which a path may follow `KEY=`.
const DATA_FIELDS: [&str; 3] = ["env", "envs", "files"];
/// The fields that hold the configs of plugins, as paths or as YAML.
const PLUGIN_FIELDS: [&str; 2] = ["generators", "transformers"];
/// No path lies deeper in a kustomization, and aliases could make a deeper search very long.
const MOST_DEPTH: usize = 3;

const FLUX: &str = "kustomize.toolkit.fluxcd.io";
const ARGO_CD: &str = "argoproj.io";

/// Each path is absolute, and may hold links.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Reference {
    /// A file, or a folder with a kustomization.
    Entry(PathBuf),
    /// The same, for the configs of plugins. Paths in those start from `used_in`.
    Plugins { path: PathBuf, used_in: PathBuf },
    /// A folder that Flux or Argo CD deploys, which needs no kustomization.
    DeployedFolder(PathBuf),
}

/// `source` may be any file.
pub fn of(source: &Source) -> Vec<Reference> {
    let mut found = References::default();
    let Some(path) = &source.real_path else {
        return found.0;
    };
    let folder = path.parent().unwrap_or(path);
    if is_kustomization(path) {
        each_document(&source.bytes, |root| found.add_fields(root, folder, 1));
    } else if is_argo_cd_override(path) {
        each_document(&source.bytes, |root| {
            if let Some(edits) = root.get("kustomize") {
                found.add_edits(edits, folder);
            }
        });
    }
    if source.chart.is_none() {
        found.add_deployers(source);
    }
    found.0
}

/// `source` is what an entry of `generators` or `transformers` in the folder `used_in` leads to.
pub fn of_plugins(source: &Source, used_in: &Path) -> Vec<Reference> {
    let mut found = References::default();
    match &source.real_path {
        // The resources of such a kustomization are the configs.
        Some(path) if is_kustomization(path) => {
            for reference in of(source) {
                if let Reference::Entry(path) = reference {
                    let used_in = used_in.to_owned();
                    found.0.push(Reference::Plugins { path, used_in });
                }
            }
        }
        _ => found.add_plugin_configs(&source.bytes, used_in),
    }
    found.0
}

#[derive(Default)]
struct References(Vec<Reference>);

impl References {
    /// kustomize takes the names of its fields in any case.
    fn add_fields(&mut self, map: Node<'_>, folder: &Path, depth: usize) {
        for (key, value) in map.entries() {
            let is_among =
                |fields: &[&str]| fields.iter().any(|field| field.eq_ignore_ascii_case(key));
            for item in items_or_itself(value) {
                if item.is_map() && depth < MOST_DEPTH {
                    self.add_fields(item, folder, depth + 1);
                }
                let Some(text) = item.text() else {
                    continue;
                };
                if is_among(&PATH_FIELDS) {
                    self.add_entry(folder, text);
                } else if is_among(&DATA_FIELDS) {
                    self.add_entry(folder, text.split_once('=').map_or(text, |(_, path)| path));
                } else if is_among(&PLUGIN_FIELDS) && depth == 1 {
                    self.add_plugins(folder, text);
                }
            }
        }
    }

    fn add_entry(&mut self, folder: &Path, entry: &str) {
        if !is_inline(entry) {
            self.0.push(Reference::Entry(joined(folder, entry)));
        }
    }

    fn add_plugins(&mut self, folder: &Path, entry: &str) {
        if is_inline(entry) {
            self.add_plugin_configs(entry.as_bytes(), folder);
        } else {
            self.0.push(Reference::Plugins {
                path: joined(folder, entry),
                used_in: folder.to_owned(),
            });
        }
    }

    /// What the fields of any other plugin mean is not known.
    fn add_plugin_configs(&mut self, text: &[u8], used_in: &Path) {
        each_document(text, |root| {
            for config in resources_in(root) {
                if config.node.find_text(&["apiVersion"]) == Some("builtin") {
                    self.add_fields(config.node, used_in, 2);
                }
            }
        });
    }

    fn add_deployers(&mut self, source: &Source) {
        let mentions = |group: &str| memmem::find(&source.bytes, group.as_bytes()).is_some();
        if !mentions(FLUX) && !mentions(ARGO_CD) {
            return;
        }
        for chunk in yaml::split(&source.bytes) {
            let kind = Outline::of(chunk.bytes).and_then(|outline| outline.word("kind"));
            let may_deploy = kind.is_none_or(|kind| {
                matches!(kind, "Kustomization" | "Application" | "Template")
                    || kind.ends_with("List")
            });
            if may_deploy
                && let Ok(document) = chunk.parse()
                && let Some(root) = document.root()
            {
                for resource in resources_in(root) {
                    self.add_deployer(&resource, source);
                }
            }
        }
    }

    fn add_deployer(&mut self, resource: &Resource<'_>, source: &Source) {
        let Some(spec) = resource.node.get("spec") else {
            return;
        };
        if resource.is(FLUX, "Kustomization") {
            let path = spec.find_text(&["path"]).unwrap_or(".");
            self.add_deployed_folder(source, path, Some(spec));
        } else if resource.is(ARGO_CD, "Application") {
            let single = [
                spec.get("source"),
                spec.find(&["sourceHydrator", "drySource"]),
            ];
            for origin in spec
                .find_items(&["sources"])
                .chain(single.into_iter().flatten())
            {
                if let Some(path) = origin.find_text(&["path"]) {
                    self.add_deployed_folder(source, path, origin.get("kustomize"));
                }
            }
        }
    }

    fn add_deployed_folder(&mut self, source: &Source, path: &str, edits: Option<Node<'_>>) {
        let Some(folder) = deployed_folder(source, path) else {
            return;
        };
        if let Some(edits) = edits {
            self.add_edits(edits, &folder);
        }
        self.0.push(Reference::DeployedFolder(folder));
    }

    /// `edits` is what Flux or Argo CD adds to the kustomization of `folder`.
    fn add_edits(&mut self, edits: Node<'_>, folder: &Path) {
        let components = edits.find_items(&["components"]).filter_map(Node::text);
        let patches = edits
            .find_items(&["patches"])
            .filter_map(|patch| patch.find_text(&["path"]));
        for entry in components.chain(patches) {
            self.add_entry(folder, entry);
        }
    }
}

/// The real folder that `path` names from the root of the repository. Without git, any folder above `source` may be
/// the root, except that of the file system.
fn deployed_folder(source: &Source, path: &str) -> Option<PathBuf> {
    let roots: Vec<&Path> = match &source.work_tree {
        Some(work_tree) => vec![work_tree],
        None => {
            let above = source.real_path.as_ref()?.ancestors().skip(1);
            above.filter(|folder| folder.parent().is_some()).collect()
        }
    };
    for root in roots {
        let Ok(folder) = joined(root, path.trim_start_matches('/')).canonicalize() else {
            continue;
        };
        // A path that is just the root usually means another repository.
        let is_ours = if root.starts_with(&folder) {
            has_kustomization(&folder)
        } else {
            folder.is_dir()
        };
        if is_ours {
            return Some(folder);
        }
    }
    None
}

pub fn has_kustomization(folder: &Path) -> bool {
    KUSTOMIZATION_NAMES
        .iter()
        .any(|name| folder.join(name).exists())
}

/// Whether it is `.argocd-source.yaml` or `.argocd-source-APP.yaml`.
fn is_argo_cd_override(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".argocd-source")
}

/// Some fields take either a path or the YAML itself.
fn is_inline(entry: &str) -> bool {
    entry.contains('\n') || entry.starts_with('{')
}

/// kustomize drops each `..` before it follows links.
fn joined(folder: &Path, entry: &str) -> PathBuf {
    path_clean::clean(folder.join(entry))
}

/// A document that does not parse names nothing.
fn each_document(text: &[u8], mut visit: impl FnMut(Node<'_>)) {
    for chunk in yaml::split(text) {
        if let Ok(document) = chunk.parse()
            && let Some(root) = document.root()
        {
            visit(root);
        }
    }
}

fn resources_in(root: Node<'_>) -> Vec<Resource<'_>> {
    let mut resources = Vec::new();
    for found in k8s::find_resources(root) {
        if let FoundResource::Resource(resource) = found {
            resources.push(resource);
        }
    }
    resources
}

fn items_or_itself(value: Node<'_>) -> Vec<Node<'_>> {
    if value.is_list() {
        value.items().collect()
    } else {
        vec![value]
    }
}
