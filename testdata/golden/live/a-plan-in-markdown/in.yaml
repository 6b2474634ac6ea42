apiVersion: apps/v1
kind: Deployment
metadata:
  name: a-very-long-name-a-very-long-name-a-very-long-name-a-very-long-name-a-very-long-name-a-very-long-name-a-very-long-name-a-very-long-name-end
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: 'a|b`<i>@c'
spec:
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
