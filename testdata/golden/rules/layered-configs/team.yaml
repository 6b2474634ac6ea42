apiVersion: podstamp/v1
kind: Config
vars: {env: prod}
rules:
- annotate: {owner: team}
