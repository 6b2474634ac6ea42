apiVersion: podstamp/v1
kind: Config
rules:
- namespace: shop
  expand: true
  annotate: {a: "{{ namespace }}"}
