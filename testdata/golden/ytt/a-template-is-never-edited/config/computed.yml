#@ load("@ytt:data", "data")
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: computed
spec:
  template:
    metadata:
      annotations: #@ data.values.annotations
    spec:
      containers:
      - name: app
        image: app:1
