apiVersion: podstamp/v1
kind: Config
skip: [deployment/legacy]
rules:
- label: {by: rule}
