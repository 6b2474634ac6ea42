apiVersion: v1
kind: Pod
metadata:
  name: a
  annotations: {container.apparmor.security.beta.kubernetes.io/app: runtime/default}
spec: {containers: [{name: app, image: "app:1"}]}
