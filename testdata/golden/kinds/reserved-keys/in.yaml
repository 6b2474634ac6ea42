apiVersion: monitoring.coreos.com/v1
kind: Alertmanager
metadata:
  name: main
  labels: {alertmanager: other, prometheus: other}
spec: {}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaConnect
metadata:
  name: sink
  labels: {strimzi.io/kind: other, strimzi.io/cluster: main}
spec: {}
---
apiVersion: rabbitmq.com/v1beta1
kind: RabbitmqCluster
metadata: {name: queue}
spec:
  override: {statefulSet: {spec: {template: {metadata: {annotations: {old: a}}}}}}
---
apiVersion: grafana.integreatly.org/v1beta1
kind: Grafana
metadata: {name: has-no-pods}
spec:
  external: {url: "https://example.com"}
  deployment: {spec: {template: {}}}
