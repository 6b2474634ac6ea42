apiVersion: apps/v1
kind: Deployment
metadata:
  name: known
spec:
  template:
    spec:
      containers:
      - name: app
        image: app:1
        envFrom:
        - configMapRef: {name: fixed}
