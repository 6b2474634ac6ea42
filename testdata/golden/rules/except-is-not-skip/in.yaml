apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers: [{name: app, image: "example.com/app:1.2"}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {podstamp/copy: a, a: b}
spec:
  template:
    spec:
      containers: [{name: app, image: "example.com/app:1.2"}]
