apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata:
  name: build
  labels: {tier: batch}
spec:
  workflowSpec:
    templates:
    - name: has-them
      metadata:
        labels: {team: data, tier: own, old/key: a}
    - name: has-others
      metadata:
        labels: {a: b}
    - name: is-emptied
      metadata:
        labels: {gone: a}
    - name: steps
      steps:
      - - name: inline
          inline:
            metadata:
              labels: {team: data}
