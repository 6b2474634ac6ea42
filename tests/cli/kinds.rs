//! Each kind, from a list kept apart from the product's table.

use serde_json::{Value, json};

use crate::support::program::{podstamp, run};

/// Groups, kinds and paths. What follows `|` is absent from the input, and must be created.
/// A path in parentheses exists only beside other fields. The golden case `kinds/other-pods` edits those.
const ROWS: &str = "
core Pod |metadata
core PodTemplate template|metadata
core ReplicationController spec.template|metadata
apps,extensions Deployment,StatefulSet,DaemonSet spec.template|metadata
apps,extensions ReplicaSet spec.template|metadata
batch Job spec.template|metadata
batch CronJob spec.jobTemplate.spec.template|metadata
argoproj.io Rollout spec.template|metadata
argoproj.io Workflow,WorkflowTemplate,ClusterWorkflowTemplate spec|podMetadata
argoproj.io CronWorkflow spec.workflowSpec|podMetadata
serving.knative.dev Service,Configuration spec.template|metadata
apps.openshift.io,core DeploymentConfig spec.template|metadata
apps.kruise.io CloneSet,StatefulSet,DaemonSet,BroadcastJob spec.template|metadata
apps.kruise.io AdvancedCronJob spec.template.jobTemplate.spec.template|metadata spec.template.broadcastJobTemplate.spec.template|metadata
keda.sh ScaledJob spec.jobTargetRef.template|metadata
jobset.x-k8s.io JobSet spec.replicatedJobs[].template.spec.template|metadata
leaderworkerset.x-k8s.io LeaderWorkerSet spec.leaderWorkerTemplate.workerTemplate|metadata spec.leaderWorkerTemplate.leaderTemplate|metadata
kubeflow.org PyTorchJob spec.pytorchReplicaSpecs.*.template|metadata
kubeflow.org TFJob spec.tfReplicaSpecs.*.template|metadata
kubeflow.org MPIJob spec.mpiReplicaSpecs.*.template|metadata
ray.io RayCluster spec.headGroupSpec.template|metadata spec.workerGroupSpecs[].template|metadata
ray.io RayJob spec.rayClusterSpec.headGroupSpec.template|metadata spec.rayClusterSpec.workerGroupSpecs[].template|metadata spec.submitterPodTemplate|metadata
ray.io RayService spec.rayClusterConfig.headGroupSpec.template|metadata spec.rayClusterConfig.workerGroupSpecs[].template|metadata
ray.io RayCronJob spec.jobTemplate.rayClusterSpec.headGroupSpec.template|metadata spec.jobTemplate.rayClusterSpec.workerGroupSpecs[].template|metadata spec.jobTemplate.submitterPodTemplate|metadata
sparkoperator.k8s.io SparkApplication spec.driver| spec.executor|
sparkoperator.k8s.io ScheduledSparkApplication spec.template.driver| spec.template.executor|
flink.apache.org FlinkDeployment spec|podTemplate.metadata spec.jobManager.podTemplate|metadata spec.taskManager.podTemplate|metadata
batch.volcano.sh Job spec.tasks[].template|metadata
batch.volcano.sh CronJob spec.jobTemplate.spec.tasks[].template|metadata
monitoring.coreos.com Prometheus,PrometheusAgent,Alertmanager,ThanosRuler spec|podMetadata
kafka.strimzi.io Kafka spec.kafka|template.pod.metadata spec.entityOperator|template.pod.metadata spec.cruiseControl|template.pod.metadata spec.kafkaExporter|template.pod.metadata spec.zookeeper|template.pod.metadata spec.jmxTrans|template.pod.metadata
kafka.strimzi.io KafkaNodePool spec.template.pod|metadata
kafka.strimzi.io KafkaConnect spec|template.pod.metadata (spec.template.buildPod.metadata)
kafka.strimzi.io KafkaMirrorMaker2,KafkaBridge spec|template.pod.metadata
elasticsearch.k8s.elastic.co Elasticsearch spec.nodeSets[]|podTemplate.metadata
kibana.k8s.elastic.co Kibana spec|podTemplate.metadata
postgresql.cnpg.io Cluster spec|inheritedMetadata
postgresql.cnpg.io Pooler spec.template|metadata
agones.dev GameServer spec.template|metadata
agones.dev Fleet,GameServerSet spec.template.spec.template|metadata
kubevirt.io VirtualMachine spec.template|metadata
opentelemetry.io OpenTelemetryCollector spec|podAnnotations
opentelemetry.io TargetAllocator |spec.podAnnotations
opentelemetry.io OpAMPBridge spec|podAnnotations
operator.victoriametrics.com VMAgent,VMAlert,VMAlertmanager,VMSingle,VMAuth,VLSingle spec|podMetadata
operator.victoriametrics.com VMCluster spec.vminsert|podMetadata spec.vmselect|podMetadata spec.vmstorage|podMetadata (spec.requestsLoadBalancer.spec.podMetadata)
apm.k8s.elastic.co ApmServer spec|podTemplate.metadata
logstash.k8s.elastic.co Logstash spec|podTemplate.metadata
enterprisesearch.k8s.elastic.co EnterpriseSearch spec|podTemplate.metadata
beat.k8s.elastic.co Beat spec.daemonSet|podTemplate.metadata spec.deployment|podTemplate.metadata
agent.k8s.elastic.co Agent spec.daemonSet|podTemplate.metadata spec.deployment|podTemplate.metadata spec.statefulSet|podTemplate.metadata
serving.kserve.io InferenceService spec.predictor| spec.transformer| spec.explainer|
kubeflow.org XGBoostJob spec.xgbReplicaSpecs.*.template|metadata
kubeflow.org PaddleJob spec.paddleReplicaSpecs.*.template|metadata
kubeflow.org JAXJob spec.jaxReplicaSpecs.*.template|metadata
apps.kruise.io UnitedDeployment spec.template.statefulSetTemplate.spec.template|metadata spec.template.advancedStatefulSetTemplate.spec.template|metadata spec.template.cloneSetTemplate.spec.template|metadata spec.template.deploymentTemplate.spec.template|metadata
argoproj.io Experiment spec.templates[].template|metadata
actions.github.com AutoscalingRunnerSet spec.template|metadata spec.listenerTemplate|metadata
grafana.integreatly.org Grafana spec.deployment.spec.template|metadata
rabbitmq.com RabbitmqCluster spec.override.statefulSet.spec.template|metadata
acid.zalan.do postgresql spec|podAnnotations
postgres-operator.crunchydata.com PostgresCluster spec.instances[]|metadata spec.proxy.pgBouncer|metadata spec.backups.pgbackrest|metadata spec.userInterface.pgAdmin|metadata
k8s.mariadb.com MariaDB spec|podMetadata (spec.metrics.exporter.podMetadata) (spec.bootstrapFrom.restoreJob.metadata)
k8s.mariadb.com MaxScale spec|podMetadata (spec.metrics.exporter.podMetadata)
k8s.keycloak.org Keycloak spec.unsupported.podTemplate|metadata
argoproj.io Sensor,EventSource spec.template|metadata
gateway.envoyproxy.io EnvoyProxy spec.provider.kubernetes.envoyDeployment|pod spec.provider.kubernetes.envoyDaemonSet|pod
clickhouse.altinity.com ClickHouseInstallation spec.templates.podTemplates[]|metadata
actions.summerwind.dev RunnerDeployment spec.template|metadata";

fn each_path() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    ROWS.trim().lines().flat_map(|row| {
        let words: Vec<_> = row.split(' ').collect();
        let pairs: Vec<_> = words[0]
            .split(',')
            .flat_map(|group| words[1].split(',').map(move |kind| (group, kind)))
            .collect();
        pairs
            .into_iter()
            .flat_map(|(group, kind)| words[2..].iter().map(move |&path| (group, kind, path)))
            .collect::<Vec<_>>()
    })
}

/// `leaf` under `steps`, with two of everything that a path takes each of.
fn nest(steps: &[&str], leaf: Value) -> Value {
    steps
        .iter()
        .rev()
        .fold(leaf, |inner, &step| match step.strip_suffix("[]") {
            Some(key) => json!({key: [inner, inner]}),
            None if step == "*" => json!({"Master": inner, "Worker": inner}),
            None => json!({step: inner}),
        })
}

fn steps(path: &str) -> Vec<&str> {
    path.split(['.', '|', '(', ')'])
        .filter(|step| !step.is_empty())
        .collect()
}

fn resource(group: &str, kind: &str, mut body: Value) -> Value {
    body["apiVersion"] = json!(if group == "core" {
        "v1".to_owned()
    } else {
        format!("{group}/v1")
    });
    body["kind"] = json!(kind);
    body
}

fn annotated(input: &Value) -> Value {
    serde_json::from_str(&run(&mut podstamp(&["--annotate", "a=b"]), input.to_string()).succeeds())
        .unwrap()
}

#[test]
fn each_path_is_edited_and_only_its_last_levels_are_created() {
    for (group, kind, path) in each_path() {
        if path.starts_with('(') {
            continue;
        }
        let present = steps(path.split('|').next().unwrap());
        let leaf = if path.ends_with("podAnnotations") {
            json!({"a": "b"})
        } else {
            json!({"annotations": {"a": "b"}})
        };
        // Flink's common template is created whichever of its components there are.
        let with_common = |mut body: Value| {
            if kind == "FlinkDeployment" {
                body["spec"]["podTemplate"] = json!({"metadata": {"annotations": {"a": "b"}}});
            }
            resource(group, kind, body)
        };
        assert_eq!(
            annotated(&resource(group, kind, nest(&present, json!({})))),
            with_common(nest(&steps(path), leaf)),
            "{kind} {path}"
        );

        if let Some((_, shorter)) = present.split_last().filter(|(last, _)| **last != "spec") {
            let body = nest(shorter, json!({}));
            assert_eq!(
                annotated(&resource(group, kind, body.clone())),
                with_common(body),
                "{kind} without {path}"
            );
        }
    }
}

#[test]
fn the_printed_table_has_exactly_these_rows() {
    let table = run(&mut podstamp(&["kinds"]), "").succeeds();
    let printed: Vec<_> = table
        .lines()
        .skip(1)
        .map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    let expected: Vec<_> = each_path()
        .map(|(group, kind, path)| format!("{group} {kind} {}", steps(path).join(".")))
        .collect();
    assert_eq!(printed, expected);
}

#[test]
fn a_kind_of_another_group_is_unknown() {
    let input = resource(
        "example.com",
        "Deployment",
        json!({"spec": {"template": {}}}),
    );
    assert_eq!(annotated(&input), input);
}
