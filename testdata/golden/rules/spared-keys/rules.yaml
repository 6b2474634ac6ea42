apiVersion: podstamp/v1
kind: Config
rules:
- target: workload
  annotate: {'*': null}
