//! The places to which a built-in transformer writes, such as `spec/template/metadata/labels`.

use std::collections::HashMap;
use std::sync::Arc;

use crate::k8s::Field;
use crate::repository::kustomize::built_resource::BuiltResource;
use crate::repository::kustomize::value::{
    BuiltValue, MAX_DEPTH, PathSegment, ValuePath, child_path,
};

#[derive(Clone, PartialEq)]
pub struct FieldSpec {
    /// It is empty if any group will do.
    group: Arc<str>,
    /// It is empty if any kind will do.
    kind: Arc<str>,
    path: ValuePath,
    /// Whether the field is written even if the resource lacks it.
    pub creates: bool,
}

/// What the files in `configurations` add, by section. It also holds in every kustomization above.
#[derive(Clone, Default)]
pub struct Configurations(HashMap<String, Vec<FieldSpec>>);

/// The group, the kind, and the path of the `spec` that holds a pod template, for the kinds that kustomize knows.
const POD_TEMPLATES: [(&str, &str, &str); 7] = [
    ("", "ReplicationController", "spec"),
    ("", "Deployment", "spec"),
    ("", "ReplicaSet", "spec"),
    ("", "DaemonSet", "spec"),
    ("apps", "StatefulSet", "spec"),
    ("batch", "Job", "spec"),
    ("batch", "CronJob", "spec/jobTemplate/spec"),
];

/// The selectors in the pod spec of a Deployment or a StatefulSet that follow the workload's own.
const SELECTORS_IN_POD_SPEC: [&str; 5] = [
    "affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm",
    "affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution",
    "affinity/podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm",
    "affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution",
    "topologySpreadConstraints",
];

impl FieldSpec {
    /// A field that is created if it is missing.
    fn new(group: &str, kind: &str, path: &str) -> Self {
        let parts = split_path(path, '/');
        let names = parts.iter().map(|part| part.trim_end_matches("[]"));
        Self {
            group: group.into(),
            kind: kind.into(),
            path: names.map(PathSegment::from).collect(),
            creates: true,
        }
    }

    /// Reads a list of maps such as `{kind: Rollout, path: spec/template/metadata/labels, create: true}`.
    pub fn read_list(list: &BuiltValue) -> Vec<Self> {
        let mut specs = Vec::new();
        for item in list.items() {
            let Some(path) = item.text("path") else {
                continue;
            };
            let group = item.text("group").unwrap_or_default();
            let kind = item.text("kind").unwrap_or_default();
            specs.push(Self {
                creates: item.field("create").is_true(),
                ..Self::new(group, kind, path)
            });
        }
        specs
    }

    /// This field of `metadata`, in every resource.
    pub fn in_metadata(name: &str) -> Self {
        Self::new("", "", &format!("metadata/{name}"))
    }

    /// The labels or the annotations in the templates of the kinds that kustomize knows.
    pub fn of_templates(field: Field) -> Vec<Self> {
        let map = field.key();
        let mut specs = Vec::new();
        for (mut group, kind, spec) in POD_TEMPLATES {
            // kustomize annotates a StatefulSet of any group, and labels only that of `apps`.
            if field == Field::Annotations && group == "apps" {
                group = "";
            }
            let path = format!("{spec}/template/metadata/{map}");
            specs.push(Self::new(group, kind, &path));
        }
        let of_jobs = format!("spec/jobTemplate/metadata/{map}");
        specs.push(Self::new("batch", "CronJob", &of_jobs));
        specs
    }

    /// The selectors of the kinds that kustomize knows.
    pub fn of_selectors() -> Vec<Self> {
        let mut specs = Vec::new();
        for (group, kind, spec) in POD_TEMPLATES {
            let path = match kind {
                "ReplicationController" => format!("{spec}/selector"),
                _ => format!("{spec}/selector/matchLabels"),
            };
            specs.push(Self {
                creates: group != "batch",
                ..Self::new(group, kind, &path)
            });
        }
        for kind in ["Deployment", "StatefulSet"] {
            for holder in SELECTORS_IN_POD_SPEC {
                let path = format!("spec/template/spec/{holder}/labelSelector/matchLabels");
                specs.push(Self {
                    creates: false,
                    ..Self::new("apps", kind, &path)
                });
            }
        }
        specs
    }

    pub fn is_in_labels_or_annotations(&self) -> bool {
        let mut names = self.path.iter().map(PathSegment::name);
        names.any(|name| name == "labels" || name == "annotations")
    }

    /// The paths in `resource` that the transformer writes to.
    pub fn paths_in(&self, resource: &BuiltResource) -> Vec<ValuePath> {
        let mut paths = self.possible_paths_in(resource);
        if !self.creates {
            paths.retain(|path| resource.body.at(path).is_some());
        }
        paths
    }

    /// Like `paths_in`, with the missing fields too. `containers/image` means the image of every item of that list.
    pub fn possible_paths_in(&self, resource: &BuiltResource) -> Vec<ValuePath> {
        let fits = |wanted: &str, actual: &str| wanted.is_empty() || wanted == actual;
        if !fits(&self.kind, resource.kind()) || !fits(&self.group, resource.group()) {
            return Vec::new();
        }
        let mut paths = vec![ValuePath::new()];
        for segment in &self.path {
            for mut path in std::mem::take(&mut paths) {
                if let Some(BuiltValue::List(items)) = resource.body.at(&path) {
                    for index in 0..items.len() {
                        let mut in_item = child_path(&path, PathSegment::Index(index));
                        in_item.push(segment.clone());
                        paths.push(in_item);
                    }
                } else {
                    path.push(segment.clone());
                    paths.push(path);
                }
            }
        }
        paths
    }
}

impl Configurations {
    pub fn section(&self, section: &str) -> &[FieldSpec] {
        self.0.get(section).map_or(&[], Vec::as_slice)
    }

    pub fn add(&mut self, section: &str, specs: &[FieldSpec]) {
        let known = self.0.entry(section.to_owned()).or_default();
        let known_before = known.len();
        for spec in specs {
            if !known[..known_before].contains(spec) {
                known.push(spec.clone());
            }
        }
    }

    pub fn include(&mut self, other: &Self) {
        for (section, specs) in &other.0 {
            self.add(section, specs);
        }
    }
}

/// Splits at each `separator` that is neither escaped nor within brackets.
/// No step writes deeper than `MAX_DEPTH`, so a longer path is cut off just beyond that.
pub fn split_path(path: &str, separator: char) -> Vec<String> {
    let is_unfinished =
        |part: &str| part.ends_with('\\') || (part.starts_with('[') && !part.ends_with(']'));
    let mut parts: Vec<String> = Vec::new();
    for piece in path.split(separator).filter(|piece| !piece.is_empty()) {
        match parts.last_mut() {
            Some(last) if is_unfinished(last) => {
                last.truncate(last.trim_end_matches('\\').len());
                last.push(separator);
                last.push_str(piece);
            }
            _ => parts.push(piece.to_owned()),
        }
        if parts.len() > MAX_DEPTH {
            break;
        }
    }
    parts
}
