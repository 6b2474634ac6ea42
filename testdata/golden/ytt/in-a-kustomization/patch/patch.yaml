#@ load("@ytt:data", "data")
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    metadata:
      annotations: {team: old}
    spec:
      containers:
      - name: app
        image: #@ data.values.image
