apiVersion: apps/v1
kind: Deployment
metadata:
  name: a
  namespace: shop
spec:
  template:
    spec:
      containers: [{name: app, image: "example.com/app:1.2"}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: b
  namespace: lab
spec:
  template:
    spec:
      containers: [{name: app, image: "example.com/app:1.2"}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: c
  namespace: other
spec:
  template:
    spec:
      containers: [{name: app, image: "example.com/app:1.2"}]
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {cost: input}
