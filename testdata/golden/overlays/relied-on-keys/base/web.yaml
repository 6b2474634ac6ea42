apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {size: small}
spec:
  template:
    metadata:
      annotations: {old: x}
      labels: {gone: x}
    spec:
      containers:
      - name: app
        image: example.com/app:1.0
