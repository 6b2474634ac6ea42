//! Which ConfigMaps and Secrets a pod uses, and which of their keys.

use std::collections::{BTreeMap, BTreeSet};

use super::metadata_path::{MetadataPath, containers};
use super::stores::ConfigKind;
use crate::yaml::Node;

/// What a pod uses, by kind and name. ConfigMaps come first.
pub type ConfigReferences<'d> = BTreeMap<(ConfigKind, &'d str), ConfigUsage<'d>>;

/// How a pod uses one ConfigMap or Secret.
#[derive(Clone, Debug, Default)]
pub struct ConfigUsage<'d> {
    pub reads_all: bool,
    pub keys: BTreeSet<&'d str>,
    /// The pod itself reads it. Otherwise only a volume's driver does.
    pub is_direct: bool,
}

/// Where the other volume types name the Secret that their driver reads.
const DRIVER_SECRETS: [&[&str]; 9] = [
    &["azureFile", "secretName"],
    &["cephfs", "secretRef", "name"],
    &["cinder", "secretRef", "name"],
    &["csi", "nodePublishSecretRef", "name"],
    &["flexVolume", "secretRef", "name"],
    &["iscsi", "secretRef", "name"],
    &["rbd", "secretRef", "name"],
    &["scaleIO", "secretRef", "name"],
    &["storageos", "secretRef", "name"],
];

pub fn config_references<'d>(pod: &MetadataPath<'d>) -> ConfigReferences<'d> {
    let mut finder = ReferenceFinder::default();
    if let Some(spec) = pod.pod_spec() {
        finder.add_spec(spec);
    }
    if let Some(paths) = pod.config_paths() {
        for path in paths.specs {
            for spec in pod.relative_nodes(path) {
                finder.add_spec(spec);
            }
        }
        for path in paths.config_maps {
            finder.add_names(ConfigKind::ConfigMap, pod.relative_nodes(path));
        }
        for path in paths.secrets {
            finder.add_names(ConfigKind::Secret, pod.relative_nodes(path));
        }
    }
    finder.found
}

#[derive(Default)]
struct ReferenceFinder<'d> {
    found: ConfigReferences<'d>,
}

impl<'d> ReferenceFinder<'d> {
    /// An operator's `spec` may mix the fields of a pod spec and of a container.
    fn add_spec(&mut self, spec: Node<'d>) {
        for volume in spec.find_items(&["volumes"]) {
            self.add_volume(volume);
        }
        for container in containers(spec) {
            self.add_container(container);
        }
        self.add_container(spec);
    }

    fn add_volume(&mut self, volume: Node<'d>) {
        self.add_reference(ConfigKind::ConfigMap, volume.find(&["configMap"]), "name");
        self.add_reference(ConfigKind::Secret, volume.find(&["secret"]), "secretName");
        for source in volume.find_items(&["projected", "sources"]) {
            self.add_reference(ConfigKind::ConfigMap, source.find(&["configMap"]), "name");
            self.add_reference(ConfigKind::Secret, source.find(&["secret"]), "name");
        }
        for path in DRIVER_SECRETS {
            if let Some(name) = volume.find_text(path) {
                self.usage(ConfigKind::Secret, name).reads_all = true;
            }
        }
    }

    fn add_container(&mut self, container: Node<'d>) {
        for source in container.find_items(&["envFrom"]) {
            self.add_reference(
                ConfigKind::ConfigMap,
                source.find(&["configMapRef"]),
                "name",
            );
            self.add_reference(ConfigKind::Secret, source.find(&["secretRef"]), "name");
        }
        for variable in container.find_items(&["env"]) {
            if let Some(source) = variable.find(&["valueFrom"]) {
                self.add_reference(
                    ConfigKind::ConfigMap,
                    source.find(&["configMapKeyRef"]),
                    "name",
                );
                self.add_reference(ConfigKind::Secret, source.find(&["secretKeyRef"]), "name");
            }
        }
    }

    /// A reference names its keys in `key` or in `items`. If it names none, it means all of them.
    fn add_reference(&mut self, store: ConfigKind, reference: Option<Node<'d>>, name_key: &str) {
        let Some(reference) = reference else {
            return;
        };
        let Some(name) = reference.find_text(&[name_key]) else {
            return;
        };
        let items = reference.find_items(&["items"]).chain([reference]);
        let keys: Vec<_> = items.filter_map(|item| item.find_text(&["key"])).collect();
        let usage = self.usage(store, name);
        usage.is_direct = true;
        usage.reads_all |= keys.is_empty();
        usage.keys.extend(keys);
    }

    /// Adds objects that a kind lists by name alone, such as Prometheus's `secrets`.
    fn add_names(&mut self, store: ConfigKind, names: Vec<Node<'d>>) {
        for name in names {
            if let Some(name) = name.find_text(&[]) {
                let usage = self.usage(store, name);
                usage.is_direct = true;
                usage.reads_all = true;
            }
        }
    }

    fn usage(&mut self, store: ConfigKind, name: &'d str) -> &mut ConfigUsage<'d> {
        self.found.entry((store, name)).or_default()
    }
}
