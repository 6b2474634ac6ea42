apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    a: p
spec: {template: {spec: {hostNetwork: true}}}
