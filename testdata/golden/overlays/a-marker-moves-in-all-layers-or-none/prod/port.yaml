apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    kbld.k14s.io/add-pod-annotations: move
    kbld.k14s.io/images: of prod
    podstamp/move: port
    port: "443"
spec:
  template:
    metadata:
      labels: {env: prod}
