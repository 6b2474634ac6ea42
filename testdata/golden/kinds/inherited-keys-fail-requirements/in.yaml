apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata:
  name: lacks-it
  annotations: {owner: a}
spec:
  mode: deployment
---
apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata:
  name: number
  labels: {team: 7}
spec:
  podAnnotations: {owner: a}
---
apiVersion: opentelemetry.io/v1alpha1
kind: TargetAllocator
metadata:
  name: own-annotation-wins
  labels: {team: a}
  annotations: {owner: b}
spec:
  podAnnotations: {owner: a}
---
apiVersion: k8s.mariadb.com/v1alpha1
kind: MariaDB
metadata:
  name: wrong-value
spec:
  inheritMetadata:
    labels: {team: b}
    annotations: {owner: a}
---
apiVersion: k8s.mariadb.com/v1alpha1
kind: MariaDB
metadata:
  name: exporter
spec:
  podMetadata: {labels: {team: a}, annotations: {owner: a}}
  metrics: {enabled: true}
---
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: brokers-do-not-inherit
  labels: {team: a}
spec:
  kafka: {template: {pod: {metadata: {annotations: {owner: a}}}}}
---
apiVersion: acid.zalan.do/v1
kind: postgresql
metadata:
  name: no-labels
  labels: {team: a}
spec:
  podAnnotations: {owner: a}
