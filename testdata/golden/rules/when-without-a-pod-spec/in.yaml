apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: metrics}
spec:
  volumes: [{name: data, emptyDir: {}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers: [{name: web, image: "web:1"}]
