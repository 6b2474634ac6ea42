x: [
apiVersion: apps/v1
kind Deployment
metadata:
  name: bad
spec:
  template:
    spec:
      containers:
      - {name: a, image: a}
