x: &template
  spec:
    containers:
    - name: app
      env:
      - name: A
        value: hunter2
a: 1
b: 2
c: 3
apiVersion: batch/v1
kind: Job
spec:
  <<: {template: *template}
  parallelism: 1
