apiVersion: v1
kind: Service
metadata: {name: s}
spec: {selector: {v: "1"}}
