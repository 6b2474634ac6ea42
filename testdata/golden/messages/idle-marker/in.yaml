apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    podstamp/checksum-sources: configmap/settings
spec:
  template:
    spec:
      containers: [{name: web, image: "web:1"}]
