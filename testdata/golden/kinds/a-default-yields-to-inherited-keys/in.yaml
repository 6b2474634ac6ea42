apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata:
  name: otel
  labels: {team: a}
spec:
  mode: deployment
---
apiVersion: k8s.mariadb.com/v1alpha1
kind: MariaDB
metadata:
  name: db
spec:
  inheritMetadata:
    annotations: {owner: a}
---
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: flink
spec:
  podTemplate:
    metadata:
      labels: {team: a}
  taskManager:
    podTemplate:
      spec: {}
