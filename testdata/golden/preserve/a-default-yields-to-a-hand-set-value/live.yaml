apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"spec":{"template":{"metadata":{"annotations":{"edited":"default","earlier":"the last default"}}}}}
spec:
  template:
    metadata:
      annotations: {added: by hand, edited: by hand, earlier: the last default}
    spec:
      containers: [{name: app, image: "example.com/app:1.2"}]
