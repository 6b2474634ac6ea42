apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  uid: a
spec:
  template:
    metadata:
      annotations: {team: core, kubectl.kubernetes.io/restartedAt: today}
    spec:
      containers: [{name: app, image: "example.com/app:1.2"}]
