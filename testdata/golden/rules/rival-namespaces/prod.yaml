apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {cost: c42, env: prod}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: beside
  namespace: shop
spec:
  template:
    spec:
      containers: [{name: app, image: "example.com/app:1.2"}]
