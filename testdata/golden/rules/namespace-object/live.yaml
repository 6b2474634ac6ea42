apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {cost: running}
---
apiVersion: v1
kind: Namespace
metadata:
  name: lab
  labels: {cost: running}
