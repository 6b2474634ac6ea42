apiVersion: v1
kind: Service
metadata: {name: shop}
spec: {selector: {app: shop}}
