#@ load("@ytt:data", "data")
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: conditional
spec:
  template:
    metadata:
      annotations:
        #@ if data.values.metrics:
        scrape: "true"
        #@ end
    spec:
      containers:
      - name: app
        image: app:1
