apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec": {}}'}
spec:
  template:
    metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: runtime/default, container.apparmor.security.beta.kubernetes.io/proxy: runtime/default}}
    spec: {containers: [{name: app, image: "app:1"}]}
