#@formatter:off
apiVersion: apps/v1
kind: Deployment
metadata:
  name: plain
spec:
  template:
    spec:
      containers:
      - name: app
        image: app:1
---
apiVersion: v1
kind: ConfigMap
metadata: {name: overlay}
data:
  quoted: "a #@ b"
  block: |
    #@ if x:
