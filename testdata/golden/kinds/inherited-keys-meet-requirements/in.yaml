apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata:
  name: own
  labels: {team: a}
spec:
  mode: deployment
---
apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata:
  name: no-pods
spec:
  mode: sidecar
---
apiVersion: opentelemetry.io/v1alpha1
kind: TargetAllocator
metadata:
  name: own
  labels: {team: a}
spec:
  replicas: 1
---
apiVersion: k8s.mariadb.com/v1alpha1
kind: MariaDB
metadata:
  name: inherited
spec:
  inheritMetadata: {labels: {team: a}}
  metrics: {enabled: true}
---
apiVersion: k8s.mariadb.com/v1alpha1
kind: MaxScale
metadata:
  name: the-pods-win
spec:
  inheritMetadata: {labels: {team: b}}
  podMetadata: {labels: {team: a}}
---
apiVersion: postgres-operator.crunchydata.com/v1beta1
kind: PostgresCluster
metadata:
  name: inherited
spec:
  metadata: {labels: {team: a}}
  instances: [{name: one}]
  backups: {pgbackrest: {}}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata:
  name: own
  labels: {team: a}
spec:
  replicas: 1
---
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: own
  labels: {team: a}
spec:
  driver: {}
  executor: {}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: own
  labels: {team: a}
spec:
  predictor: {}
---
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: common
spec:
  podTemplate: {metadata: {labels: {team: a}}}
  jobManager: {podTemplate: {}}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: group
spec:
  headGroupSpec: {labels: {team: a}, template: {}}
---
apiVersion: actions.github.com/v1alpha1
kind: AutoscalingRunnerSet
metadata:
  name: own
  labels: {team: a}
spec:
  template: {}
  listenerTemplate: {}
---
apiVersion: clickhouse.altinity.com/v1
kind: ClickHouseInstallation
metadata:
  name: own
  labels: {team: a}
spec:
  templates: {podTemplates: [{name: big}]}
  defaults: {templates: {podTemplate: big}}
