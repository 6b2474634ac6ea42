apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec: {initContainers: [{name: setup}], containers: [{name: app}]}
---
apiVersion: kibana.k8s.elastic.co/v1
kind: Kibana
metadata: {name: logs}
spec:
  podTemplate:
    spec: {containers: [{name: kibana}]}
