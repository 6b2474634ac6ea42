apiVersion: apps/v1
kind: Deployment
metadata:
  name: dash
spec:
  template:
    spec:
      containers:
        - {name: app, image: 'example-com/app:1'}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: other
spec:
  template:
    spec:
      containers:
        - {name: app, image: 'example.org/app:1'}
