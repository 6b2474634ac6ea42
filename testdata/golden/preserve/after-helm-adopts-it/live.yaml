apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec": {}}'}
  managedFields:
  - {manager: kubectl-client-side-apply, operation: Update}
  - {manager: helm, operation: Update, fieldsV1: {"f:spec": {"f:template": {"f:metadata": {"f:annotations": {"f:deleted": {}}}}}}}
  - {manager: kubectl-patch, operation: Update, fieldsV1: {"f:spec": {"f:template": {"f:metadata": {"f:annotations": {"f:debug": {}}}}}}}
spec:
  template:
    metadata: {annotations: {deleted: x, debug: "on"}}
    spec: {containers: [{name: app, image: "app:1"}]}
