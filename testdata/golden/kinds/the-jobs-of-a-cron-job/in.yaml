apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
  labels: {tier: own}
spec:
  jobTemplate:
    metadata:
      labels: {team: data, old/key: a}
    spec:
      template:
        spec: {}
