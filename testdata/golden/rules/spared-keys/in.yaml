apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations: {argocd.argoproj.io/sync-wave: "1"}
spec:
  template:
    metadata:
      labels: {app: web, helm.sh/chart: web-1.0.0}
    spec:
      containers: [{name: app, image: "example.com/app:1.2"}]
