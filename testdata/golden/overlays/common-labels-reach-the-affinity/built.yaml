apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web, env: prod}}
spec:
  selector: {matchLabels: {app: web, env: prod}}
  template:
    metadata: {labels: {app: web, env: prod}}
    spec:
      containers: [{name: app, image: app}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: zone, labelSelector: {matchLabels: {app: web, env: prod}}}
      topologySpreadConstraints:
      - {topologyKey: zone, labelSelector: {matchLabels: {app: web, env: prod}}}
