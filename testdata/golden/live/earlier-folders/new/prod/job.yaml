apiVersion: batch/v1
kind: Job
metadata: {name: data}
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
