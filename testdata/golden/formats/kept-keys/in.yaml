apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    podstamp/copy: owner
    owner: shop
spec:
  template:
    metadata:
      annotations:
        own: not asked for
    spec:
      containers: [{name: app, image: app:1, envFrom: [{configMapRef: {name: settings}}]}]
