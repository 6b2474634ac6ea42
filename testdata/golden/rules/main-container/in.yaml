apiVersion: apps/v1
kind: Deployment
metadata:
  name: by-annotation
spec:
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: two
      labels: {app: one}
    spec:
      containers:
      - {name: one, image: "example.com/one:1"}
      - {name: two, image: "example.com/two:1"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: by-label
spec:
  template:
    metadata:
      labels: {app.kubernetes.io/component: two}
    spec:
      containers:
      - {name: one, image: "example.com/one:1"}
      - {name: two, image: "example.com/two:1"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: prometheus-server
spec:
  template:
    spec:
      initContainers: [{name: prometheus-server}]
      containers:
      - {name: reloader, image: "example.com/reloader:1"}
      - {name: erver, image: "example.com/erver:1"}
      - {name: server, image: "example.com/server:1"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: a-guess
spec:
  template:
    spec:
      containers:
      - {name: one, image: "example.com/one:1"}
      - {name: two, image: "example.com/two:1"}
