apiVersion: apps/v1
kind: Deployment
metadata:
  name: plain
spec:
  template:
    spec:
      containers: [{name: app, image: "example.com/app:1.2"}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: full
  labels: {team: pay}
spec:
  replicas: 3
  template:
    spec:
      volumes: [{name: cache, emptyDir: {}}]
      containers: [{name: app, securityContext: {privileged: true}, resources: {limits: {memory: 1Gi}}}]
