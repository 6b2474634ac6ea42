apiVersion: apps/v1
kind: Deployment
metadata:
  name: alone
  annotations: {keptn.sh/workload: web, keptn.sh/app: shop}
spec:
  template:
    spec:
      containers:
      - name: app
        image: example.com/app:1.0
