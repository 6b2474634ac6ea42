//! The objects that hold a pod's configuration, and which of them a pod spec uses.

use std::collections::{BTreeMap, BTreeSet};

use super::metadata_path::{MetadataPath, containers};
use super::resource::Resource;
use crate::yaml::Node;

/// The order is that of the stored checksums.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Store {
    ConfigMap,
    Secret,
    SealedSecret,
    ExternalSecret,
}

impl Store {
    /// The kinds from which a controller makes a Secret.
    pub const STAND_INS: [Self; 2] = [Self::SealedSecret, Self::ExternalSecret];

    pub fn of(group: &str, kind: &str) -> Option<Self> {
        match (group, kind) {
            ("", "ConfigMap") => Some(Self::ConfigMap),
            ("", "Secret") => Some(Self::Secret),
            ("bitnami.com", "SealedSecret") => Some(Self::SealedSecret),
            ("external-secrets.io", "ExternalSecret") => Some(Self::ExternalSecret),
            _ => None,
        }
    }

    pub fn kind(self) -> &'static str {
        match self {
            Self::ConfigMap => "ConfigMap",
            Self::Secret => "Secret",
            Self::SealedSecret => "SealedSecret",
            Self::ExternalSecret => "ExternalSecret",
        }
    }

    pub fn is_stand_in(self) -> bool {
        Self::STAND_INS.contains(&self)
    }

    /// The kind by which a pod refers to it.
    pub fn produces(self) -> Self {
        if self.is_stand_in() {
            Self::Secret
        } else {
            self
        }
    }

    /// The name by which a pod refers to `resource`, which is of this kind.
    pub fn produced_name<'d>(self, resource: &Resource<'d>) -> Option<&'d str> {
        match resource
            .node
            .find(&["spec", "target"])
            .filter(|_| self == Self::ExternalSecret)
        {
            Some(target) if target.find_text(&["creationPolicy"]) == Some("None") => None,
            Some(target) if target.find(&["manifest"]).is_some() => None,
            target => target
                .and_then(|target| target.find_text(&["name"]))
                .or_else(|| resource.name()),
        }
    }
}

/// How a pod uses one ConfigMap or Secret.
#[derive(Clone, Debug, Default)]
pub struct Use<'d> {
    pub reads_all: bool,
    pub keys: BTreeSet<&'d str>,
    /// The pod itself reads it. Otherwise only a volume's driver does.
    pub is_direct: bool,
}

/// ConfigMaps first, and each kind by name.
pub type ConfigReferences<'d> = BTreeMap<(Store, &'d str), Use<'d>>;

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

pub fn uses_of<'d>(pod: &MetadataPath<'d>) -> ConfigReferences<'d> {
    let (mut uses, holders) = (ConfigReferences::new(), pod.config_holders());
    let volumes = || {
        holders
            .iter()
            .flat_map(|holder| holder.find_items(&["volumes"]))
    };
    let names = pod
        .config_map_names()
        .map(|name| (Store::ConfigMap, name))
        .chain(pod.secret_names().map(|name| (Store::Secret, name)));
    uses.extend(names.map(|object| {
        (
            object,
            Use {
                reads_all: true,
                is_direct: true,
                ..Use::default()
            },
        )
    }));
    // Every kind of reference names its keys in `key` or in `items`, or else means all of them.
    let mut refer = |store, reference: Option<Node<'d>>, name_key| {
        let Some((reference, name)) =
            reference.and_then(|node| Some((node, node.find_text(&[name_key])?)))
        else {
            return;
        };
        let holders = reference.find_items(&["items"]).chain([reference]);
        let keys: Vec<_> = holders
            .filter_map(|holder| holder.find_text(&["key"]))
            .collect();
        let entry = uses.entry((store, name)).or_default();
        entry.reads_all |= keys.is_empty();
        entry.keys.extend(keys);
        entry.is_direct = true;
    };
    for volume in volumes() {
        refer(Store::ConfigMap, volume.find(&["configMap"]), "name");
        refer(Store::Secret, volume.find(&["secret"]), "secretName");
        for source in volume.find_items(&["projected", "sources"]) {
            refer(Store::ConfigMap, source.find(&["configMap"]), "name");
            refer(Store::Secret, source.find(&["secret"]), "name");
        }
    }
    for container in holders
        .iter()
        .flat_map(|&holder| containers(holder).chain([holder]))
    {
        for source in container.find_items(&["envFrom"]) {
            refer(Store::ConfigMap, source.find(&["configMapRef"]), "name");
            refer(Store::Secret, source.find(&["secretRef"]), "name");
        }
        for source in container
            .find_items(&["env"])
            .filter_map(|variable| variable.find(&["valueFrom"]))
        {
            refer(Store::ConfigMap, source.find(&["configMapKeyRef"]), "name");
            refer(Store::Secret, source.find(&["secretKeyRef"]), "name");
        }
    }
    for volume in volumes() {
        for name in DRIVER_SECRETS
            .iter()
            .filter_map(|path| volume.find_text(path))
        {
            uses.entry((Store::Secret, name)).or_default().reads_all = true;
        }
    }
    uses
}
