apiVersion: v1
kind: Pod
metadata:
  name: a
spec: {containers: [{name: app, image: "app:1"}]}
