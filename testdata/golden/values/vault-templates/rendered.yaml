# Source: shop/templates/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    metadata:
      annotations:
        vault.hashicorp.com/agent-inject-template-db: '{{ with secret "db" }}{{ end }}'
    spec:
      containers: [{name: app, image: "example.com/app:1.2"}]
---
# Source: shop/templates/other.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: other
spec:
  template:
    spec:
      containers: [{name: app, image: "example.com/app:1.2"}]
