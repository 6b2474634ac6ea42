apiVersion: v1
kind: Pod
metadata:
  name: bare
  labels: {tier: a}
spec: {containers: []}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  jobTemplate:
    spec:
      template:
        metadata:
          labels: {tier: b}
        spec: {containers: []}
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: main}
spec:
  podMetadata:
    labels: {tier: c}
