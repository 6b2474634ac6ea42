apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    kbld.k14s.io/add-pod-annotations: "true"
    kbld.k14s.io/images: "[]"
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - name: app
        image: ex.com/app:1.0
