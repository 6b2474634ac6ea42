{{- if .x }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: a}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
