apiVersion: v1
kind: ReplicationController
metadata:
  name: web
spec:
  selector: {app: web, version: one}
  template:
    metadata: {labels: {app: web, version: one}}
    spec: {containers: [{name: app, image: "app:1"}]}
