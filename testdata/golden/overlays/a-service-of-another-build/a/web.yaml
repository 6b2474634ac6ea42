apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app: shop}
spec:
  template:
    spec:
      containers:
      - name: app
        image: example.com/app:1.0
