//! The fields by which a pod names other objects. kustomize repairs them when it renames those objects.

use super::built_resource::BuiltResource;
use super::doubt::{Doubt, DoubtCause};
use super::steps::Configurations;
use super::value::PathSegment;

/// The fields of a pod spec that name another object, either by themselves or by their `name`.
const REFERENCES: [&str; 13] = [
    "claimName",
    "configMap",
    "configMapKeyRef",
    "configMapRef",
    "imagePullSecrets",
    "nodePublishSecretRef",
    "priorityClassName",
    "secret",
    "secretKeyRef",
    "secretName",
    "secretRef",
    "serviceAccountName",
    "serviceName",
];

/// How many segments a path may go on after such a field, as in `configMap.items[0].key`.
const MAX_DEPTH_IN_REFERENCE: usize = 3;

/// The parts of a workload that can hold a reference.
const HOLDERS: [&str; 11] = [
    "containers",
    "csi",
    "env",
    "envFrom",
    "initContainers",
    "projected",
    "sources",
    "spec",
    "template",
    "valueFrom",
    "volumes",
];

/// The references, and the fields within one, that name no ConfigMap and no Secret.
const NOT_CONFIG: [&str; 6] = [
    "claimName",
    "defaultMode",
    "optional",
    "priorityClassName",
    "serviceAccountName",
    "serviceName",
];

/// Whether the value at `path` may decide which ConfigMaps and Secrets a pod uses.
pub fn may_name_config(path: &[PathSegment]) -> bool {
    let mut names = path.iter().map(PathSegment::name);
    let Some(last) = names.rfind(|name| !name.is_empty()) else {
        return true;
    };
    HOLDERS.contains(&last) || (is_in_reference(path) && !NOT_CONFIG.contains(&last))
}

/// If a build renames anything, this makes every reference by name unknown. podstamp does not repair them.
pub fn doubt_if_renamed(resources: &mut [BuiltResource], configurations: &Configurations) {
    let Some(renaming) = resources.iter().find_map(renaming_of) else {
        return;
    };
    let doubt = Doubt::new(DoubtCause::Renamed, renaming.by);
    for resource in resources {
        let mut configured = Vec::new();
        for spec in configurations.section("nameReference") {
            configured.extend(spec.paths_in(resource));
        }
        let may_have_pods = resource.store().is_none();
        resource.doubt_texts(doubt, |path, _| {
            let is_configured = configured.iter().any(|configured| configured == path);
            is_configured || (may_have_pods && is_referenced_name(path))
        });
    }
}

/// The generator or the step that gives `resource` a name which references must follow.
fn renaming_of(resource: &BuiltResource) -> Option<Doubt> {
    if resource.kind() == "Namespace" {
        return None;
    }
    let name = PathSegment::path(&["metadata", "name"]);
    let first_rename = || resource.changed_by(|path| path == name).next();
    resource.generator.or_else(first_rename)
}

fn is_referenced_name(path: &[PathSegment]) -> bool {
    let last = path.last().map_or("", PathSegment::name);
    (last == "name" || last.ends_with("Name")) && is_in_reference(path)
}

fn is_in_reference(path: &[PathSegment]) -> bool {
    let mut last_segments = path.iter().rev().take(MAX_DEPTH_IN_REFERENCE + 1);
    last_segments.any(|segment| REFERENCES.contains(&segment.name()))
}
