apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: "a: &a [x, x]\nb: [*a, *a]"
spec:
  template: {}
