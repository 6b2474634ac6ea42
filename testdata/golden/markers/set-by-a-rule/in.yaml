apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations: {a: mine}
spec:
  template:
    spec:
      containers:
      - name: app
        image: example.com/app:1.0
