apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  uid: a
spec:
  template:
    metadata:
      labels: {team: a}
    spec:
      containers: [{name: main, image: "web:1"}]
