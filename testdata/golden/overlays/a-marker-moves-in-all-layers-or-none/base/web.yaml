apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    kbld.k14s.io/images: of the base
    port: "80"
spec:
  template:
    spec:
      containers:
      - name: app
        image: app:1
