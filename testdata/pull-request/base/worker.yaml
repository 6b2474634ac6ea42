apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
  # The rules overrule this marker, so a plan that stamped once more would find a change.
  annotations: {podstamp/copy: team, team: batch}
spec:
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      containers:
      - name: app
        image: example.com/worker:1
        args: [--verbose]
