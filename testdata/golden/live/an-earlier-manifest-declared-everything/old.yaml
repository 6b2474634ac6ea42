apiVersion: apps/v1
kind: Deployment
metadata: {name: dropped-field}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", args: [a]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: dropped-key}
spec:
  template:
    metadata: {annotations: {old: x}}
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: dropped-default}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", imagePullPolicy: IfNotPresent}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: dropped-account}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}], serviceAccountName: web}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: unpaused}
spec:
  paused: true
  replicas: 3
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: job}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", args: [a]}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: same-hook, annotations: {helm.sh/hook: pre-upgrade}}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: changed-hook, annotations: {helm.sh/hook: pre-upgrade}}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: from-a-cluster, resourceVersion: "7"}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1", args: [a]}]}
