apiVersion: podstamp/v1
kind: Config
rules:
- namespace: lab
  expand: true
  annotate: {b: "{{ namespace }}"}
