# Each kind uses this one, and so has a checksum. The report lists the other names that it found as absent.
apiVersion: v1
kind: ConfigMap
metadata: {name: here}
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: a}
spec:
  configMaps: [here]
  secrets: [listed]
  containers: [{envFrom: [{secretRef: {name: of-container}}]}]
---
apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata: {name: a}
spec:
  workflowSpec:
    volumes: [{configMap: {name: here}}]
    templates: [{script: {envFrom: [{secretRef: {name: of-script}}]}}]
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata: {name: a}
spec:
  template:
    pod: {volumes: [{configMap: {name: here}}]}
    connectContainer: {env: [{valueFrom: {secretKeyRef: {name: of-sibling, key: k}}}]}
---
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: a}
spec:
  sparkConfigMap: here
  driver: {envSecretKeyRefs: {A: {name: of-driver, key: k}}}
  executor: {secrets: [{name: of-executor}]}
