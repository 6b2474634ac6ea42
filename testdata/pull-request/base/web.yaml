apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web, team: core}
    spec:
      containers:
      - name: app
        image: example.com/web:1
        envFrom:
        - configMapRef: {name: settings}
