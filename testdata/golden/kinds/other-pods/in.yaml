apiVersion: k8s.mariadb.com/v1alpha1
kind: MariaDB
metadata:
  name: with
spec:
  metrics:
    enabled: true
  bootstrapFrom:
    backupRef: {name: b}
---
apiVersion: k8s.mariadb.com/v1alpha1
kind: MaxScale
metadata:
  name: with
spec:
  metrics:
    enabled: true
---
apiVersion: k8s.mariadb.com/v1alpha1
kind: MaxScale
metadata:
  name: without
spec:
  metrics:
    enabled: false
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata:
  name: with
spec:
  build:
    plugins: []
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata:
  name: without
spec:
  replicas: 1
---
apiVersion: operator.victoriametrics.com/v1beta1
kind: VMCluster
metadata:
  name: with
spec:
  requestsLoadBalancer:
    enabled: true
---
apiVersion: operator.victoriametrics.com/v1beta1
kind: VMCluster
metadata:
  name: without
spec:
  vmselect:
    replicaCount: 1
  requestsLoadBalancer:
    enabled: false
