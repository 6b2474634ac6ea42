apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 0x10
  template:
    spec:
      hostNetwork: yes
      volumes:
      containers:
      - &app {name: app, image: "example.com/app:1.2"}
      - {<<: *app, name: second, ports: [{containerPort: 80}]}
