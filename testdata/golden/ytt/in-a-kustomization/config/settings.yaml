#@ load("@ytt:data", "data")
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  a: #@ data.values.a
