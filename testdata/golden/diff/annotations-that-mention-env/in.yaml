apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    tags-list: '{"env":["prod"]}'
    tags-text: '{"env":"prod","value":"1"}'
    tags-prose: 'see {"env": ["prod"]} for more'
    manifest-yaml: |
      containers:
      - env:
        - name: A
          value: hunter2
    manifest-cut-short: '{"env":[{"name":"A","value":"hunter2"'
    manifest-of-a-secret: '[{"kind":"Secret","data":{"pw":"hunter2"}}]'
spec:
  template:
    metadata:
      labels: {app: web}
