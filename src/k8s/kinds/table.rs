//! The built-in kinds. `metadata_path/syntax.rs` explains the paths.

use super::row::{Mirror, Row, row};
use crate::k8s::field::Field::{self, Annotations, Labels};
use crate::k8s::keys;
use crate::k8s::metadata_path::ConfigPaths;
use crate::k8s::update::Update::*;

const fn specs(specs: &'static [&'static str]) -> ConfigPaths {
    ConfigPaths {
        specs,
        config_maps: &[],
        secrets: &[],
    }
}

const TEMPLATE: &[&str] = &["spec.template.metadata"];
const ELASTIC: &[&str] = &["spec.podTemplate?.metadata"];
const POD_METADATA: &[&str] = &["spec.podMetadata"];

const ARGO_CONFIG: &ConfigPaths = &specs(&[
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
const SPARK_CONFIG: &ConfigPaths = &ConfigPaths {
    specs: &["", "^", "sidecars[]", "template.spec"],
    config_maps: &["configMaps[].name", "^sparkConfigMap", "^hadoopConfigMap"],
    secrets: &["secrets[].name", "envSecretKeyRefs.*.name"],
};
const PROMETHEUS_CONFIG: &ConfigPaths = &ConfigPaths {
    specs: &["^"],
    config_maps: &["^configMaps[]"],
    secrets: &[
        "^secrets[]",
        "^thanos.objectStorageConfig.name",
        "^thanos.tracingConfig.name",
    ],
};
const THANOS_RULER_CONFIG: &ConfigPaths = &ConfigPaths {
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
const CONNECT_CONFIG: &ConfigPaths = &specs(&[
    "^",
    "^^connectContainer",
    "^^bridgeContainer",
    "^^initContainer",
    "^^^externalConfiguration",
]);
const VICTORIA_CONFIG: &ConfigPaths = &ConfigPaths {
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
const STRIMZI_CONFIG: &ConfigPaths = &specs(&["^^*"]);

const APP_LABELS: (Field, &[&str]) = (
    Labels,
    &[
        "app.kubernetes.io/instance",
        "app.kubernetes.io/managed-by",
        "app.kubernetes.io/name",
    ],
);
const APP_VERSION: (Field, &[&str]) = (Labels, &["app.kubernetes.io/version"]);
const DEFAULT_CONTAINER: (Field, &[&str]) = (Annotations, &[keys::DEFAULT_CONTAINER]);
const STRIMZI_DOMAINS: &[&str] = &["app.kubernetes.io/", "strimzi.io/"];
const STRIMZI_KEYS: &[(Field, &[&str])] =
    &[(Labels, STRIMZI_DOMAINS), (Annotations, STRIMZI_DOMAINS)];

#[rustfmt::skip]
pub const TABLE: &[Row] = &[
    row(&[""], &["Pod"], InPlace, &["metadata"]),
    row(&[""], &["PodTemplate"], Deferred, &["template.metadata"]),
    row(&[""], &["ReplicationController"], Deferred, TEMPLATE),
    row(&["apps", "extensions"], &["Deployment", "StatefulSet", "DaemonSet"], RollsUnlessPaused, TEMPLATE),
    row(&["apps", "extensions"], &["ReplicaSet"], Deferred, TEMPLATE),
    row(&["batch"], &["Job"], RefusedOnceStarted, TEMPLATE),
    row(&["batch"], &["CronJob"], Deferred, &["spec.jobTemplate.spec.template.metadata"])
        .with_mirrors(Mirror::OfWorkload, &["spec.jobTemplate.metadata"]),
    row(&["argoproj.io"], &["Rollout"], Operator, TEMPLATE),
    row(&["argoproj.io"], &["Workflow", "WorkflowTemplate", "ClusterWorkflowTemplate"], Operator, POD_METADATA)
        .with_config(ARGO_CONFIG).with_mirrors(Mirror::OfPods, &[
            "spec.templateDefaults.metadata",
            "spec.templates[].metadata",
            "spec.templates[].steps[][].inline.metadata",
            "spec.templates[].dag.tasks[].inline.metadata",
        ]),
    row(&["argoproj.io"], &["CronWorkflow"], Operator, &["spec.workflowSpec.podMetadata"])
        .with_config(ARGO_CONFIG).with_mirrors(Mirror::OfPods, &[
            "spec.workflowSpec.templateDefaults.metadata",
            "spec.workflowSpec.templates[].metadata",
            "spec.workflowSpec.templates[].steps[][].inline.metadata",
            "spec.workflowSpec.templates[].dag.tasks[].inline.metadata",
        ]),
    row(&["serving.knative.dev"], &["Service", "Configuration"], RefusedIfNamed, TEMPLATE),
    row(&["apps.openshift.io", ""], &["DeploymentConfig"], Operator, TEMPLATE),
    row(&["apps.kruise.io"], &["CloneSet", "StatefulSet", "DaemonSet", "BroadcastJob"], Operator, TEMPLATE),
    row(&["apps.kruise.io"], &["AdvancedCronJob"], Refused, &[
        "spec.template.jobTemplate.spec.template.metadata",
        "spec.template.broadcastJobTemplate.spec.template.metadata",
    ]),
    row(&["keda.sh"], &["ScaledJob"], Operator, &["spec.jobTargetRef.template.metadata"]),
    row(&["jobset.x-k8s.io"], &["JobSet"], RefusedUnlessSuspended, &["spec.replicatedJobs[].template.spec.template.metadata"]),
    row(&["leaderworkerset.x-k8s.io"], &["LeaderWorkerSet"], Operator, &[
        "spec.leaderWorkerTemplate.workerTemplate.metadata",
        "spec.leaderWorkerTemplate.leaderTemplate.metadata",
    ]),
    row(&["kubeflow.org"], &["PyTorchJob"], Operator, &["spec.pytorchReplicaSpecs.*.template.metadata"]),
    row(&["kubeflow.org"], &["TFJob"], Operator, &["spec.tfReplicaSpecs.*.template.metadata"]),
    row(&["kubeflow.org"], &["MPIJob"], Operator, &["spec.mpiReplicaSpecs.*.template.metadata"]),
    row(&["ray.io"], &["RayCluster"], Operator, &[
        "spec.headGroupSpec.template.metadata",
        "spec.workerGroupSpecs[].template.metadata",
    ]),
    row(&["ray.io"], &["RayJob"], Operator, &[
        "spec.rayClusterSpec.headGroupSpec.template.metadata",
        "spec.rayClusterSpec.workerGroupSpecs[].template.metadata",
        "spec.submitterPodTemplate.metadata",
    ]),
    row(&["ray.io"], &["RayService"], Operator, &[
        "spec.rayClusterConfig.headGroupSpec.template.metadata",
        "spec.rayClusterConfig.workerGroupSpecs[].template.metadata",
    ]),
    row(&["ray.io"], &["RayCronJob"], Operator, &[
        "spec.jobTemplate.rayClusterSpec.headGroupSpec.template.metadata",
        "spec.jobTemplate.rayClusterSpec.workerGroupSpecs[].template.metadata",
        "spec.jobTemplate.submitterPodTemplate.metadata",
    ]),
    row(&["sparkoperator.k8s.io"], &["SparkApplication"], Operator, &["spec.driver", "spec.executor"])
        .with_config(SPARK_CONFIG),
    row(&["sparkoperator.k8s.io"], &["ScheduledSparkApplication"], Operator, &["spec.template.driver", "spec.template.executor"])
        .with_config(SPARK_CONFIG),
    row(&["flink.apache.org"], &["FlinkDeployment"], Operator, &[
        "spec.podTemplate?.metadata",
        "spec.jobManager.podTemplate.metadata",
        "spec.taskManager.podTemplate.metadata",
    ]),
    row(&["batch.volcano.sh"], &["Job"], Refused, &["spec.tasks[].template.metadata"]),
    row(&["batch.volcano.sh"], &["CronJob"], Operator, &["spec.jobTemplate.spec.tasks[].template.metadata"]),
    row(&["monitoring.coreos.com"], &["Prometheus"], Operator, POD_METADATA)
        .with_config(PROMETHEUS_CONFIG).reserves(&[APP_LABELS, DEFAULT_CONTAINER, (Labels, &[
            "prometheus",
            "operator.prometheus.io/name",
            "operator.prometheus.io/shard",
        ])]),
    row(&["monitoring.coreos.com"], &["PrometheusAgent"], Operator, POD_METADATA)
        .with_config(PROMETHEUS_CONFIG).reserves(&[APP_LABELS, DEFAULT_CONTAINER, (Labels, &[
            "operator.prometheus.io/name",
            "operator.prometheus.io/shard",
        ])]),
    row(&["monitoring.coreos.com"], &["Alertmanager"], Operator, POD_METADATA)
        .with_config(PROMETHEUS_CONFIG).reserves(&[APP_LABELS, DEFAULT_CONTAINER, (Labels, &["alertmanager"])]),
    row(&["monitoring.coreos.com"], &["ThanosRuler"], Operator, POD_METADATA)
        .with_config(THANOS_RULER_CONFIG).reserves(&[APP_LABELS, APP_VERSION, DEFAULT_CONTAINER, (Labels, &["thanos-ruler"])]),
    row(&["kafka.strimzi.io"], &["Kafka"], Operator, &[
        "spec.kafka.template?.pod?.metadata",
        "spec.entityOperator.template?.pod?.metadata",
        "spec.cruiseControl.template?.pod?.metadata",
        "spec.kafkaExporter.template?.pod?.metadata",
        "spec.zookeeper.template?.pod?.metadata",
        "spec.jmxTrans.template?.pod?.metadata",
    ]).with_config(STRIMZI_CONFIG).reserves(STRIMZI_KEYS),
    // A pool's `pod` replaces the Kafka's whole, with its affinity and tolerations, so it is never created.
    row(&["kafka.strimzi.io"], &["KafkaNodePool"], Operator, &["spec.template.pod.metadata"])
        .with_config(STRIMZI_CONFIG).reserves(STRIMZI_KEYS),
    row(&["kafka.strimzi.io"], &["KafkaConnect", "KafkaMirrorMaker2", "KafkaBridge"], Operator, &[
        "spec.template?.pod?.metadata",
    ]).with_config(CONNECT_CONFIG).reserves(STRIMZI_KEYS),
    row(&["elasticsearch.k8s.elastic.co"], &["Elasticsearch"], Operator, &["spec.nodeSets[].podTemplate?.metadata"]),
    row(&["kibana.k8s.elastic.co"], &["Kibana"], Operator, ELASTIC),
    row(&["postgresql.cnpg.io"], &["Cluster"], Operator, &["spec.inheritedMetadata"]),
    row(&["postgresql.cnpg.io"], &["Pooler"], Operator, TEMPLATE).has_default_pods(),
    row(&["agones.dev"], &["GameServer"], Operator, TEMPLATE),
    row(&["agones.dev"], &["Fleet"], Operator, &["spec.template.spec.template.metadata"]),
    row(&["agones.dev"], &["GameServerSet"], Refused, &["spec.template.spec.template.metadata"]),
    row(&["kubevirt.io"], &["VirtualMachine"], Operator, TEMPLATE),
    row(&["opentelemetry.io"], &["OpenTelemetryCollector"], Operator, &["spec.podAnnotations"])
        .with_config(&ConfigPaths { specs: &["", "additionalContainers[]"], config_maps: &["configmaps[].name"], secrets: &[] }),
    row(&["operator.victoriametrics.com"], &["VMAgent", "VMAlert", "VMAlertmanager", "VMSingle", "VMAuth", "VLSingle"], Operator, POD_METADATA)
        .with_config(VICTORIA_CONFIG),
    row(&["operator.victoriametrics.com"], &["VMCluster"], Operator, &[
        "spec.vminsert.podMetadata",
        "spec.vmselect.podMetadata",
        "spec.vmstorage.podMetadata",
    ]).with_config(VICTORIA_CONFIG),
    row(&["apm.k8s.elastic.co"], &["ApmServer"], Operator, ELASTIC),
    row(&["logstash.k8s.elastic.co"], &["Logstash"], Operator, ELASTIC),
    row(&["enterprisesearch.k8s.elastic.co"], &["EnterpriseSearch"], Operator, ELASTIC),
    row(&["beat.k8s.elastic.co"], &["Beat"], Operator, &[
        "spec.daemonSet.podTemplate?.metadata",
        "spec.deployment.podTemplate?.metadata",
    ]),
    row(&["agent.k8s.elastic.co"], &["Agent"], Operator, &[
        "spec.daemonSet.podTemplate?.metadata",
        "spec.deployment.podTemplate?.metadata",
        "spec.statefulSet.podTemplate?.metadata",
    ]),
    row(&["serving.kserve.io"], &["InferenceService"], Operator, &["spec.predictor", "spec.transformer", "spec.explainer"])
        .with_config(&specs(&["", "*"])),
    row(&["kubeflow.org"], &["XGBoostJob"], Operator, &["spec.xgbReplicaSpecs.*.template.metadata"]),
    row(&["kubeflow.org"], &["PaddleJob"], Operator, &["spec.paddleReplicaSpecs.*.template.metadata"]),
    row(&["kubeflow.org"], &["JAXJob"], Operator, &["spec.jaxReplicaSpecs.*.template.metadata"]),
    row(&["apps.kruise.io"], &["UnitedDeployment"], Operator, &[
        "spec.template.statefulSetTemplate.spec.template.metadata",
        "spec.template.advancedStatefulSetTemplate.spec.template.metadata",
        "spec.template.cloneSetTemplate.spec.template.metadata",
        "spec.template.deploymentTemplate.spec.template.metadata",
    ]),
    row(&["argoproj.io"], &["Experiment"], Operator, &["spec.templates[].template.metadata"]),
    row(&["actions.github.com"], &["AutoscalingRunnerSet"], Operator, &[
        "spec.template.metadata",
        "spec.listenerTemplate.metadata",
    ]),
    row(&["grafana.integreatly.org"], &["Grafana"], Operator, &["spec.deployment.spec.template.metadata"])
        .has_default_pods(),
    row(&["rabbitmq.com"], &["RabbitmqCluster"], Operator, &["spec.override.statefulSet.spec.template.metadata"])
        .has_default_pods().keeps_annotations(),
    row(&["acid.zalan.do"], &["postgresql"], InPlace, &["spec.podAnnotations"]),
    row(&["postgres-operator.crunchydata.com"], &["PostgresCluster"], Operator, &["spec.instances[].metadata", "spec.proxy.pgBouncer.metadata"])
        .with_config(&ConfigPaths {
            specs: &["^"],
            config_maps: &["^^^config.files[].configMap.name"],
            secrets: &["^^^config.files[].secret.name"],
        }),
    row(&["k8s.mariadb.com"], &["MariaDB", "MaxScale"], Operator, POD_METADATA)
        .with_config(&specs(&["^", "^sidecarContainers[]"])),
    row(&["k8s.keycloak.org"], &["Keycloak"], Operator, &["spec.unsupported.podTemplate.metadata"])
        .has_default_pods(),
    row(&["argoproj.io"], &["Sensor", "EventSource"], Operator, TEMPLATE)
        .has_default_pods().with_config(&specs(&["^", "^container"])),
    // The two exclude each other, so neither is created.
    row(&["gateway.envoyproxy.io"], &["EnvoyProxy"], Operator, &[
        "spec.provider.kubernetes.envoyDeployment.pod?",
        "spec.provider.kubernetes.envoyDaemonSet.pod?",
    ]).has_default_pods().with_config(&specs(&["", "^", "^container"])),
    row(&["clickhouse.altinity.com"], &["ClickHouseInstallation"], Operator, &["spec.templates.podTemplates[].metadata"])
        .has_default_pods(),
    row(&["actions.summerwind.dev"], &["RunnerDeployment"], Operator, TEMPLATE),
];
