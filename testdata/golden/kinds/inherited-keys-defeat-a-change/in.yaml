apiVersion: opentelemetry.io/v1alpha1
kind: OpAMPBridge
metadata:
  name: bridge
  annotations: {owner: a}
spec:
  endpoint: ws://opamp
---
apiVersion: k8s.mariadb.com/v1alpha1
kind: MariaDB
metadata:
  name: db
spec:
  inheritMetadata:
    labels:
      old: a
      tmp/id: a
      kept: a
    annotations: {owner: a}
