apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
      annotations:
        old: "1"
        same: "1"
    spec:
      containers:
      - name: app
        image: example.com/app:1.0
