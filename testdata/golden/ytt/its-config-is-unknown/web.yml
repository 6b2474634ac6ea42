apiVersion: apps/v1
kind: Deployment
metadata:
  name: literal
spec:
  template:
    spec:
      containers:
      - name: app
        image: app:1
        envFrom:
        - configMapRef: {name: settings}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: computed
spec:
  template:
    spec:
      containers:
      - name: app
        image: app:1
        envFrom:
        - secretRef: {name: generated}
---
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
