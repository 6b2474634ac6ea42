//! The built-in kinds. `metadata_path/syntax.rs` explains the paths.

use super::config_paths::*;
use super::inheritance::InheritanceSource::{At, Relative};
use super::inheritance::{Inheritance, OWN_METADATA, annotations_of, both_maps_of, labels_of};
use super::row::{Mirror, OtherPods, Row, row};
use super::state::State::{self, All, Has, IsOneOf, IsTrue, Not, Passes};
use super::state::{
    clickhouse_hosts_use_listed_templates, flink_reads_template_file, rollout_borrows_template,
};
use crate::k8s::field::Field::{self, Annotations, Labels};
use crate::k8s::keys;
use crate::k8s::update::Update::*;

const TEMPLATE: &[&str] = &["spec.template.metadata"];
const ELASTIC: &[&str] = &["spec.podTemplate?.metadata"];
const POD_METADATA: &[&str] = &["spec.podMetadata"];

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

const OPEN_TELEMETRY_KEYS: &[(Field, &[&str])] = &[(
    Labels,
    &[
        "app.kubernetes.io/component",
        "app.kubernetes.io/instance",
        "app.kubernetes.io/managed-by",
        "app.kubernetes.io/part-of",
        "app.kubernetes.io/version",
    ],
)];

const STRIMZI_LABELS: Inheritance =
    labels_of(OWN_METADATA).without(&["app.kubernetes.io/", "kustomize.toolkit.fluxcd.io"]);
const SPARK_INHERITS: &[Inheritance] = &[
    labels_of(OWN_METADATA).without(&["kueue.x-k8s.io/"]),
    both_maps_of(Relative("template.metadata")),
];
const RUNNER_SET_LABELS: Inheritance = labels_of(OWN_METADATA).without(&["app.kubernetes.io/"]);
/// The `labels` of a head or worker group, beside its `template`.
const RAY_INHERITS: &[Inheritance] = &[labels_of(Relative("^^")).overriding()];
const OWN_ANNOTATIONS_WIN: &[Inheritance] = &[
    labels_of(OWN_METADATA),
    annotations_of(OWN_METADATA).overriding(),
];
const MARIADB_INHERITS: &[Inheritance] = &[both_maps_of(At("spec.inheritMetadata"))];

const MARIADB_EXPORTER: &[(&str, State)] =
    &[("spec.metrics", Not(&IsTrue("spec.metrics.enabled")))];
const RAY_MODES_WITH_NO_SUBMITTER: &[&str] = &["HTTPMode", "InteractiveMode", "SidecarMode"];
const RAY_JOB_NEEDS_NO_SUBMITTER: State =
    IsOneOf("spec.submissionMode", RAY_MODES_WITH_NO_SUBMITTER);
const RAY_CRON_JOB_NEEDS_NO_SUBMITTER: State = IsOneOf(
    "spec.jobTemplate.submissionMode",
    RAY_MODES_WITH_NO_SUBMITTER,
);

#[rustfmt::skip]
pub const TABLE: &[Row] = &[
    row(&[""], &["Pod"], InPlace, &["metadata"]),
    row(&[""], &["PodTemplate"], Deferred, &["template.metadata"]),
    row(&[""], &["ReplicationController"], Deferred, TEMPLATE),
    row(&["apps", "extensions"], &["Deployment", "StatefulSet", "DaemonSet"], RollsUnlessPaused, TEMPLATE),
    row(&["apps", "extensions"], &["ReplicaSet"], Deferred, TEMPLATE),
    row(&["batch"], &["Job"], RefusedOnceStarted, TEMPLATE),
    row(&["batch"], &["CronJob"], Deferred, &["spec.jobTemplate.spec.template.metadata"])
        .all_metadata(Mirror::OfWorkload, &["spec.jobTemplate.metadata"]),
    row(&["argoproj.io"], &["Rollout"], Operator, TEMPLATE).podless_if(&Passes(rollout_borrows_template)),
    row(&["argoproj.io"], &["Workflow", "WorkflowTemplate", "ClusterWorkflowTemplate"], Operator, POD_METADATA)
        .with_config(ARGO_CONFIG).all_metadata(Mirror::OfPods, &[
            "spec.templateDefaults.metadata",
            "spec.templates[].metadata",
            "spec.templates[].steps[][].inline.metadata",
            "spec.templates[].dag.tasks[].inline.metadata",
        ]),
    row(&["argoproj.io"], &["CronWorkflow"], Operator, &["spec.workflowSpec.podMetadata"])
        .with_config(ARGO_CONFIG).all_metadata(Mirror::OfPods, &[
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
    ]).podless_if(&Has("spec.template.imageListPullJobTemplate")),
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
    ]).inherits(RAY_INHERITS),
    row(&["ray.io"], &["RayJob"], Operator, &[
        "spec.rayClusterSpec.headGroupSpec.template.metadata",
        "spec.rayClusterSpec.workerGroupSpecs[].template.metadata",
        "spec.submitterPodTemplate.metadata",
    ]).inherits(RAY_INHERITS)
        .podless_if(&All(&[Has("spec.clusterSelector"), Not(&Has("spec.rayClusterSpec")), RAY_JOB_NEEDS_NO_SUBMITTER]))
        .with_other_pods(&[OtherPods {
            when: All(&[Not(&RAY_JOB_NEEDS_NO_SUBMITTER), Not(&Has("spec.submitterPodTemplate"))]),
            cause: "the pod that submits the job has no template",
            remedy: "add spec.submitterPodTemplate, with a container that has Ray's image",
        }]),
    row(&["ray.io"], &["RayService"], Operator, &[
        "spec.rayClusterConfig.headGroupSpec.template.metadata",
        "spec.rayClusterConfig.workerGroupSpecs[].template.metadata",
    ]).inherits(RAY_INHERITS),
    row(&["ray.io"], &["RayCronJob"], Operator, &[
        "spec.jobTemplate.rayClusterSpec.headGroupSpec.template.metadata",
        "spec.jobTemplate.rayClusterSpec.workerGroupSpecs[].template.metadata",
        "spec.jobTemplate.submitterPodTemplate.metadata",
    ]).inherits(RAY_INHERITS)
        .podless_if(&All(&[
            Has("spec.jobTemplate.clusterSelector"),
            Not(&Has("spec.jobTemplate.rayClusterSpec")),
            RAY_CRON_JOB_NEEDS_NO_SUBMITTER,
        ]))
        .with_other_pods(&[OtherPods {
            when: All(&[Not(&RAY_CRON_JOB_NEEDS_NO_SUBMITTER), Not(&Has("spec.jobTemplate.submitterPodTemplate"))]),
            cause: "the pod that submits the job has no template",
            remedy: "add spec.jobTemplate.submitterPodTemplate, with a container that has Ray's image",
        }]),
    row(&["sparkoperator.k8s.io"], &["SparkApplication"], Operator, &["spec.driver", "spec.executor"])
        .with_config(SPARK_CONFIG).inherits(SPARK_INHERITS)
        .with_other_pods(&[OtherPods {
            when: Not(&All(&[Has("spec.driver"), Has("spec.executor")])),
            cause: "it lacks its driver or its executor",
            remedy: "add both spec.driver and spec.executor",
        }]),
    row(&["sparkoperator.k8s.io"], &["ScheduledSparkApplication"], Operator, &["spec.template.driver", "spec.template.executor"])
        .with_config(SPARK_CONFIG).inherits(SPARK_INHERITS)
        .with_other_pods(&[OtherPods {
            when: Not(&All(&[Has("spec.template.driver"), Has("spec.template.executor")])),
            cause: "it lacks its driver or its executor",
            remedy: "add both spec.template.driver and spec.template.executor",
        }]),
    row(&["flink.apache.org"], &["FlinkDeployment"], Operator, &[
        "spec.podTemplate?.metadata",
        "spec.jobManager.podTemplate.metadata",
        "spec.taskManager.podTemplate.metadata",
    ]).with_unused_paths(&[("spec.podTemplate", Passes(flink_reads_template_file))])
        .inherits(&[
            both_maps_of(At("spec.podTemplate.metadata")).only_for("spec.jobManager"),
            both_maps_of(At("spec.podTemplate.metadata")).only_for("spec.taskManager"),
        ])
        .with_other_pods(&[OtherPods {
            when: All(&[
                Passes(flink_reads_template_file),
                Not(&All(&[Has("spec.jobManager.podTemplate"), Has("spec.taskManager.podTemplate")])),
            ]),
            cause: "its pod template is in a file that Flink's options name",
            remedy: "move that template to spec.podTemplate",
        }]),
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
    ]).with_config(STRIMZI_CONFIG).reserves(STRIMZI_KEYS).inherits(&[
        // The brokers inherit the labels of their node pool, and not those of the Kafka.
        STRIMZI_LABELS.only_for("spec.entityOperator"),
        STRIMZI_LABELS.only_for("spec.cruiseControl"),
        STRIMZI_LABELS.only_for("spec.kafkaExporter"),
    ]),
    // A pool's `pod` replaces the Kafka's whole, with its affinity and tolerations, so it is never created.
    row(&["kafka.strimzi.io"], &["KafkaNodePool"], Operator, &["spec.template.pod.metadata"])
        .podless_if(&Not(&Has("spec.template.pod")))
        .with_config(STRIMZI_CONFIG).reserves(STRIMZI_KEYS).inherits(&[STRIMZI_LABELS]),
    row(&["kafka.strimzi.io"], &["KafkaConnect"], Operator, &[
        "spec.template?.pod?.metadata",
        "spec.template?.buildPod?.metadata",
    ]).with_unused_paths(&[("spec.template.buildPod", Not(&Has("spec.build")))])
        .with_config_of("spec.template.pod", CONNECT_CONFIG).reserves(STRIMZI_KEYS).inherits(&[STRIMZI_LABELS]),
    row(&["kafka.strimzi.io"], &["KafkaMirrorMaker2", "KafkaBridge"], Operator, &["spec.template?.pod?.metadata"])
        .with_config(CONNECT_CONFIG).reserves(STRIMZI_KEYS).inherits(&[STRIMZI_LABELS]),
    row(&["elasticsearch.k8s.elastic.co"], &["Elasticsearch"], Operator, &["spec.nodeSets[].podTemplate?.metadata"]),
    row(&["kibana.k8s.elastic.co"], &["Kibana"], Operator, ELASTIC),
    row(&["postgresql.cnpg.io"], &["Cluster"], Operator, &["spec.inheritedMetadata"]),
    row(&["postgresql.cnpg.io"], &["Pooler"], Operator, TEMPLATE),
    row(&["agones.dev"], &["GameServer"], Operator, TEMPLATE),
    row(&["agones.dev"], &["Fleet"], Operator, &["spec.template.spec.template.metadata"]),
    row(&["agones.dev"], &["GameServerSet"], Refused, &["spec.template.spec.template.metadata"]),
    row(&["kubevirt.io"], &["VirtualMachine"], Operator, TEMPLATE),
    row(&["opentelemetry.io"], &["OpenTelemetryCollector"], Operator, &["spec.podAnnotations"])
        .podless_if(&IsOneOf("spec.mode", &["sidecar"]))
        .with_config(OPEN_TELEMETRY_CONFIG).reserves(OPEN_TELEMETRY_KEYS).inherits(&[both_maps_of(OWN_METADATA)]),
    // Every field of a TargetAllocator has a default, so it may have no `spec`.
    row(&["opentelemetry.io"], &["TargetAllocator"], Operator, &["spec?.podAnnotations"])
        .with_config(OPEN_TELEMETRY_CONFIG).reserves(OPEN_TELEMETRY_KEYS).inherits(OWN_ANNOTATIONS_WIN),
    row(&["opentelemetry.io"], &["OpAMPBridge"], Operator, &["spec.podAnnotations"])
        .with_config(OPEN_TELEMETRY_CONFIG).reserves(OPEN_TELEMETRY_KEYS).inherits(OWN_ANNOTATIONS_WIN),
    row(&["operator.victoriametrics.com"], &["VMAgent", "VMAlert", "VMAlertmanager", "VMSingle", "VMAuth", "VLSingle"], Operator, POD_METADATA)
        .with_config(VICTORIA_CONFIG),
    row(&["operator.victoriametrics.com"], &["VMCluster"], Operator, &[
        "spec.vminsert.podMetadata",
        "spec.vmselect.podMetadata",
        "spec.vmstorage.podMetadata",
        "spec.requestsLoadBalancer.spec?.podMetadata",
    ]).with_unused_paths(&[("spec.requestsLoadBalancer", Not(&IsTrue("spec.requestsLoadBalancer.enabled")))])
        .with_config(VICTORIA_CONFIG),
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
        .with_config(&specs(&["", "*"])).inherits(&[
            labels_of(OWN_METADATA).without(&["networking.knative.dev/visibility"]),
            annotations_of(OWN_METADATA).without(&[
                "autoscaling.knative.dev/",
                "internal.serving.kserve.io/",
                "modelFormat",
                keys::LAST_APPLIED,
            ]),
        ]),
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
    ]).inherits(&[
        RUNNER_SET_LABELS.only_for("spec.template"),
        RUNNER_SET_LABELS.only_for("spec.listenerTemplate").overriding(),
    ]).with_other_pods(&[OtherPods {
        when: Not(&Has("spec.listenerTemplate")),
        cause: "its listener has no template",
        remedy: "add spec.listenerTemplate, with a container named listener",
    }]),
    row(&["grafana.integreatly.org"], &["Grafana"], Operator, &["spec.deployment.spec.template.metadata"])
        .podless_if(&Has("spec.external")).reserves(&[(Labels, &["app"])]),
    row(&["rabbitmq.com"], &["RabbitmqCluster"], Operator, &["spec.override.statefulSet.spec.template.metadata"])
        .keeps_annotations().reserves(&[(Labels, &["app.kubernetes.io/name"])]),
    row(&["acid.zalan.do"], &["postgresql"], InPlace, &["spec.podAnnotations"]),
    row(&["postgres-operator.crunchydata.com"], &["PostgresCluster"], Operator, &[
        "spec.instances[].metadata",
        "spec.proxy.pgBouncer.metadata",
        "spec.backups.pgbackrest.metadata",
        "spec.userInterface.pgAdmin.metadata",
    ]).with_config(&specs(&["^"])).with_config_of("spec.instances", POSTGRES_INSTANCE_CONFIG)
        .inherits(&[both_maps_of(At("spec.metadata"))])
        .with_other_pods(&[
            OtherPods {
                when: Has("spec.dataSource.volumes"),
                cause: "the Jobs that move its volumes have no metadata of their own",
                remedy: "remove spec.dataSource once the cluster has its data",
            },
            OtherPods {
                when: All(&[Has("spec.dataSource"), Not(&Has("spec.backups.pgbackrest"))]),
                cause: "the Job that restores its data has no metadata of its own",
                remedy: "remove spec.dataSource once the cluster has its data",
            },
        ]),
    row(&["k8s.mariadb.com"], &["MariaDB"], Operator, &[
        "spec.podMetadata",
        "spec.metrics.exporter?.podMetadata",
        "spec.bootstrapFrom.restoreJob?.metadata",
    ]).with_unused_paths(MARIADB_EXPORTER).with_config(MARIADB_CONFIG).inherits(MARIADB_INHERITS),
    row(&["k8s.mariadb.com"], &["MaxScale"], Operator, &["spec.podMetadata", "spec.metrics.exporter?.podMetadata"])
        .with_unused_paths(MARIADB_EXPORTER).with_config(MARIADB_CONFIG).inherits(MARIADB_INHERITS),
    row(&["k8s.keycloak.org"], &["Keycloak"], Operator, &["spec.unsupported.podTemplate.metadata"]),
    row(&["argoproj.io"], &["Sensor", "EventSource"], Operator, TEMPLATE).with_config(&specs(&["^", "^container"])),
    // The two exclude each other, so neither is created.
    row(&["gateway.envoyproxy.io"], &["EnvoyProxy"], Operator, &[
        "spec.provider.kubernetes.envoyDeployment.pod?",
        "spec.provider.kubernetes.envoyDaemonSet.pod?",
    ]).podless_if(&IsOneOf("spec.provider.type", &["Host"]))
        .with_config(&specs(&["", "^", "^container"]))
        .reserves(&[(Labels, &["app.kubernetes.io/component", "app.kubernetes.io/managed-by", "app.kubernetes.io/name"])]),
    row(&["clickhouse.altinity.com"], &["ClickHouseInstallation"], Operator, &["spec.templates.podTemplates[].metadata"])
        .inherits(&[both_maps_of(OWN_METADATA)])
        .with_other_pods(&[OtherPods {
            when: Not(&Passes(clickhouse_hosts_use_listed_templates)),
            cause: "a host uses none of its pod templates",
            remedy: "name an item of spec.templates.podTemplates in spec.defaults.templates.podTemplate, and wherever else podTemplate is set",
        }]),
    row(&["actions.summerwind.dev"], &["RunnerDeployment"], Operator, TEMPLATE),
];
