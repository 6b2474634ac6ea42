//! The places to which a built-in transformer writes, such as `spec/template/metadata/labels`.

use std::sync::Arc;

use super::built_resource::BuiltResource;
use super::value::{BuiltValue, PathSegment};
use crate::k8s::group_of;

#[derive(Clone, PartialEq)]
pub struct FieldSpec {
    /// Each is empty if any will do.
    group: Arc<str>,
    kind: Arc<str>,
    path: Vec<PathSegment>,
    pub creates: bool,
}

/// The group, the kind, and the path of the `spec` that holds a pod template, for the kinds that kustomize knows.
const TEMPLATES: [(&str, &str, &str); 7] = [
    ("", "ReplicationController", "spec"),
    ("", "Deployment", "spec"),
    ("", "ReplicaSet", "spec"),
    ("", "DaemonSet", "spec"),
    ("apps", "StatefulSet", "spec"),
    ("batch", "Job", "spec"),
    ("batch", "CronJob", "spec/jobTemplate/spec"),
];

/// Splits at each `separator` that is neither escaped nor within brackets.
pub fn split_path(path: &str, separator: char) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for part in path.split(separator).filter(|part| !part.is_empty()) {
        match parts.last_mut() {
            Some(last) if last.ends_with('\\') || last.starts_with('[') && !last.ends_with(']') => {
                *last = format!("{}{separator}{part}", last.trim_end_matches('\\'));
            }
            _ => parts.push(part.to_owned()),
        }
    }
    parts
}

impl FieldSpec {
    pub fn new(group: &str, kind: &str, path: &str, creates: bool) -> Self {
        let path = split_path(path, '/')
            .iter()
            .map(|part| part.trim_end_matches("[]").into())
            .collect();
        Self {
            group: group.into(),
            kind: kind.into(),
            path,
            creates,
        }
    }

    pub fn all_in(list: &BuiltValue) -> impl Iterator<Item = Self> {
        list.items().iter().filter_map(|spec| {
            let text = |name| spec.text(name).unwrap_or_default();
            Some(Self::new(
                text("group"),
                text("kind"),
                spec.text("path")?,
                spec.field("create").is_true(),
            ))
        })
    }

    /// The same place in every resource.
    pub fn everywhere(path: &str) -> Self {
        Self::new("", "", path, true)
    }

    /// The maps named `map`, such as `labels`, in the templates of the kinds that kustomize knows.
    pub fn of_templates(map: &str) -> impl Iterator<Item = Self> {
        // Only its labels are limited to the group `apps`.
        let group = move |group| {
            if map == "annotations" && group == "apps" {
                ""
            } else {
                group
            }
        };
        let pods = TEMPLATES.map(|(of, kind, spec)| {
            Self::new(
                group(of),
                kind,
                &format!("{spec}/template/metadata/{map}"),
                true,
            )
        });
        pods.into_iter().chain([Self::new(
            "batch",
            "CronJob",
            &format!("spec/jobTemplate/metadata/{map}"),
            true,
        )])
    }

    pub fn of_selectors() -> [Self; TEMPLATES.len()] {
        TEMPLATES.map(|(group, kind, spec)| {
            let map = if kind == "ReplicationController" {
                "selector"
            } else {
                "selector/matchLabels"
            };
            Self::new(group, kind, &format!("{spec}/{map}"), group != "batch")
        })
    }

    pub fn is_in_a_map_of_keys(&self) -> bool {
        self.path
            .iter()
            .any(|key| ["labels", "annotations"].contains(&key.name()))
    }

    /// The places in `member` that it writes to.
    pub fn places(&self, member: &BuiltResource) -> Vec<Vec<PathSegment>> {
        let mut places = self.possible_places(member);
        places.retain(|place| self.creates || member.body.at(place).is_some());
        places
    }

    /// The path passes through lists without saying so.
    pub fn possible_places(&self, member: &BuiltResource) -> Vec<Vec<PathSegment>> {
        let fits = |wanted: &str, actual| wanted.is_empty() || wanted == actual;
        let is_meant =
            fits(&self.kind, member.kind()) && fits(&self.group, group_of(member.api_version()));
        let mut places = Vec::from_iter(is_meant.then(Vec::new));
        for key in &self.path {
            let below = |place: Vec<PathSegment>| match member.body.at(&place) {
                Some(BuiltValue::List(items)) => (0..items.len())
                    .map(|at| [&place[..], &[PathSegment::Index(at), key.clone()]].concat())
                    .collect(),
                _ => vec![[&place[..], std::slice::from_ref(key)].concat()],
            };
            places = places.into_iter().flat_map(below).collect();
        }
        places
    }
}
