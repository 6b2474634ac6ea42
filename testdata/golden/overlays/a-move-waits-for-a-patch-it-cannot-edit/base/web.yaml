apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    port: "80"
spec:
  template:
    spec:
      containers:
      - name: app
        image: app:1
