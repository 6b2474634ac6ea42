apiVersion: batch/v1
kind: Job
metadata: {name: migrate, labels: {app: shop}}
spec:
  template:
    spec:
      containers: [{name: migrate, image: "shop:1"}]
