apiVersion: podstamp/v1
kind: Config
vars: {env: dev, region: eu}
rules:
- expand: true
  annotate: {place: '{{ vars.env }}-{{ vars.region }}', owner: fleet}
