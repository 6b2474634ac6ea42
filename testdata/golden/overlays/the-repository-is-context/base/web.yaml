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
    spec:
      containers:
      - name: app
        image: example.com/app:1.0
        envFrom: [{configMapRef: {name: settings}}]
      - name: proxy
        image: example.com/proxy:7
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data: {mode: one}
