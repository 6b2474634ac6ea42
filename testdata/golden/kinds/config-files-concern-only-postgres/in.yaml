apiVersion: postgres-operator.crunchydata.com/v1beta1
kind: PostgresCluster
metadata:
  name: db
spec:
  config:
    files: [{configMap: {name: ldap}}]
  instances:
  - name: one
  proxy:
    pgBouncer:
      replicas: 1
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: ldap
data: {a: b}
