//! Where the kinds that have no pod spec name their ConfigMaps and Secrets.

use crate::k8s::metadata_path::ConfigPaths;

pub const fn specs(specs: &'static [&'static str]) -> ConfigPaths {
    ConfigPaths {
        specs,
        config_maps: &[],
        secrets: &[],
    }
}

pub const ARGO_CONFIG: &ConfigPaths = &specs(&[
    "^",
    "^templateDefaults",
    "^templateDefaults.*",
    "^templateDefaults.sidecars[]",
    "^templates[]",
    "^templates[].container",
    "^templates[].script",
    "^templates[].containerSet",
    "^templates[].sidecars[]",
    "^templates[].dag.tasks[].inline",
    "^templates[].dag.tasks[].inline.*",
    "^templates[].steps[][].inline",
    "^templates[].steps[][].inline.*",
]);
pub const SPARK_CONFIG: &ConfigPaths = &ConfigPaths {
    specs: &["", "^", "sidecars[]", "template.spec"],
    config_maps: &["configMaps[].name", "^sparkConfigMap", "^hadoopConfigMap"],
    secrets: &["secrets[].name", "envSecretKeyRefs.*.name"],
};
pub const PROMETHEUS_CONFIG: &ConfigPaths = &ConfigPaths {
    specs: &["^"],
    config_maps: &["^configMaps[]"],
    secrets: &[
        "^secrets[]",
        "^thanos.objectStorageConfig.name",
        "^thanos.tracingConfig.name",
    ],
};
pub const THANOS_RULER_CONFIG: &ConfigPaths = &ConfigPaths {
    specs: &["^"],
    config_maps: &[],
    secrets: &[
        "^queryConfig.name",
        "^alertmanagersConfig.name",
        "^objectStorageConfig.name",
        "^tracingConfig.name",
        "^alertRelabelConfigs.name",
    ],
};
/// The containers are listed, since `^^*` would also take those of the pod that builds the image.
pub const CONNECT_CONFIG: &ConfigPaths = &specs(&[
    "^",
    "^^connectContainer",
    "^^bridgeContainer",
    "^^initContainer",
    "^^^externalConfiguration",
]);
pub const VICTORIA_CONFIG: &ConfigPaths = &ConfigPaths {
    specs: &["^"],
    config_maps: &[
        "^configMaps[]",
        "^extraEnvs[].valueFrom.configMapKeyRef.name",
        "^extraEnvsFrom[].configMapRef.name",
    ],
    secrets: &[
        "^secrets[]",
        "^extraEnvs[].valueFrom.secretKeyRef.name",
        "^extraEnvsFrom[].secretRef.name",
    ],
};
/// The pod has the volumes, and the containers are its siblings.
pub const STRIMZI_CONFIG: &ConfigPaths = &specs(&["^^*"]);

pub const OPEN_TELEMETRY_CONFIG: &ConfigPaths = &ConfigPaths {
    specs: &["", "additionalContainers[]"],
    config_maps: &["configmaps[].name"],
    secrets: &[],
};
/// Only the instances mount `spec.config.files`.
pub const POSTGRES_INSTANCE_CONFIG: &ConfigPaths = &ConfigPaths {
    specs: &["^"],
    config_maps: &["^^^config.files[].configMap.name"],
    secrets: &["^^^config.files[].secret.name"],
};
pub const MARIADB_CONFIG: &ConfigPaths = &specs(&["^", "^sidecarContainers[]"]);
