#@ load("@ytt:data", "data")
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  a: #@ data.values.a
---
apiVersion: v1
kind: Secret
metadata:
  name: #@ data.values.name
stringData: {a: b}
