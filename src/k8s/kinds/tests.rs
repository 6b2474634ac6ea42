use super::*;
use crate::yaml;

/// `type_name` is `group/Kind`, and `spec` is flow YAML.
fn unstamped(kinds: &Kinds, type_name: &str, spec: &str) -> Option<UnstampedPods> {
    let (group, kind) = type_name.split_once('/').unwrap();
    let text = format!("apiVersion: {group}/v1\nkind: {kind}\nspec: {spec}\n");
    let chunk = yaml::split(text.as_bytes()).next().unwrap();
    let document = chunk.parse().unwrap();
    let resource = Resource::new(document.root().unwrap(), Vec::new(), None).unwrap();
    kinds.unstamped_pods(&resource)
}

fn remedy(type_name: &str, spec: &str) -> Option<String> {
    unstamped(&Kinds::default(), type_name, spec).map(|pods| pods.remedy)
}

#[test]
fn every_operators_kind_with_no_spec_has_unstamped_pods() {
    let kinds = Kinds::default();
    for (group, kind) in kinds.all() {
        // A node pool with no template takes that of its Kafka. A TargetAllocator's `spec` is created.
        let is_expected =
            Kinds::has_operator(group) && !matches!(kind, "KafkaNodePool" | "TargetAllocator");
        let pods = unstamped(&kinds, &format!("{group}/{kind}"), "null");
        assert_eq!(pods.is_some(), is_expected, "{kind}");
    }
}

#[test]
fn the_remedy_names_what_the_manifest_lacks() {
    for (type_name, spec, lacking) in [
        ("monitoring.coreos.com/Prometheus", "null", "add spec to"),
        ("kafka.strimzi.io/Kafka", "{}", "add spec.kafka to"),
        ("argoproj.io/Sensor", "{}", "add spec.template to"),
        (
            "gateway.envoyproxy.io/EnvoyProxy",
            "{}",
            "kubernetes.envoyDeployment to",
        ),
        (
            "serving.kserve.io/InferenceService",
            "{}",
            "add spec.predictor to",
        ),
        (
            "sparkoperator.k8s.io/SparkApplication",
            "{driver: {}}",
            "spec.executor",
        ),
        (
            "ray.io/RayJob",
            "{rayClusterSpec: {headGroupSpec: {template: {}}}}",
            "spec.submitterPodTemplate",
        ),
        (
            "ray.io/RayCronJob",
            "{jobTemplate: {clusterSelector: {}}}",
            "jobTemplate.submitterPodTemplate",
        ),
        (
            "actions.github.com/AutoscalingRunnerSet",
            "{template: {}}",
            "spec.listenerTemplate",
        ),
        (
            "flink.apache.org/FlinkDeployment",
            "{flinkConfiguration: {kubernetes.pod-template-file: a}, jobManager: {podTemplate: {}}}",
            "spec.podTemplate",
        ),
        (
            "postgres-operator.crunchydata.com/PostgresCluster",
            "{instances: [{}], dataSource: {pgbackrest: {}}}",
            "spec.dataSource",
        ),
    ] {
        let remedy = remedy(type_name, spec).unwrap_or_default();
        assert!(remedy.contains(lacking), "{type_name}: {remedy}");
    }
}

#[test]
fn a_resource_whose_pods_are_all_stamped_or_elsewhere_has_none() {
    for (type_name, spec) in [
        ("argoproj.io/Rollout", "{workloadRef: {name: a}}"),
        ("grafana.integreatly.org/Grafana", "{external: {}}"),
        ("opentelemetry.io/OpenTelemetryCollector", "{mode: sidecar}"),
        (
            "gateway.envoyproxy.io/EnvoyProxy",
            "{provider: {type: Host}}",
        ),
        (
            "apps.kruise.io/AdvancedCronJob",
            "{template: {imageListPullJobTemplate: {}}}",
        ),
        (
            "ray.io/RayJob",
            "{clusterSelector: {}, submissionMode: HTTPMode}",
        ),
        (
            "ray.io/RayJob",
            "{clusterSelector: {}, submitterPodTemplate: {}}",
        ),
        (
            "actions.github.com/AutoscalingRunnerSet",
            "{template: {}, listenerTemplate: {}}",
        ),
        (
            "postgres-operator.crunchydata.com/PostgresCluster",
            "{instances: [{}], dataSource: {pgbackrest: {}}, backups: {pgbackrest: {}}}",
        ),
    ] {
        assert_eq!(remedy(type_name, spec), None, "{type_name}");
    }
}

#[test]
fn each_clickhouse_host_must_name_a_listed_template() {
    let is_covered = |rest: &str| {
        let rest = rest.replace("USES", "templates: {podTemplate: a}");
        let rest = rest.replace("STRAYS", "templates: {podTemplate: absent}");
        let spec = format!("{{templates: {{podTemplates: [{{name: a}}]}}, {rest}}}");
        remedy("clickhouse.altinity.com/ClickHouseInstallation", &spec).is_none()
    };
    for rest in [
        "defaults: {USES}",
        "defaults: {USES}, configuration: {clusters: [{layout: {shardsCount: 2}}]}",
        "configuration: {clusters: [{USES}, {USES}]}",
        "configuration: {clusters: [{layout: {shards: [{USES}, {replicas: [{USES}]}]}}]}",
    ] {
        assert!(is_covered(rest), "{rest}");
    }
    for rest in [
        "stop: no",
        "defaults: {STRAYS}",
        "defaults: {USES}, configuration: {clusters: [{layout: {shards: [{STRAYS}]}}]}",
        "configuration: {clusters: [{USES}, {name: b}]}",
        "configuration: {clusters: [{layout: {shardsCount: 2, shards: [{USES}]}}]}",
    ] {
        assert!(!is_covered(rest), "{rest}");
    }
}

#[test]
fn a_custom_path_that_leads_nowhere_is_noticed() {
    let kinds = Kinds {
        custom: vec![CustomKind {
            group: "example.com".to_owned(),
            kind: "Widget".to_owned(),
            paths: vec!["spec.worker.pod?.metadata".to_owned()],
            update: None,
        }],
    };
    assert!(unstamped(&kinds, "example.com/Widget", "{worker: {}}").is_none());
    let pods = unstamped(&kinds, "example.com/Widget", "{workers: {}}").unwrap();
    assert_eq!(pods.remedy, "add spec.worker to its manifest");
}
