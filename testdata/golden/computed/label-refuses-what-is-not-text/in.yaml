apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {team: pay}
spec:
  template:
    spec:
      hostNetwork: true
      nodeSelector: {disk: ssd}
      containers:
      - {name: app, image: "app:1", imagePullPolicy: Always, tty: true}
      - {name: proxy, image: "proxy:2", imagePullPolicy: Never, tty: false}
