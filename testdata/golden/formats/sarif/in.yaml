apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    metadata:
      labels:
        team: data
      annotations:
        old: x
---
apiVersion: batch/v1
kind: Job
metadata:
  name: "a|b\n::error::c"
spec:
  template:
    metadata:
      labels:
        team: core
