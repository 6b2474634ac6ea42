apiVersion: v1
kind: Pod
metadata:
  name: helm
spec: {containers: [{name: app, image: "app:1"}], tolerations: [{key: own}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kapp-by-label
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "app:1", envFrom: [{configMapRef: {name: settings}}]}]}
