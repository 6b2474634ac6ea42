apiVersion: v1
kind: Pod
metadata:
  name: helm
  labels: {app.kubernetes.io/managed-by: Helm}
  managedFields:
  - {manager: helm, operation: Update, fieldsV1: {"f:metadata": {"f:labels": {"f:app.kubernetes.io/managed-by": {}}}, "f:spec": {"f:tolerations": {}}}}
spec: {containers: [{name: app, image: "app:1"}], tolerations: [{key: own}, {key: node.kubernetes.io/not-ready}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kapp-by-label
  labels: {owner: me, kapp.k14s.io/association: v1.a}
spec:
  selector: {matchLabels: {app: web, owner: me}}
  template:
    metadata: {labels: {app: web, owner: me, kapp.k14s.io/association: v1.a}}
    spec: {containers: [{name: app, image: "app:1", envFrom: [{configMapRef: {name: settings-ver-3}}]}]}
