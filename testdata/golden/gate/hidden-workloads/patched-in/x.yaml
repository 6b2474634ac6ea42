apiVersion: example.com/v1
kind: Db
metadata: {name: c}
spec: {image: pg, replicas: 3}
