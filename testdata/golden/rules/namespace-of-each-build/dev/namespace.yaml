apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {cost: c42, env: dev}
