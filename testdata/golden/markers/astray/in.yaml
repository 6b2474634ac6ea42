apiVersion: apps/v1
kind: Deployment
metadata:
  name: one
spec:
  template:
    metadata:
      annotations: {podstamp/copy: a}
    spec:
      containers:
      - name: app
        image: example.com/app:1.0
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: two
  labels: {podstamp/skip: "true"}
spec:
  template:
    spec:
      containers:
      - name: app
        image: example.com/app:1.0
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: three
  annotations: {kbld.k14s.io/add-pod-anotations: "true"}
spec:
  template:
    spec:
      containers:
      - name: app
        image: example.com/app:1.0
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: both
  annotations: {podstamp/copy: a}
spec:
  template:
    metadata:
      annotations: {podstamp/copy: a}
    spec:
      containers:
      - name: app
        image: example.com/app:1.0
