apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    port: "443"
spec:
  template:
    metadata:
      labels: {env: prod}
